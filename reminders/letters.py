"""Reminders as letters to print, one to a sheet."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256

from jinja2 import Environment, StrictUndefined, Template

from ..language.value_words import date_in_words, pick
from ..receivables.policy import Language
from .proposal import Proposal, Reminder
from .wording import packaged


@cache
def _page() -> Template:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.from_string(packaged("letters.html"))


def content_security_policy() -> str:
    """For serving the letters: their own stylesheet, and nothing else."""
    digest = b64encode(sha256(packaged("letters.css").encode()).digest()).decode()
    return f"default-src 'none'; style-src 'sha256-{digest}'; frame-ancestors 'none'"


def letters_page(
    letters: Sequence[Reminder], proposal: Proposal, notes: Sequence[str], language: Language
) -> str:
    """`notes` are for whoever prints, and stay off the paper."""
    return _page().render(
        letters=[(letter, date_in_words(proposal.written_on, letter.language)) for letter in letters],
        company=proposal.company,
        notes=notes,
        language=language,
        title=pick(("Payment reminders", "お支払いご確認のお願い"), language),
        stylesheet=packaged("letters.css"),
    )
