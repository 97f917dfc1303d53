"""Reading dropped files, each with its own options, and turning what went wrong into a form."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ...errors import InputError
from ...language.label_words import LABELS, SOURCES
from ...language.page_words import COLUMNS, WORDS
from ...language.value_words import pick
from ...ledger.batch import ReadOptions, Table, Upload
from ...ledger.files import SKIP_REASONS, Found, HeaderError, Together, find_tables, missing, read_file
from ...ledger.files.kinds import READABLE
from ...ledger.importing import Imported, ImportResult, habits, import_tables
from ...receivables.books import Kind
from ...reports.text import plain
from ...storage.company import local_date
from ...storage.uploads import Held
from .visit import Visit, number

# None: it is typed. There is no `layout`, which may name a file on the server.
_OPTIONS: dict[str, Sequence[str] | None] = {
    "kind": tuple(READABLE),
    "currency": None,
    "date_order": ("dmy", "mdy", "ymd"),
    "decimal": ("point", "comma"),
    "encoding": ("utf-8", "cp932", "utf-16", "cp1252"),
    "sheet": None,
    "year": None,
}
_FLAG = re.compile(r"--([a-z-]+)(?: ([a-z_]+=|[a-z]+\b|[A-Z]{3}\b))?", re.ASCII)


@dataclass(eq=False)
class File:
    held: Held
    tables: list[str] = field(default_factory=list[str])
    kind: Kind | None = None
    header: Sequence[str] = ()
    read: Mapping[str, str] = field(default_factory=dict[str, str])  # plain column: header
    lacking: Sequence[str] = ()  # the plain columns that its problem names
    problem: str = ""
    wanted: Sequence[str] = ()  # the options that its problem names
    parts: Sequence[Imported] = ()

    @property
    def upload(self) -> Upload:
        return Upload(self.held.name, self.held.content)

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(**self.held.options)


class Trial:
    def __init__(self, visit: Visit, held: Sequence[Held]) -> None:
        self.visit, self.files = visit, [File(each) for each in held]
        self.open_items = bool(visit.query("open_items"))
        self._today = visit.client.today or local_date(visit.policy)
        self._habits = habits(visit.company, visit.policy, self._today)
        self._in_hand: File | None = None

    def run(self, *, dry_run: bool) -> ImportResult:
        given = {name: header for file in self.files for name, header in file.options.columns.items()}
        company, tables = self.visit.company, self._tables()
        return import_tables(
            company, tables, self._today, given=given, open_items=self.open_items, dry_run=dry_run
        )

    def preview(self) -> dict[str, Any]:
        """What would be imported, or else what stands in the way: on its file, if it is one file's fault."""
        try:
            result = self.run(dry_run=True)
        except InputError as error:
            if self._in_hand is None:
                return {"result": None, "problem": self._reworded(error)}
            self._blame(self._in_hand, error)
            return {"result": None, "problem": ""}
        for file in self.files:
            file.parts = [part for part in result.files if part.name in file.tables]
        return {"result": result, "problem": ""}

    def option_fields(self, file: File) -> dict[str, dict[str, Any]]:
        def choices(name: str, values: Sequence[str]) -> list[tuple[str, str]]:
            unsaid = self.visit.say("choose" if name in file.wanted else "automatic")
            if name == "kind" and file.kind and not file.options.kind:
                unsaid = f"{self.visit.say('automatic')}: {self._choice(file.kind)}"
            return [("", unsaid), *((value, self._choice(value)) for value in values)]

        return {
            name: {
                "name": f"{file.held.position}.{name}",
                "label": self.visit.say(f"option {name}"),
                "value": file.held.options.get(name),
                "choices": values and choices(name, values),
                "wanted": name in file.wanted,
            }
            for name, values in _OPTIONS.items()
        }

    def column_fields(self, file: File) -> list[dict[str, Any]]:
        """A choice is "" for automatic, or else = and the header."""
        header, given, say = file.header or self._header(file), file.options.columns, self.visit.say
        headers = [
            (f"={text}" if header.count(text) == 1 and plain(text) == text else f"=#{at}", text)
            for at, text in enumerate(header, 1)
            if text
        ]

        names = READABLE[file.kind] if file.kind else dict.fromkeys((*file.lacking, *given))

        def automatic(name: str) -> str:
            found = name not in given and file.read.get(name)
            return (
                say("choose")
                if name in file.lacking
                else f"{say('automatic')}{f': {found}' if found else ''}"
            )

        return [
            {
                "name": f"{file.held.position}.column.{name}",
                "label": self.column_name(name),
                "value": f"={given[name]}" if name in given else "",
                "choices": [("", automatic(name)), *headers, ("=", say("not read"))],
                "wanted": name in file.lacking,
            }
            for name in (names if headers else ())
        ]

    def column_name(self, name: str) -> str:
        return pick(COLUMNS.get(name) or LABELS.get(name, (name, name)), self.visit.language)

    def skip_reason(self, key: str) -> str:
        reason, colon, detail = key.partition(": ")
        return pick((reason, SKIP_REASONS.get(reason, reason)), self.visit.language) + colon + detail

    def _tables(self) -> Iterator[Table]:
        found: list[tuple[File, Found]] = []
        for file in self.files:
            self._in_hand = file
            found += [(file, each) for each in find_tables(file.upload, file.options, self._habits)]
        together = Together(self._habits)
        for file, each in sorted(found, key=lambda pair: together.turn(pair[1])):
            self._in_hand = file
            table = together.table(each)
            file.tables.append(table.name)
            file.kind, file.read = table.kind, table.columns
            yield table
        self._in_hand = None

    def _header(self, file: File) -> Sequence[str]:
        """Asking for a column that cannot exist makes the reader list those that do."""
        if len(file.tables) == 1:
            with suppress(InputError):
                try:
                    next(
                        read_file(file.upload, replace(file.options, columns={"amount": "\0"}), self._habits)
                    )
                except HeaderError as error:
                    return error.header
        return ()

    def _blame(self, file: File, error: InputError) -> None:
        file.problem = self._reworded(error)
        file.wanted = [flag.replace("-", "_") for flag, _ in _FLAG.findall(str(error))]
        file.lacking = re.findall("--map ([a-z_]+)=", str(error))
        if not isinstance(error, HeaderError):
            return
        file.header, file.read = error.header, error.read
        file.kind = error.kind or file.options.kind
        if error.kind and (
            lacking := missing(error.kind, {name for name, text in error.read.items() if text})
        ):
            # A file whose columns are not known may have been taken for the wrong kind.
            file.lacking, file.wanted = [choice[0] for choice in lacking], ("kind",)
            columns = pick((", ", ""), self.visit.language).join(
                self._quoted(self.column_name(n)) for n in file.lacking
            )
            file.problem = self.visit.say("lacks", kind=self._choice(error.kind), columns=columns)

    def _reworded(self, error: InputError) -> str:
        """The reader's messages name command-line options. Here those are the form's fields and choices."""

        def in_words(found: re.Match[str]) -> str:
            name, value = found[1].replace("-", "_"), found[2] or ""
            if f"option {name}" not in WORDS:
                return found[0]
            if name == "map" and value.endswith("="):
                unread = found.string[found.end() : found.end() + 1].strip() == ""
                return f"{self._quoted(self.column_name(value[:-1]))} = {self.visit.say('not read') * unread}"
            if value in (_OPTIONS.get(name) or ()) or value.isupper():
                return self._quoted(self._choice(value))
            return f"{self._quoted(self.visit.say(f'option {name}'))} {value}".rstrip()

        return re.sub(" ?(「[^」]*」) ?", r"\1", _FLAG.sub(in_words, error.say(self.visit.language)))

    def _choice(self, value: str) -> str:
        return pick(SOURCES.get(value) or WORDS.get(f"choice {value}", (value, value)), self.visit.language)

    def _quoted(self, text: str) -> str:
        return pick((f"“{text}”", f"「{text}」"), self.visit.language)


def options_in(visit: Visit, prefix: str) -> dict[str, Any]:
    """The fields of `ReadOptions` that a file's form gives."""
    options: dict[str, Any] = {}
    for name, values in _OPTIONS.items():
        if not (text := visit.text(prefix + name).strip()[:200]):
            continue
        options[name] = number(text) if name == "year" else text
        if (values and text not in values) or (name == "year" and not 1900 <= (options[name] or 0) <= 2200):
            raise InputError(visit.say("bad setting", label=visit.say(f"option {name}"), value=text, hint=""))
    # The fields were those of the kind that the file was taken for, which this form may have changed.
    names = READABLE.get(options.get("kind", ""), {name for names in READABLE.values() for name in names})
    chosen = {name: visit.text(f"{prefix}column.{name}") for name in names}
    return options | {"columns": {name: choice[1:] for name, choice in chosen.items() if choice}}
