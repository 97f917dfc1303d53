import pytest
from google_stand_in import GoogleStandIn
from judged_books import client_of


@pytest.fixture
def google(monkeypatch):
    with GoogleStandIn() as stand_in:
        for name, value in (stand_in.environment | {"DUEGRAPH_MODEL_BACKOFF": "0"}).items():
            monkeypatch.setenv(name, value)
        yield stand_in


@pytest.fixture
def client(google):
    """Makes clients on tiny books, with the stand-in as their model."""
    made = []

    def make(*rows, **options):
        made.append(client_of(*rows, **options))
        return made[-1]

    yield make
    for each in made:
        each.close()
