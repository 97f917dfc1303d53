"""A run's reminders in a terminal."""

import shlex
from collections.abc import Sequence

from rich.rule import Rule
from rich.text import Text

from ..errors import NotFoundError
from ..graph.client import Client
from ..language.value_words import Pair, pick
from ..reminders.senders import folder_of
from ..reminders.shapes import ApprovalShape, HeldShape, MessageShape, ReminderShape
from ..reports.text import plain
from .output import console, print_table, say


def show_approval(client: Client, view: ApprovalShape, *, texts: bool, hints: bool) -> None:
    """With `texts`, mails that await approval are shown word for word."""
    language, company = view["language"], client.company.id
    target = view["run_id"] + ("" if company == "default" else f" --company {shlex.quote(company)}")

    def line(words: Pair, style: str = "") -> None:
        say(pick(words, language), style)

    if view["kind"] == "reminders":
        for mail in view["mails"] if texts and view["waiting_for"] == "send" else ():
            show_mail(mail, str(mail["id"]), view["sender"])
        _show_lists(view)
        if view["channel"] == "file" and view["counts"]["mails"] and view["status"] != "saved":
            folder = folder_of(company)
            line(
                (f"Mail is written as .eml files under {folder}", f"メールの出力先（.eml）: {folder}"), "dim"
            )
        if view["counts"]["letters"]:
            command = f"duegraph letters {target} --out letters.html"
            line((f"To print the letters: {command}", f"郵送用の文面を印刷するには: {command}"))
    elif view["status"] == "saved":
        kept = _exists(client, view["report_id"] or "")
        done = (
            ("The draft is kept.", "下書きは削除していません。") if kept else ("Deleted.", "削除しました。")
        )
        line(done, "bold")
    if view["question"] is None:
        return line(
            (f"Run {view['run_id']}: {view['status']}", f"実行 {view['run_id']}: {view['status']}"), "dim"
        )
    for warning in view["warnings"]:
        say(warning, "yellow")
    say(view["question"]["text"], "bold")
    if "unknown" in view["outcomes"]:
        command = f"duegraph outbox --status unknown --run {target}"
        line((f"To check them: {command}", f"結果不明のメールの確認: {command}"))
    if hints and not texts and view["waiting_for"] == "send":
        line(
            (f"To read and decide: duegraph approve {target}", f"内容の確認と承認: duegraph approve {target}")
        )
    elif hints:
        bound = f" --digest {view['digest']}" if view["waiting_for"] == "send" else ""
        for option in view["question"]["options"]:
            flags = "--decline" if option["id"] in ("decline", "close") else f"--yes{bound}"
            say(f"  {option['label']}: duegraph approve {target} {flags}")
    return None


def show_mail(mail: ReminderShape | MessageShape, title: str, sender: str | None = None) -> None:
    console().print(Rule(Text(plain(f"{title}  {mail['customer']}")), align="left"))
    headers = {"From": sender, "To": ", ".join(mail["to"]), "Subject": mail["subject"]}
    say("\n".join(f"{name}: {value}" for name, value in headers.items() if value), "bold")
    console().print(Text("\n".join(map(plain, f"\n{mail['body']}\n".split("\n")))), soft_wrap=True)


def _show_lists(view: ApprovalShape) -> None:
    language, counts = view["language"], view["counts"]

    def table(title: Pair, count: int, headers: Pair, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            say(f"{pick(title, language)} ({count:,})", "bold")
            print_table(pick(headers, language).split("|"), rows)
            say("")

    last = ("To", "宛先") if view["waiting_for"] == "send" else ("Outcome", "結果")
    headers = (f"#>|Customer|Outstanding>|{last[0]}", f"#>|取引先|未入金額>|{last[1]}")
    table(("Mails", "メール"), counts["mails"], headers, list(map(_row, view["mails"])))
    headers = ("#>|Customer|Outstanding>|Why by post", "#>|取引先|未入金額>|郵送の理由")
    table(("Letters", "郵送"), counts["letters"], headers, list(map(_row, view["letters"])))
    headers = ("Invoice|Customer|Outstanding>|Reason", "請求書番号|取引先|未入金額>|理由")
    table(("Held back", "督促の見送り"), counts["held"], headers, list(map(_held_row, view["held"])))
    if view["next"]:
        say(
            pick((f"More follow: --offset {view['next']}", f"続きは --offset {view['next']}"), language),
            "dim",
        )
    if not counts["mails"]:
        say(pick(("There is no mail to send.", "送信するメールはありません。"), language), "bold")


def _row(each: ReminderShape) -> Sequence[object]:
    outcome = [each["status_text"], each["reason_text"]]
    if each["status"] in ("proposed", "letter"):
        outcome = [*each["to"], each["reason_text"]]
    return each["id"], each["customer"], each["total_text"], "\n".join(filter(None, outcome))


def _held_row(held: HeldShape) -> Sequence[object]:
    first, *others = dict.fromkeys(invoice["number"] for invoice in held["invoices"])
    numbers = f"{first} +{len(others):,}" if others else first
    return numbers, held["customer"], held["total_text"], held["reason_text"]


def _exists(client: Client, report_id: str) -> bool:
    try:
        client.report(report_id)
    except NotFoundError:
        return False
    return True
