"""Models: what they are asked, how their answers are checked, and what they cost."""
