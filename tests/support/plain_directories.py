"""Keep pytest from importing the repository root, a package, under the clone's own name."""

import pytest


def pytest_collect_directory(path, parent):
    return pytest.Dir.from_parent(parent, path=path)
