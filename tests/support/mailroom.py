"""A real mail server on loopback, and books with customers to remind."""

import socket
from contextlib import contextmanager
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller
from offices import csv, office

INVOICES = """
    number,customer,customer_id,issue_date,due_date,amount,currency
    A-1,株式会社青葉商事,C1,2026-07-31,2026-08-31,110000,JPY
    A-2,株式会社青葉商事,C1,2026-06-30,2026-07-31,88000,JPY
    A-3,株式会社青葉商事,C1,2026-09-30,2026-10-31,40000,JPY
    B-1,Birch Tools Inc.,C2,2026-08-01,2026-09-01,1250.50,USD
    K-1,こだま出版株式会社,C3,2026-07-31,2026-08-31,53000,JPY
    M-1,有限会社みなと印刷,C4,2026-07-31,2026-08-31,27000,JPY
"""
PAYMENTS = """
    invoice,date,amount
    A-2,2026-08-05,50000
"""
CUSTOMERS = """
    id,name,kana,email
    C1,株式会社青葉商事,アオバショウジ,keiri@aoba.example
    C2,Birch Tools Inc.,,ap@birch.example
    C3,こだま出版株式会社,コダマシュッパン,keiri@kodama.example
    C4,有限会社みなと印刷,ミナトインサツ,
"""
AOBA, KODAMA, BIRCH = "keiri@aoba.example", "keiri@kodama.example", "ap@birch.example"


def studio(url=None, *, invoices=INVOICES, payments=PAYMENTS, files=None, **options):
    """On 30 September 2026. The usual books give mails to Aoba, Kodama and Birch, and a letter to Minato."""
    files = {"customers": CUSTOMERS, **(files or {})}
    client = office(url, invoices=invoices, payments=payments, files=files, **options)
    client.settings(name="Hoshi Design")
    client.set_sender("ar@hoshi.example")
    return client


def arrives(client, kind, text):
    client.import_files(csv(kind, text))


def waiting(client, **asked):
    result = client.run(remind=True, **asked)
    assert result.status == "needs_approval", result
    return result.run_id


def outcomes(client, run_id):
    """By first recipient: the status, and the reason if there is one."""
    mails = client.approval(run_id)["mails"]
    return {mail["to"][0]: ":".join(filter(None, (mail["status"], mail["reason"]))) for mail in mails}


def parsed(data):
    return message_from_bytes(data, policy=policy.default)


class Inbox:
    def __init__(self):
        self.envelopes, self.refused = [], set()
        self.on_message = lambda server: "250 OK"  # called once the message is here

    @property
    def recipients(self):
        return [each for envelope in self.envelopes for each in envelope.rcpt_tos]

    @property
    def messages(self):
        return [parsed(envelope.original_content) for envelope in self.envelopes]

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address in self.refused:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.envelopes.append(envelope)
        return self.on_message(server)


@contextmanager
def mail_server(**options):
    """Gives its inbox, whose `address` is the server's host and port."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    inbox = Inbox()
    inbox.address = f"127.0.0.1:{port}"
    controller = Controller(inbox, "127.0.0.1", port, ready_timeout=30, server_hostname="test", **options)
    controller.start()
    try:
        yield inbox
    finally:
        controller.stop()
