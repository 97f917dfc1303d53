"""Evaluation: cases as data, run through the real graph and graded by code on what was saved."""
