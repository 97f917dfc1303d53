"""Files as people save them, read into the plain columns."""
