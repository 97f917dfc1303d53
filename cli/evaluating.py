"""eval."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option
lazy from rich.progress import Progress

from . import options as o
from .output import console, explained, print_json, print_table, say
lazy from ..evals import evaluation
lazy from ..evals.case import Case
lazy from ..evals.setup import Setup
lazy from ..evals.suite import load_cases

Figures = dict[str, Any]

_MEASURES = {
    "model_calls": ("Model calls", "{:.2f}"),
    "input_tokens": ("Tokens in", "{:,.0f}"),
    "output_tokens": ("Tokens out", "{:,.1f}"),
    "cost_usd": ("Model cost", "${:.6f}"),
    "seconds": ("Seconds", "{:.3f}"),
}
_MOST_CASES, _MOST_REASONS = 10, 3


def evaluate(
    paths: Annotated[
        list[Path] | None,
        Argument(
            metavar="CASES",
            description="Case files, folders or exported runs. Default: the built-in cases.",
        ),
    ] = None,
    model: Annotated[
        str | None,
        Option(
            "--model",
            metavar="SPEC",
            description="A model, stand-in:good or stand-in:hostile. Default: none.",
        ),
    ] = None,
    compare: Annotated[
        str | None,
        Option(
            metavar="CHANGE",
            description="Run again with one change: no-verify, no-rules, no-cache, managed or model=SPEC.",
        ),
    ] = None,
    repeats: Annotated[int, Option(ge=1, le=100, description="Attempts at each case, for pass^k.")] = 1,
    groups: Annotated[
        list[str] | None, Option("--group", metavar="NAME", description="Only this group.")
    ] = None,
    match: Annotated[str, Option(metavar="TEXT", description="Only cases with this in their name.")] = "",
    json: o.Json = False,
) -> None:
    """Run cases through the review on a scratch database, and grade what it saves.

    The exit status is 1 unless every case succeeds. It does not depend on the compared configuration.
    """
    with explained():
        cases, setup = load_cases(paths or (), groups=groups or (), match=match), Setup(model)
        first, *others = _run(cases, [setup, setup.changed(compare)] if compare else [setup], repeats)
    figures = first.to_dict()
    for other in others:
        figures["compared"] = evaluation.comparison(first, other)
    (print_json if json else _show)(figures)
    if figures["succeeded"] < figures["cases"]:
        raise Exit(1)


def _run(cases: list[Case], setups: list[Setup], repeats: int) -> list[evaluation.Evaluation]:
    errors = console(errors=True)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("Evaluating", total=len(cases) * repeats * len(setups))
        return [
            evaluation.evaluate(cases, setup, repeats=repeats, progress=lambda: bar.advance(task))
            for setup in setups
        ]


def _show(figures: Figures) -> None:
    compared = figures.get("compared")
    both = [figures, compared] if compared else [figures]
    for each in both:
        _show_outcomes(each)
    print_table(
        ["Per success (95% interval)", *(f"{each['configuration']}>" for each in both)],
        (
            [label, *(_spending(each["per_success"][measure], form) for each in both)]
            for measure, (label, form) in _MEASURES.items()
        ),
    )
    if compared:
        span = compared["rate_change_interval"]
        say(
            f"\nWith the change, success moves by {compared['rate_change']:+.1%}"
            + (f" ({span[0]:+.1%} to {span[1]:+.1%})" if span else "")
            + f". Cases better: {len(compared['better'])}, worse: {len(compared['worse'])}"
            f" (sign test, p = {compared['p_value']:.2g})."
        )
    if any("stand-in" in each["configuration"] for each in both):
        say("\nA stand-in is a script, not a model: this tests the harness. Its tokens are estimates.", "dim")


def _show_outcomes(figures: Figures) -> None:
    say(
        f"{figures['configuration']}: {figures['succeeded']} of {figures['cases']} cases succeeded. "
        f"Wrong drafts: {figures['wrong_drafts']}.\n",
        "bold red" if figures["wrong_drafts"] else "bold",
    )
    print_table(
        ["Group", "Cases>", "Succeeded>", "Wrong drafts>", "Success>", "95% interval>"],
        (
            [
                *(row[name] for name in ("group", "cases", "succeeded", "wrong_drafts")),
                f"{row['rate']:.1%}",
                "{:.1%} to {:.1%}".format(*row["interval"]),
            ]
            for row in figures["groups"] + ([{**figures, "group": "all"}] if figures["groups"][1:] else [])
        ),
    )
    say("")
    if figures["repeats"] > 1:
        say("  ".join(f"pass^{k} {rate:.1%}" for k, rate in figures["pass_k"].items()) + "\n")
    for outcome, style in (("wrong_draft", "red"), ("failure", "yellow")):
        _show_cases([result for result in figures["results"] if result["outcome"] == outcome], style)


def _show_cases(results: list[Figures], style: str) -> None:
    for result in results[:_MOST_CASES]:
        say(f"{result['outcome'].replace('_', ' ')}: {result['name']} ({result['group']})", style)
        for reason in result["reasons"][:_MOST_REASONS]:
            say(f"  {reason}")
    if len(results) > _MOST_CASES:
        say(f"… and {len(results) - _MOST_CASES} more; --json lists them all.", style)
    if results:
        say("")


def _spending(figure: Figures, form: str) -> str:
    floor, span = figure["at_least"], figure["interval"]
    if floor is None:
        return "no success"
    text = form.format(floor)
    if span and span[0] != span[1]:
        text += f" ({form.format(span[0])} to {form.format(span[1])})"
    if runs := figure["unknown_runs"]:
        return (f"at least {text};\n" if floor else "") + f"unknown in {runs} run{'s' if runs > 1 else ''}"
    return text
