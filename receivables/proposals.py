"""What the open invoices say about a deposit: the numbers that it quotes, and the amounts that it fits."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from .books import Deposit
from .cash import Debt, Fund
from .fits import ANY, PLAIN
from .identify import Identity, Payers
from .matching import Accounts, earliest_day
from .memory import Memory
from .payers import Name, parse
from .policy import Policy
from .references import Numbers, has_digits
from .shortfalls import net_amounts, usual_fees

_MOST_EQUAL = 24  # invoices of one amount looked at
_MOST_PROPOSED = 3


class Proposals:
    def __init__(self, debts: Sequence[Debt], payers: Payers, memory: Memory, policy: Policy) -> None:
        self._debts = debts
        self._payers = payers
        self._policy = policy
        self._accounts = Accounts(debts, memory, policy)

    def quoted(self, deposit: Deposit) -> list[Debt]:
        """The open invoices that a deposit names: distinctly, or by bare digits that its amount bears out."""
        text = f"{deposit.payer} {deposit.memo or ''}"
        if not has_digits(text):
            return []
        quoted = [pair for pair in self._numbers.quoted(text) if self._may_pay(deposit, pair[0])]
        total = sum({debt.key: debt.outstanding for debt, _ in quoted}.values())
        fees = {0, *self._fees(deposit)}
        return [
            debt
            for debt, distinct in quoted
            if distinct or any(owed - deposit.amount in fees for owed in (debt.outstanding, total))
        ]

    def by_memo(self, deposit: Deposit, who: Identity) -> Identity:
        customers = {debt.customer for debt in self.quoted(deposit)}
        if who.basis:
            customers &= set(who.customers)
        if len(customers) == 1:
            return Identity(tuple(customers), "memo")
        # Some statements put only the kind of transfer in the payer's column, and the name in the memo.
        if deposit.memo and not who.customers:
            named = self._payers.by_name(deposit.memo, parse(deposit.memo), cut=False)
            if named.owner:
                return named._replace(basis="memo") if named.basis == "name" else named
        return who

    def cost(self, deposit: Deposit, customer: str) -> int:
        """Of the deposit's best fit to that customer's open invoices; above `ANY` if there is none."""
        account = self._accounts.of(customer, deposit.currency)
        fit = account.find(as_fund(deposit, Identity()), ANY) if account else None
        return fit.cost if fit else ANY + 1

    def fund(self, deposit: Deposit, payer: Name, who: Identity) -> Fund:
        """Lets the amount choose among the customers whom the payer might be, or else among everyone."""
        if who.owner:
            return as_fund(deposit, who)
        costs = {key: self.cost(deposit, key) for key in who.customers}
        for limit in (PLAIN, ANY):
            if fitting := tuple(key for key, cost in costs.items() if cost <= limit):
                return as_fund(deposit, Identity(fitting, who.basis or "amount"))
        return as_fund(deposit, who if who.basis else Identity(self._by_amount(deposit, payer), "amount"))

    def _by_amount(self, deposit: Deposit, payer: Name) -> tuple[str, ...]:
        """The few customers who owe just this amount, or else a fee more."""
        for fees in ((0,), self._fees(deposit)):
            owing = (self._owing.get((deposit.currency, deposit.amount + fee), []) for fee in fees)
            debts = (debt for equal in owing for debt in equal[:_MOST_EQUAL])
            if customers := sorted({debt.customer for debt in debts if self._may_pay(deposit, debt)}):
                customers = [key for key in customers if self._payers.resembles(payer, key)] or customers
                return tuple(customers) if len(customers) <= _MOST_PROPOSED else ()
        return ()

    def _fees(self, deposit: Deposit) -> tuple[int, ...]:
        return usual_fees(deposit.currency, self._policy.fee_ceiling(deposit.currency))

    def _may_pay(self, deposit: Deposit, debt: Debt) -> bool:
        return (
            debt.currency == deposit.currency
            and earliest_day(debt) <= deposit.date.toordinal()
            and debt.key not in self._accounts.rejected.get(deposit.key, ())
        )

    @cached_property
    def _numbers(self) -> Numbers[Debt]:
        return Numbers((debt.number, debt) for debt in self._debts)

    @cached_property
    def _owing(self) -> dict[tuple[str, int], list[Debt]]:
        """Invoices by what would pay them, alone or with the rest of their due date; the oldest first."""
        owing: dict[tuple[str, int], list[Debt]] = defaultdict(list)
        together: dict[object, list[Debt]] = defaultdict(list)
        for debt in sorted(self._debts, key=lambda debt: (earliest_day(debt), debt.key)):
            together[debt.customer, debt.currency, debt.due_date].append(debt)
        for debts in together.values():
            owed = [(debt.parts[0] if debt.parts else debt.outstanding, debt.tax) for debt in debts]
            for at, amount in net_amounts(owed, debts[0].currency):
                owing[debts[at].currency, amount].append(debts[at])
        return owing


def as_fund(deposit: Deposit, who: Identity) -> Fund:
    return Fund(
        *("deposit", deposit.key, deposit.date, deposit.currency, deposit.amount, deposit.payer),
        customer=who.owner,
        basis=who.basis if who.owner else "",
        maybe=() if who.owner else who.customers,
        memo=deposit.memo or "",
    )
