"""The period resolver against the date ranges that Microsoft's Recognizers-Text project labelled (MIT).

    python benchmarks/periods.py FOLDER

FOLDER holds english-periods.json and japanese-periods.json, that project's DatePeriodParser specs.
A range that had begun by its reference date must be read right, or not read, which leads to a question.
Where that project defines a phrase otherwise than accountants do, the range is counted apart.
"""

import argparse
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

from duegraph.language.periods import Period, resolve_period

LANGUAGES = ("english", "japanese")
CALENDAR_YEAR = 1  # their quarters and halves count from January


@dataclass
class Score:
    right: int = 0
    defined: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)


def labelled(value: dict, today: date) -> Period:
    """Their label with both ends included. They exclude the end, unless it is a named day or today."""
    first, end = (date.fromisoformat(value["PastResolution"][name]) for name in ("startDate", "endDate"))
    timex = value.get("Timex", "")
    included = end == today or (timex.startswith("(") and timex.endswith("D)"))
    return Period(first, end if included else end - timedelta(1))


def other_definition(text: str, ours: Period, theirs: Period) -> str | None:
    """Which difference of definition explains the two, if one does so exactly."""
    same_first, same_last = ours.first == theirs.first, ours.last == theirs.last
    if re.search("end of|末", text) and same_last and ours.first == ours.last:
        return "an end is the last day, where they take the later part"
    if re.search("[上初]旬", text) and same_first and ours.last.day == 10:
        return "上旬 ends on the 10th"
    if "下旬" in text and same_last and ours.first.day == 21:
        return "下旬 starts on the 21st"
    if re.search("between| to |through|[0-9]-[0-9]|から", text) and same_first and ours.last:
        last_unit = ours.last.replace(day=1), ours.last.replace(month=1, day=1)
        ends_a_month = (ours.last + timedelta(1)).day == 1
        if ends_a_month and {theirs.last, theirs.last + timedelta(1)} & set(last_unit):
            return "a range includes its last month or year, where they stop at its start"
    return None


def ranges(file: Path) -> Iterator[tuple[str, date, Period]]:
    for case in json.loads(file.read_text(encoding="utf-8-sig")):
        if "Context" not in case:
            continue  # its label depends on no stated day
        today = date.fromisoformat(case["Context"]["ReferenceDateTime"][:10])
        for result in case["Results"]:
            if {"startDate", "endDate"} <= result.get("Value", {}).get("PastResolution", {}).keys():
                period = labelled(result["Value"], today)
                if period.first <= today:
                    yield result["Text"], today, period


def span(period: Period) -> str:
    return f"{period.first} to {period.last}"


def score(folder: Path, language: str) -> Score:
    result = Score()
    for text, today, expected in ranges(folder / f"{language}-periods.json"):
        found = resolve_period(text, today, CALENDAR_YEAR)
        if found is None:
            result.asked.append(text)
        elif found == expected:
            result.right += 1
        elif reason := other_definition(text, found, expected):
            result.defined.append(reason)
        else:
            result.wrong.append(f"{text!r} on {today}: {span(found)}, labelled {span(expected)}")
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    data = os.environ.get("TEST_PUBLIC_DATA")
    parser.add_argument("folder", type=Path, nargs="?", default=data and Path(data, "recognizers-text"))
    parser.add_argument("--asked", action="store_true", help="also list the ranges that lead to a question")
    options = parser.parse_args()
    if not options.folder or not options.folder.is_dir():
        parser.error("give the folder of the two spec files, or set TEST_PUBLIC_DATA to its parent")
    scores = {language: score(options.folder, language) for language in LANGUAGES}
    print("| Language | Past and current ranges | Right | Right by our definition | Asked | Wrong |")
    print("|---|--:|--:|--:|--:|--:|")
    for language, each in scores.items():
        counts = (each.right, len(each.defined), len(each.asked), len(each.wrong))
        print(f"| {language.title()} | {sum(counts)} | {' | '.join(map(str, counts))} |")
    print()
    for reason, count in Counter(reason for each in scores.values() for reason in each.defined).items():
        print(f"By our definition ({count}): {reason}")
    for each in scores.values():
        for line in each.wrong:
            print(f"Wrong: {line}")
        if options.asked:
            print("Asked:", "; ".join(dict.fromkeys(each.asked)))
    return any(each.wrong for each in scores.values())


if __name__ == "__main__":
    sys.exit(main())
