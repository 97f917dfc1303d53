"""The state, the context, and one thin file per node."""
