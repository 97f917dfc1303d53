"""`python -m duegraph`."""

from .cli import main

main()
