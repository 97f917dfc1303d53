"""Reading and importing books."""
