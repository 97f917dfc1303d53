"""Which open invoices unapplied money is for."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from .cash import Debt, Fund, Match, Share
from .fits import ANY, EXACT, PLAIN, Fit, Pool
from .items import FEW, NEVER, Item, groups
from .memory import Memory
from .policy import Policy
from .references import Numbers, has_digits
from .shortfalls import shortfall, withholdings

_LONGEST_TERMS = 62  # days before its due date that an invoice with no issue date is taken to exist
_ON_TIME = 12  # days before its due date that a payer may settle an invoice
_LARGE = 30  # open invoices
_MOST_SHOWN = 8  # invoices that one doubtful deposit puts before a person


def match(
    debts: Sequence[Debt], funds: Sequence[Fund], memory: Memory, policy: Policy, as_of: dt.date | None = None
) -> list[Match]:
    """Sure matches use each fund, and each invoice or instalment, once. Unsure ones name what is left.

    With `as_of`, money that came in time for an invoice about to fall due is not surely for an older one.
    """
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
            matches += _Settling(account, theirs).matches(as_of)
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
        self.items = [item for debt in self._debts for item in _items(debt, policy)]
        self.pool = Pool(self.items, self._currency, policy.fee_ceiling(self._currency))

    def barred(self, funds: Iterable[Fund]) -> set[str]:
        return {invoice for fund in funds for invoice in self._rejected.get(fund.key, ())}

    def find(self, fund: Fund, limit: int) -> Fit | None:
        return self.pool.find(fund.amount, _day(fund), limit, self.barred([fund]), fees=_transfers([fund]))

    def payable(self, fund: Fund) -> list[int]:
        return self.pool.payable(_day(fund), self.barred([fund]))

    def quoted(self, fund: Fund) -> dict[int, bool]:
        """The items whose numbers a deposit quotes, and whether distinctly."""
        text = f"{fund.text} {fund.memo}"
        if fund.kind != "deposit" or not has_digits(text):
            return {}
        quoted, barred = sorted(self._numbers.quoted(text)), self.barred([fund])
        return {at: distinct for at, distinct in quoted if self.pool.allows(at, _day(fund), barred)}

    def doubt(self, fund: Fund, items: Iterable[int]) -> Match:
        amounts: dict[str, int] = defaultdict(int)
        for at in dict.fromkeys(items):
            amounts[self.items[at].key] += self.items[at].amount
        shares = [Share(invoice, min(amount, fund.amount)) for invoice, amount in amounts.items()]
        return Match(fund, self._customer, shares, sure=False)

    def shared_out(self, funds: list[Fund], fit: Fit, *, sure: bool) -> Iterator[Match]:
        """Spreads the funds over the invoices in order. The last share of each bears what was kept back."""
        owed: dict[str, int] = defaultdict(int)
        kept: dict[str, int] = defaultdict(int)
        for at in fit.items:
            net = self.pool.net(at, fit.way) - (fit.fee if at == fit.items[-1] else 0)
            owed[self.items[at].key] += net
            kept[self.items[at].key] += self.items[at].amount - net
        for fund in funds:
            room, shares = fund.amount, list[Share]()
            for invoice, amount in owed.items():
                if paid := min(amount, room):
                    owed[invoice] -= paid
                    room -= paid
                    short = 0 if owed[invoice] else kept[invoice]
                    why = "" if not short else "withholding" if fit.way and short != fit.fee else "fee"
                    shares.append(Share(invoice, paid, short, why))
            yield Match(fund, self._customer, shares, sure)

    @cached_property
    def _numbers(self) -> Numbers[int]:
        numbers = {debt.key: debt.number for debt in self._debts}
        return Numbers((numbers[item.key], at) for at, item in enumerate(self.items))


class _Settling:
    """Applies one customer's own funds, the best evidence first."""

    def __init__(self, account: Account, funds: list[Fund]) -> None:
        self._account = account
        self._pool, self._items = account.pool, account.items
        self._left = {fund.key: fund for fund in funds}
        self._named: dict[str, list[int]] = {}  # by fund, the items that it distinctly quotes
        self._applied: list[tuple[list[Fund], Fit]] = []

    def matches(self, as_of: dt.date | None) -> Iterator[Match]:
        self._pool.learn_habit([fund.amount for fund in self._rest() if fund.kind == "deposit"])
        self._by_number()
        if len(self._items) > _LARGE:
            # A whole statement goes first, or single payments would take its equal invoices.
            self._singly(EXACT, fewest=5)
        self._singly(EXACT)
        self._singly(PLAIN)
        self._together(PLAIN)
        self._singly(ANY)
        self._together(ANY)
        for fund in self._rest():
            if fund.kind != "deposit":
                self._apply([fund], self._within(fund))
        coming = self._coming(as_of)
        for funds, fit in reversed(self._applied):
            yield from self._account.shared_out(funds, fit, sure=not self._on_time_for(funds, fit, coming))
        for fund in self._rest():
            if fund.kind in ("deposit", "payment") and (shown := self._suspects(fund)):
                yield self._account.doubt(fund, shown)

    def _rest(self) -> list[Fund]:
        return list(self._left.values())

    def _wanted(self, funds: list[Fund]) -> list[int]:
        return [at for fund in funds for at in self._named.get(fund.key, ()) if not self._pool.taken[at]]

    def _apply(self, funds: list[Fund], fit: Fit | None) -> None:
        if not fit or not fit.clear:
            return
        # Money that names an open invoice is not for other ones instead.
        if (wanted := self._wanted(funds)) and set(wanted).isdisjoint(fit.items):
            return
        # A payer known only by a reading needs an amount that is exact, or less a real bank's fee.
        unproven = any(fund.basis == "reading" for fund in funds) and not wanted
        if unproven and fit.cost > PLAIN and fit.fee not in (0, *self._pool.usual_fees):
            return
        self._pool.take(fit.items)
        self._applied.append((funds, fit))
        for fund in funds:
            del self._left[fund.key]

    def _by_number(self) -> None:
        for fund in self._rest():
            quoted = self._account.quoted(fund)
            self._named[fund.key] = [at for at, distinct in quoted.items() if distinct]
            items = [at for at in quoted if not self._pool.taken[at]]
            if items and (fit := self._pool.part(items).find(fund.amount, _day(fund), ANY)):
                self._apply([fund], fit._replace(items=[items[at] for at in fit.items]))

    def _singly(self, limit: int, fewest: int = 1) -> None:
        for fund in self._rest():
            if (fit := self._account.find(fund, limit)) and len(fit.items) >= fewest:
                self._apply([fund], fit)

    def _together(self, limit: int) -> None:
        rest = self._rest()
        if len(rest) > FEW and limit > PLAIN:
            return
        for group in groups(len(rest)):
            funds = [rest[at] for at in group]
            if all(fund.key in self._left for fund in funds):
                # The more sums are tried, the closer one must fit.
                most = 0 if len(rest) > FEW else limit if len(funds) == 2 else PLAIN
                total, barred = sum(fund.amount for fund in funds), self._account.barred(funds)
                fit = self._pool.find(total, _day(funds[0]), most, barred, fees=_transfers(funds), deep=False)
                self._apply(funds, fit)

    def _within(self, fund: Fund) -> Fit | None:
        """A credit on the customer's account covers the oldest invoices that it is large enough for."""
        room, items = fund.amount, list[int]()
        for at in self._account.payable(fund):
            if self._items[at].amount <= room and self._pool.in_turn([*items, at]):
                items.append(at)
                room -= self._items[at].amount
        return Fit(0, items, 0, 0) if items else None

    def _coming(self, as_of: dt.date | None) -> dict[int, list[int]]:
        """By amount, the uncovered items that are about to fall due."""
        coming: dict[int, list[int]] = defaultdict(list)
        for at in self._pool.open if as_of else ():
            if as_of and 0 <= self._items[at].due - as_of.toordinal() <= _ON_TIME:
                coming[self._items[at].amount].append(at)
        return coming

    def _on_time_for(self, funds: list[Fund], fit: Fit, coming: dict[int, list[int]]) -> bool:
        """Whether the deposit may as well be this month's payment of a recurring amount, made on time."""
        fund, paid = funds[0], self._items[fit.items[0]]
        if fund.kind != "deposit" or fund.late_payer:
            return False
        if len(fit.items) > 1 or self._named[fund.key] or paid.due >= _day(fund):
            return False
        equal, barred = coming.get(paid.amount, []), self._account.barred(funds)
        for at in equal[:_MOST_SHOWN]:
            item = self._items[at]
            on_time = item.due - _day(funds[-1]) <= _ON_TIME
            if on_time and item.key != paid.key and self._pool.allows(at, _day(fund), barred):
                equal.remove(at)
                return True
        return False

    def _suspects(self, fund: Fund) -> list[int]:
        """The invoices that money which surely fits nothing is most likely for."""
        shown = self._wanted([fund])
        if fit := self._account.find(fund, ANY):
            return [*shown, *fit.items, *fit.rivals[:_MOST_SHOWN]]
        if shown or fund.kind != "deposit":
            return shown
        payable = [at for at in self._account.payable(fund) if not self._items[at].minor]
        close = [at for at in payable if abs(self._items[at].amount - fund.amount) * 20 <= fund.amount]
        if close:
            return close[:1]
        room = fund.amount
        for at in payable[:_MOST_SHOWN]:
            if room > 0:
                shown.append(at)
                room -= self._items[at].amount
        return shown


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
        # Tax that is withheld from a second payment is still worked out on the whole invoice.
        withheld = withholdings(debt.amount, debt.tax, debt.currency)
        withheld = withheld if 2 * max(withheld, default=0) < debt.outstanding else ()
        yield Item(debt.key, debt.outstanding, due, earliest, withheld=withheld, minor=minor)


def _transfers(funds: list[Fund]) -> int:
    """Nothing is deducted from a credit."""
    return sum(fund.kind in ("deposit", "payment") for fund in funds)
