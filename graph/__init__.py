"""The wiring; starting, advancing, replaying and forking a run; the result shape."""
