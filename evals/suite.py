"""Finding and reading case files."""

import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..errors import InputError, reason_for
from .case import Case

BUILT_IN = Path(__file__).with_name("cases")
RECORDING = ".duegraph"
_SHARED = ("group", "today")  # at the top of a file, for every case in it


def load_cases(
    paths: Sequence[str | Path] = (), *, groups: Sequence[str] = (), match: str = ""
) -> list[Case]:
    """The cases in these files and folders, by default the built-in ones."""
    files = list(dict.fromkeys(file for path in paths or [BUILT_IN] for file in _files(Path(path))))
    cases = [case for file in files if file.suffix != RECORDING for case in _read(file)]
    described = {case.recording for case in cases}
    cases += [
        Case(name=file.stem, group="regression", recording=file)
        for file in files
        if file.suffix == RECORDING and file not in described
    ]
    for (group, name), count in Counter((case.group, case.name) for case in cases).items():
        if count > 1:
            raise InputError(f"{count} cases in the group {group!r} are named {name!r}. Give each its own.")
    known = dict.fromkeys(case.group for case in cases)
    if unknown := set(groups) - set(known):
        raise InputError(f"There is no group {min(unknown)!r}. The groups are: {', '.join(known)}.")
    cases = [c for c in cases if (not groups or c.group in groups) and match.casefold() in c.name.casefold()]
    if not cases:
        raise InputError(f"No case has {match!r} in its name." if match else "There are no cases to run.")
    return cases


def _files(path: Path) -> Iterable[Path]:
    path = path.resolve()
    if path.is_dir():
        return sorted(file for file in path.rglob("*") if file.suffix in (".toml", RECORDING))
    if not path.is_file():
        raise InputError(f"There is no file or folder {path}.")
    beside = path.with_suffix(".toml")
    return [beside, path] if path.suffix == RECORDING and beside.is_file() else [path]


def _read(file: Path) -> list[Case]:
    try:
        content = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{file} cannot be read as TOML: {error}.") from None
    recording = file.with_suffix(RECORDING)
    if "case" not in content and recording.is_file():
        content = {"case": [{"name": file.stem, "group": "regression", "recording": recording, **content}]}
    match content:
        case {"case": [dict(), *_] as entries, **rest} if rest.keys() <= {*_SHARED, "books"}:  # pyright: ignore[reportUnknownVariableType]
            return [_case(file, number, entry, content) for number, entry in enumerate(entries, 1)]  # pyright: ignore[reportUnknownVariableType, reportUnknownArgumentType]
        case _:
            raise InputError(
                f"{file} must hold [[case]] tables, and beside them only group, today and books."
            )


def _case(file: Path, number: int, entry: dict[str, Any], content: dict[str, Any]) -> Case:
    where = f"{file}, case {entry.get('name', number)!r}"
    entry = {name: content[name] for name in _SHARED if name in content} | entry
    for field in ("books", "neighbour"):
        if isinstance(name := entry.get(field), str):
            if name not in content.get("books", {}):
                raise InputError(f"{where}: the file has no [books.{name}].")
            entry[field] = content["books"][name]
    try:
        case = Case.model_validate(entry)
    except ValidationError as error:
        first = error.errors()[0]
        place = [".".join(map(str, first["loc"]))] if first["loc"] else []
        reason = "there is no such field" if first["type"] == "extra_forbidden" else reason_for(first)
        raise InputError(f"{': '.join([where, *place, reason])}.") from None
    return _anchored(case, file.parent)


def _anchored(case: Case, folder: Path) -> Case:
    """Paths in a case are relative to its file."""
    first, *rest = (
        turn.model_copy(update={"files": tuple(folder / file for file in turn.files)}) for turn in case.turns
    )
    recording = case.recording and (folder / case.recording).resolve()
    for file in (recording, *(file for turn in (first, *rest) for file in turn.files)):
        if file and not file.is_file():
            raise InputError(f"Case {case.name!r}: there is no file {file}.")
    return case.model_copy(update={"files": first.files, "then": tuple(rest), "recording": recording})
