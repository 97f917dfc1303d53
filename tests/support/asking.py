"""One company on one day, to put requests to."""

from datetime import date

from duegraph.language.request import read_request
from duegraph.receivables.books import Customer
from duegraph.receivables.policy import Policy
from duegraph.receivables.scope import Scope

TODAY = date(2026, 10, 15)  # a Thursday, in a fiscal year that began in April
CUSTOMERS = [
    Customer("株式会社青葉商事", "C-1", "アオバショウジ"),
    Customer("青葉工業", "C-2"),
    Customer("山田商店", "C-3"),
    Customer("三井物産"),
    Customer("田中電機"),
    Customer("橋本製作所", kana="ハシモトセイサクショ"),
    Customer("八月商店"),
    Customer("はなの木"),
    Customer("Acme Inc."),
    Customer("Globex Ltd", "1001"),
    Customer("March Trading"),
    Customer("May"),
    Customer("Total S.A."),
    Customer("McDonald's"),
    Customer("Smith & Sons"),
    Customer("The Weather Company"),
    Customer("Top Gear Motors"),
    Customer("Not Just Coffee"),
    Customer("7-Eleven"),
    Customer("Mark Evans"),
]


def ask(text, customers=CUSTOMERS, **settings):
    return read_request(text, TODAY, Policy(**settings), lambda: customers)


def table(text):
    """Lines of `request => field=value ...` as requests and scopes. Commas part names; _ is a space."""
    rows = []
    for line in text.strip().splitlines():
        request, _, expected = line.partition("=>")
        fields = dict(pair.split("=") for pair in expected.split())
        for name in fields.keys() & {"customers", "exclude_customers"}:
            fields[name] = fields[name].replace("_", " ").split(",")
        rows.append((request.strip(), Scope(**fields)))
    return rows
