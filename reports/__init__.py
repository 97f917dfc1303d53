"""A draft's formats."""
