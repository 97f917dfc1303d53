from decimal import Decimal

from duegraph import Ledger


class BillingApi(Ledger):
    """`get(path, **query)` is your own client for the product's API."""

    def __init__(self, get):
        self.get = get

    def search(self, company, since):
        found = self.get(f"/tenants/{company}/invoices", open_since=since.isoformat())
        invoices = [
            {
                "id": each["id"],
                "number": each["number"],
                "customer": each["client"]["name"],
                "customer_id": each["client"]["id"],
                "issue_date": each["issued_on"],
                "due_date": each["due_on"],
                "currency": each["currency"],
                "amount": Decimal(each["total_cents"]) / 100,
            }
            for each in found
        ]
        payments = [
            {"invoice_id": each["id"], "date": paid["on"], "amount": Decimal(paid["cents"]) / 100}
            for each in found
            for paid in each["payments"]
        ]
        return {"invoices": invoices, "payments": payments}

    def read_detail(self, company, invoices):
        ids = [invoice["id"] for invoice in invoices]
        page = self.get(f"/tenants/{company}/comments", invoice_ids=ids)
        notes = [
            {"invoice_id": each["invoice_id"], "date": each["on"], "text": each["body"]}
            for each in page["comments"]
        ]
        return {"notes": notes, "unread": page["skipped_ids"]}
