import uuid

import pytest
from browsing import Forms
from mailroom import mail_server, studio
from serving import JWT_SECRET, serving


@pytest.fixture(scope="session")
def post_office():
    with mail_server() as inbox:
        yield inbox


@pytest.fixture
def inbox(post_office):
    yield post_office
    post_office.__init__()


@pytest.fixture(scope="session")
def server(tmp_path_factory, post_office):
    """One for all these tests, each of which has a company of its own."""
    env = {"DUEGRAPH_SMTP_URL": f"smtp://{post_office.address}", "DUEGRAPH_JWT_SECRET": JWT_SECRET}
    with serving(tmp_path_factory.mktemp("page"), "--today", "2026-09-30", env=env) as server:
        yield server


@pytest.fixture
def tenant():
    return uuid.uuid4().hex


@pytest.fixture
def books(server, tenant):
    """Mails for Aoba, Kodama and Birch, and a letter for Minato."""
    with studio(server.database_url, company=tenant) as client:
        yield client


@pytest.fixture
def sign_in(server, tenant):
    return lambda role="approver", company=tenant: Forms(server, server.key(company, role))
