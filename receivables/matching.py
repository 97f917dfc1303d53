"""Which open invoices unapplied money is for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from .cash import Debt, Fund, Match, Share
from .fits import ANY, EXACT, LIMITS, NEVER, Fit, Item, Pool, groups
from .memory import Memory
from .policy import Policy
from .references import Numbers, has_digits
from .shortfalls import USUAL_YEN_FEES, shortfall, withholdings

_LONGEST_TERMS = 62  # days before its due date that an invoice with no issue date is taken to exist
_MOST_SHOWN = 8  # invoices that one doubtful deposit puts before a person


def match(debts: Sequence[Debt], funds: Sequence[Fund], memory: Memory, policy: Policy) -> list[Match]:
    """Sure matches use each fund, and each invoice or instalment, once. Unsure ones name what is left."""
    accounts = Accounts(debts, memory, policy)
    funds = sorted((fund for fund in funds if fund.amount > 0), key=lambda fund: (_day(fund), fund.key))
    owned: dict[tuple[str, str], list[Fund]] = defaultdict(list)
    doubtful: list[Fund] = []
    for fund in funds:
        if fund.customer and fund.basis != "amount":
            owned[fund.customer, fund.currency].append(fund)
        else:
            doubtful.append(fund)
    matches: list[Match] = []
    for (customer, currency), theirs in owned.items():
        if account := accounts.of(customer, currency):
            matches += account.settle(theirs)
    for fund in doubtful:
        for customer in (fund.customer,) if fund.customer else fund.maybe:
            if (account := accounts.of(customer, fund.currency)) and (fit := account.find(fund, ANY)):
                matches.append(account.doubt(fund, [*fit.items, *fit.rivals]))
    return sorted(matches, key=lambda found: (_day(found.fund), found.fund.key, found.customer))


class Accounts:
    """Open invoices by customer and currency, each made ready for searching when first asked for."""

    def __init__(self, debts: Iterable[Debt], memory: Memory, policy: Policy) -> None:
        self._policy = policy
        self._debts: dict[tuple[str, str], list[Debt]] = defaultdict(list)
        self._accounts: dict[tuple[str, str], Account] = {}
        self.rejected: dict[str, set[str]] = {}
        for debt in debts:
            if debt.outstanding > 0:
                self._debts[debt.customer, debt.currency].append(debt)
        for fund, invoice in memory.rejected:
            self.rejected.setdefault(fund, set()).add(invoice)

    def of(self, customer: str, currency: str) -> Account | None:
        key = customer, currency
        if key in self._debts and key not in self._accounts:
            self._accounts[key] = Account(self._debts[key], self.rejected, self._policy)
        return self._accounts.get(key)


class Account:
    """One customer's open invoices in one currency."""

    def __init__(self, debts: list[Debt], rejected: dict[str, set[str]], policy: Policy) -> None:
        self._debts = sorted(
            debts, key=lambda debt: (debt.disputed, _due(debt), earliest_day(debt), debt.key)
        )
        self._customer, self._currency = debts[0].customer, debts[0].currency
        self._rejected = rejected
        self._items = [item for debt in self._debts for item in _items(debt, policy)]
        self._pool = Pool(self._items, self._currency, policy.fee_ceiling(self._currency))
        self._numbers: Numbers[int] | None = None

    def find(self, fund: Fund, limit: int) -> Fit | None:
        barred = self._rejected.get(fund.key, ())
        return self._pool.find(fund.amount, _day(fund), limit, barred, fees=_transfers([fund]))

    def settle(self, funds: list[Fund]) -> list[Match]:
        """Matches the customer's own funds, the best evidence first."""
        matches: list[Match] = []
        spent: set[str] = set()

        def left() -> list[Fund]:
            return [fund for fund in funds if fund.key not in spent]

        def apply(paying: list[Fund], fit: Fit | None) -> None:
            if fit and fit.clear and all(_bears_out(fund, fit) for fund in paying):
                matches.extend(self._covered(paying, fit))
                spent.update(fund.key for fund in paying)

        named: dict[str, list[int]] = {}
        for fund in funds:
            quoted = self._quoted(fund)
            apply([fund], self._among(fund, list(quoted)))
            if distinct := [at for at in quoted if quoted[at]]:
                named[fund.key] = distinct

        def as_named(paying: list[Fund], fit: Fit | None) -> Fit | None:
            """Money that names an open invoice is not for other ones instead."""
            wanted = [at for fund in paying for at in named.get(fund.key, ()) if not self._pool.taken[at]]
            return fit if fit and (not wanted or not set(wanted).isdisjoint(fit.items)) else None

        for limit in LIMITS:
            for fund in left():
                apply([fund], as_named([fund], self.find(fund, limit)))
        for limit in (EXACT, ANY):
            rest = left()
            for group in groups(len(rest)):
                paying = [rest[at] for at in group]
                if spent.isdisjoint(fund.key for fund in paying):
                    apply(paying, as_named(paying, self._together(paying, limit)))
        for fund in left():
            if fund.kind != "deposit":
                apply([fund], self._within(fund))
        for fund in left():
            if fund.kind in ("deposit", "payment") and (
                shown := self._suspects(fund, named.get(fund.key, []))
            ):
                matches.append(self.doubt(fund, shown))
        return matches

    def doubt(self, fund: Fund, items: list[int]) -> Match:
        amounts: dict[str, int] = defaultdict(int)
        for at in dict.fromkeys(items):
            amounts[self._items[at].key] += self._items[at].amount
        shares = [Share(invoice, min(amount, fund.amount)) for invoice, amount in amounts.items()]
        return Match(fund, self._customer, shares, sure=False)

    def _quoted(self, fund: Fund) -> dict[int, bool]:
        text = f"{fund.text} {fund.memo}"
        if fund.kind != "deposit" or not has_digits(text):
            return {}
        if self._numbers is None:
            numbers = {debt.key: debt.number for debt in self._debts}
            self._numbers = Numbers((numbers[item.key], at) for at, item in enumerate(self._items))
        barred = self._rejected.get(fund.key, ())
        quoted = sorted(self._numbers.quoted(text))
        return {at: distinct for at, distinct in quoted if self._pool.allows(at, _day(fund), barred)}

    def _among(self, fund: Fund, items: list[int]) -> Fit | None:
        items = [at for at in items if not self._pool.taken[at]]
        if not items:
            return None
        few = self._pool.part(items)
        fit = few.find(fund.amount, _day(fund), ANY)
        return fit and fit._replace(items=[items[at] for at in fit.items], cost=0)

    def _together(self, funds: list[Fund], limit: int) -> Fit | None:
        barred = {invoice for fund in funds for invoice in self._rejected.get(fund.key, ())}
        total = sum(fund.amount for fund in funds)
        fit = self._pool.find(total, _day(funds[0]), limit, barred, fees=_transfers(funds), deep=False)
        return None if fit and len(funds) > 2 and fit.cost > 4 else fit

    def _within(self, fund: Fund) -> Fit | None:
        """A credit on the customer's account covers the oldest invoices that it is large enough for."""
        room, items = fund.amount, list[int]()
        for at in self._pool.payable(_day(fund), self._rejected.get(fund.key, ())):
            if self._items[at].amount <= room and self._pool.in_turn([*items, at]):
                items.append(at)
                room -= self._items[at].amount
        return Fit(0, items, 0, 0) if items else None

    def _suspects(self, fund: Fund, named: list[int]) -> list[int]:
        """The invoices that money which surely fits nothing is most likely for."""
        shown = [at for at in named if not self._pool.taken[at]]
        if fit := self.find(fund, ANY):
            return [*shown, *fit.items, *fit.rivals[:_MOST_SHOWN]]
        if shown or fund.kind != "deposit":
            return shown
        payable = self._pool.payable(_day(fund), self._rejected.get(fund.key, ()))
        payable = [at for at in payable if not self._items[at].minor]
        close = [at for at in payable if abs(self._items[at].amount - fund.amount) * 20 <= fund.amount]
        if close:
            return close[:1]
        room = fund.amount
        for at in payable[:_MOST_SHOWN]:
            if room > 0:
                shown.append(at)
                room -= self._items[at].amount
        return shown

    def _covered(self, funds: list[Fund], fit: Fit) -> Iterator[Match]:
        """Spreads the funds over the invoices in order. The last share of each bears what was kept back."""
        self._pool.take(fit.items)
        owed: dict[str, int] = defaultdict(int)
        kept: dict[str, int] = defaultdict(int)
        for at in fit.items:
            fee = fit.fee if at == fit.items[-1] else 0
            owed[self._items[at].key] += (net := self._pool.net(at, fit.way) - fee)
            kept[self._items[at].key] += self._items[at].amount - net
        for fund in funds:
            room, shares = fund.amount, list[Share]()
            for invoice, amount in owed.items():
                if paid := min(amount, room):
                    owed[invoice] -= paid
                    room -= paid
                    short = 0 if owed[invoice] else kept[invoice]
                    why = "" if not short else "withholding" if fit.way and short != fit.fee else "fee"
                    shares.append(Share(invoice, paid, short, why))
            yield Match(fund, self._customer, shares, sure=True)


def earliest_day(debt: Debt) -> int:
    """The first day on which money can be for this invoice."""
    if debt.issue_date:
        return debt.issue_date.toordinal()
    return debt.due_date.toordinal() - _LONGEST_TERMS if debt.due_date else 0


def _due(debt: Debt) -> int:
    day = debt.due_date or debt.issue_date
    return day.toordinal() if day else NEVER


def _day(fund: Fund) -> int:
    return fund.date.toordinal() if fund.date else NEVER


def _items(debt: Debt, policy: Policy) -> Iterator[Item]:
    due, earliest = _due(debt), earliest_day(debt)
    if len(debt.parts) > 1:
        for at, part in enumerate(filter(None, debt.parts)):
            withheld = withholdings(part, None, debt.currency)
            yield Item(debt.key, part, due, earliest, withheld=withheld, follows=at > 0)
    elif debt.outstanding == debt.amount:
        yield Item(
            debt.key, debt.amount, due, earliest, withheld=withholdings(debt.amount, debt.tax, debt.currency)
        )
    else:
        minor = shortfall(debt.amount, debt.tax, debt.outstanding, debt.currency, policy) is not None
        withheld = () if minor else withholdings(debt.outstanding, None, debt.currency)
        yield Item(debt.key, debt.outstanding, due, earliest, withheld=withheld, minor=minor)


def _transfers(funds: list[Fund]) -> int:
    """Nothing is deducted from a credit."""
    return sum(fund.kind in ("deposit", "payment") for fund in funds)


def _bears_out(fund: Fund, fit: Fit) -> bool:
    """A payer known only by a reading needs an amount that is right to the yen, or less a real bank's fee."""
    return fund.basis != "reading" or not fit.fee or fit.fee in USUAL_YEN_FEES
