import pytest
from mailroom import mail_server, studio


@pytest.fixture(autouse=True)
def outbox_dir(sealed_environment, monkeypatch, tmp_path):
    monkeypatch.setenv("DUEGRAPH_OUTBOX_DIR", str(tmp_path / "outbox"))
    return tmp_path / "outbox"


@pytest.fixture
def inbox(outbox_dir, monkeypatch):
    with mail_server() as inbox:
        monkeypatch.setenv("DUEGRAPH_SMTP_URL", f"smtp://{inbox.address}")
        yield inbox


@pytest.fixture
def client(outbox_dir):
    with studio() as client:
        yield client


@pytest.fixture
def any_client(outbox_dir, any_database_url):
    with studio(any_database_url) as client:
        yield client
