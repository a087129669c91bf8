"""Print a table of the changes of parameters under which each learning rule is covariant."""

import argparse
import contextlib
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..runner.covariance_table import PLACES, Cell, RuleEntry, RuleFailure, row
from ..runner.files import LIBRARY, short
from ..runner.parent import Runner
from ..runner.pool import Pool
from ..runner.results import LoadFailure
from ..symbolic.learning.rules.map_classes import BY_NAME
from ..symbolic.notation.escape import printable
from .check import complain_of
from .options import add_selection, add_timeout, count_up_to, existing
from .terminal import UsageError, complain, console_on, progress_on, say

_MOST_STEPS = 8
_STEPS_WITH_STATE = 2
_MARKS = {"proved": "yes", "refuted": "no", "conditional": "if", "undecided": "?"}
_LEGEND = {
    "yes": "proved, for all dimensions",
    "batch": "proved on the batch, and refuted at other inputs",
    "if": "proved where the step is defined in both charts",
    "no": "refuted",
    "?": "undecided",
    "a/b": "a everywhere, and b on the batch",
}
_ADVICE = "if it is not a rule, start its name with _"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        type=existing,
        metavar="FILE",
        help="a Python file of rules (default: those of covarify.rules)",
    )
    parser.add_argument("--on", choices=PLACES, help="only this kind of covariance (default: both)")
    parser.add_argument(
        "--steps",
        type=count_up_to(_MOST_STEPS),
        metavar="K",
        help=f"steps to compare (default: {_STEPS_WITH_STATE} for a rule with state, else 1)",
    )
    add_selection(parser, "rules", "newton and not gauss")
    add_timeout(parser, "verdict")


def run(options: argparse.Namespace) -> int:
    file = (options.file or LIBRARY).resolve()
    if file.is_dir():
        raise UsageError(f"{short(file)} is a folder: give one Python file of rules")
    console = console_on(sys.stdout)
    places = (options.on,) if options.on else PLACES
    marks: list[str] = []
    code = 0
    with (
        contextlib.closing(Pool(options.jobs, options.timeout)) as pool,
        progress_on(console) as progress,
    ):
        task = progress.add_task(printable(file.name), total=None)
        loaded = pool.submit(partial(Runner.load_rules, file=file), file.parent).result()
        if isinstance(loaded, LoadFailure):
            complain_of(loaded)
            return 2
        entries = _selected(loaded, options.selected, file)

        def work(entry: RuleEntry, runner: Runner) -> dict[Cell, str]:
            steps = options.steps or (_STEPS_WITH_STATE if entry.has_state else 1)

            def judge(under: str, on: str) -> str:
                progress.update(task, description=f"{printable(entry.name)}: {under}")
                return runner.judge(file, entry.name, under, on, steps)

            return row(judge, places)

        rows = [pool.submit(partial(work, entry), file.parent) for entry in entries]
        progress.update(task, total=len(entries))
        headings = ["rule", *(name[:6] if len(name) > 7 else name for name in BY_NAME)]
        widths = [max(4, *(len(entry.name) for entry in entries)), *map(len, headings[1:])]
        say(console, _line(headings, widths))
        for entry, future in zip(entries, rows, strict=True):
            try:
                statuses = future.result()
            except RuleFailure as error:
                details = f"{error}\n{_ADVICE}".replace("\n", "\n  ")
                complain(f"cannot judge {entry.name}\n  {details}")
                code = 2
            else:
                cells = [_mark([statuses[under, on] for on in places]) for under in BY_NAME]
                say(console, _line([entry.name, *cells], widths), "bold")
                marks += cells
            progress.advance(task)
    if marks:
        say(console, "\n" + _legend(marks))
    return code


def _selected(
    entries: list[RuleEntry], selected: Callable[[str], bool] | None, file: Path
) -> list[RuleEntry]:
    if not entries:
        fix = "write a function of `at` that returns the step, or a cv.Rule"
        raise UsageError(f"no rule was found in {short(file)}: {fix}")
    chosen = [entry for entry in entries if not selected or selected(entry.name)]
    if not chosen:
        names = ", ".join(entry.name for entry in entries)
        raise UsageError(f"no rule's name matches -k: the rules are {names}")
    return chosen


def _mark(statuses: list[str]) -> str:
    if statuses == ["refuted", "proved"]:
        return "batch"
    return "/".join(dict.fromkeys(_MARKS[status] for status in statuses))


def _line(cells: list[str], widths: list[int]) -> str:
    return "  ".join(map(str.ljust, cells, widths)).rstrip()


def _legend(marks: list[str]) -> str:
    used = {part for mark in marks for part in mark.split("/")}
    used |= {"a/b" for mark in marks if "/" in mark}
    return "\n".join(f"{mark:6} {meaning}" for mark, meaning in _LEGEND.items() if mark in used)
