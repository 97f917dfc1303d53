"""Savers, history, export and pruning."""
