"""Errors name their remedy as a command or an option. The service's callers have no command line."""

import re

_INSTEAD = {
    r"Import them with `duegraph import.*": "Import them first.",
    r"`duegraph import ファイル`.*": "先に取り込んでください。",
    r"Give (its|the company's) id with --company\.$": "Check the company of the key or token.",
    r"(: (see `)?|（)duegraph (templates|matches)[^.。]*": "",
}
_OPTION = re.compile(
    r"(?<![\w-])--(kind|currency|date-order|encoding|decimal|sheet|year|layout|map|open-items)\b"
    r"( (?=[a-z_]+=|[A-Z]{3}\b|(?:dmy|mdy|ymd|point|comma)\b)|(?<=kind) (?=[a-z]))?",
    re.ASCII,
)


def without_commands(message: str) -> str:
    for pattern, words in _INSTEAD.items():
        message = re.sub(pattern, words, message)
    return message


def with_form_fields(message: str) -> str:
    """An upload over HTTP gives `--date-order dmy` as the field `date_order=dmy`."""

    def field(option: re.Match[str]) -> str:
        name = option[1].replace("-", "_")
        return f"{name}=" if option[2] else f"`{name}`"

    return _OPTION.sub(field, message)
