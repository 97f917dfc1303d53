"""search: one consistent reading of the books, which freezes everything that an amount depends on."""

from datetime import date
from typing import Literal

from langgraph.runtime import Runtime
from langgraph.types import Command

from ..language.questions import customer_label, undated_payments, which_customer
from ..language.value_words import counted
from ..receivables.books import Customer, Query
from ..receivables.customers import Directory
from ..receivables.position import Reading
from ..receivables.review import query_for
from ..receivables.scope import Scope
from ..receivables.selection import Terms
from .ask import asking
from .context import Context, Seen
from .state import State
from .understand import all_customers, language_for
lazy from ..language.names import NameIndex


def search(state: State, runtime: Runtime[Context]) -> Command[Literal["read_detail", "ask"]]:
    context, answers = runtime.context, state.get("answers", {})
    situation = context.situation()
    today, language = situation.value.today, language_for(state, situation.value)
    asked_on = state.get("asked_on") or today.isoformat()
    update: State = {"language": language, "asked_on": asked_on, "situation": situation.digest}
    scope = Scope().changed(state.get("scope", {}))
    as_of = today if answers.get("undated") == "today" else scope.as_of or date.fromisoformat(asked_on)

    names = (*scope.customers, *scope.exclude_customers)
    directory = Directory(all_customers(context) if names else ())
    meant: dict[str, list[Customer]] = {}
    for name, fits, settled in _resolved(names, directory, answers):
        if not settled:
            update |= asking(f"customer {name}", which_customer(name, fits, language))
            return Command(goto="ask", update=update | {"why": f"{len(fits)} customers fit one name"})
        meant[name] = fits

    reading = _read(context, query_for(as_of, today))
    terms = _terms(as_of, scope, meant, directory, answers.get("undated"))
    update |= {"reading": reading.digest, "terms": context.evidence.put(terms)}
    review = context.review(update)
    if as_of < today and terms.undated is None and (count := review.undated()):
        update |= asking("undated", undated_payments(count, as_of, language))
        return Command(
            goto="ask", update=update | {"why": "undated payments could change a back-dated report"}
        )
    why = f"read {counted(len(reading.value.books.invoices), 'invoice row')} that may be unsettled"
    return Command(goto="read_detail", update=update | {"why": why})


def _read(context: Context, query: Query) -> Seen[Reading]:
    def enough(reading: Reading) -> bool:
        if reading.query.undated or reading.books.deposits:
            return reading.query.since <= query.since
        return reading.query == query

    return context.observe("books", Reading, lambda world: world.read(query), enough)


def _resolved(
    names: tuple[str, ...], directory: Directory, answers: dict[str, str]
) -> list[tuple[str, list[Customer], bool]]:
    """Each name, the customers it may mean, and whether that is settled."""
    if not names:
        return []
    index = NameIndex(list(directory.customers.values()))
    # As a report's scope names them, so that the scope can be asked for again.
    labelled = {label: c for c in directory.customers.values() if (label := customer_label(c)) != c.name}
    found: list[tuple[str, list[Customer], bool]] = []
    for name in names:
        fits = [labelled[name]] if name in labelled else index.find(name)
        answer = answers.get(f"customer {name}")
        if answer not in (None, "all") and len(fits) != 1:
            fits = NameIndex(fits).find(answer) or index.find(answer) or fits
        fits = sorted(fits, key=customer_label)
        found.append((name, fits, len(fits) == 1 or (answer == "all" and bool(fits))))
    return found


def _terms(
    as_of: date, scope: Scope, meant: dict[str, list[Customer]], directory: Directory, undated: str | None
) -> Terms:
    def customers(names: tuple[str, ...]) -> dict[str, str]:
        found = (customer for name in names for customer in meant[name])
        return dict(sorted((directory.key(c.name, c.id), customer_label(c)) for c in found))

    include, exclude = customers(scope.customers), customers(scope.exclude_customers)
    named = {
        "as_of": as_of,
        "customers": tuple(include.values()),
        "exclude_customers": tuple(exclude.values()),
    }
    choice = undated if undated in ("paid", "unpaid") else None
    return Terms(as_of, scope.changed(named), list(include), list(exclude), choice)
