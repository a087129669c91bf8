"""Print a table of the changes of parameters under which each learning rule is covariant."""

import argparse
import contextlib
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ..runner.covariance_table import PLACES, RuleEntry, RuleFailure, RuleOfOtherKind
from ..runner.files import LIBRARY, short
from ..runner.parent import Runner
from ..runner.pool import Pool
from ..runner.results import LoadFailure
from ..symbolic.learning.rules.map_classes import BY_NAME
from ..symbolic.notation.escape import printable
from .check import complain_of
from .options import add_cache, add_selection, add_timeout, count_up_to, existing
from .rule_rows import Row, layer_table, legend, line, row_of, shortened
from .terminal import UsageError, complain, console_on, progress_on, say

_MOST_STEPS = 8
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
        type=_steps,
        metavar="K",
        help=f"steps to compare: up to {_MOST_STEPS}, or all (default: all)",
    )
    parser.add_argument(
        "--layer",
        action="store_true",
        help="take a rule that reads only the gradient and the parameters for a layer's",
    )
    add_selection(parser, "rules", "newton and not gauss")
    add_timeout(parser, "verdict")
    add_cache(parser)


def _steps(text: str) -> int | str:
    try:
        return "all" if text.strip() == "all" else count_up_to(_MOST_STEPS)(text)
    except argparse.ArgumentTypeError as error:
        raise argparse.ArgumentTypeError(f"{error}, or all") from None


def run(options: argparse.Namespace) -> int:
    file = (options.file or LIBRARY).resolve()
    if file.is_dir():
        raise UsageError(f"{short(file)} is a folder: give one Python file of rules")
    if options.layer and options.on == "batch":
        raise UsageError("a layer rule is judged on its weight: leave out --on batch or --layer")
    console = console_on(sys.stdout)
    done: list[Row] = []
    code = 0
    with (
        contextlib.closing(
            Pool(options.jobs, options.timeout, options.cache, explains=False)
        ) as pool,
        progress_on(console) as progress,
    ):
        task = progress.add_task(printable(file.name), total=None)
        loaded = pool.submit(partial(Runner.load_rules, file=file), file.parent).result()
        if isinstance(loaded, LoadFailure):
            complain_of(loaded)
            return 2
        entries = _selected(loaded, options.selected, file)

        def work(entry: RuleEntry, runner: Runner) -> Row:
            # Without a state, every step is like the first.
            steps = 1 if not entry.has_state and options.steps in (None, "all") else options.steps

            def judge(under: Any, on: str) -> str:
                classes = under if isinstance(under, str) else ", ".join(under)
                progress.update(task, description=f"{printable(entry.name)}: {classes}")
                return runner.judge(file, entry.name, under, on, steps)

            try:
                return row_of(entry.name, judge, options.layer, options.on)
            except RuleOfOtherKind:
                return row_of(entry.name, judge, not options.layer, options.on)

        rows = [pool.submit(partial(work, entry), file.parent) for entry in entries]
        progress.update(task, total=len(entries))
        width = max(4, *(len(entry.name) for entry in entries))
        headings = shortened(BY_NAME)
        for entry, future in zip(entries, rows, strict=True):
            try:
                found = future.result()
            except RuleFailure as error:
                details = f"{error}\n{_ADVICE}".replace("\n", "\n  ")
                complain(f"cannot judge {entry.name}\n  {details}")
                code = 2
            else:
                if not found.is_layer:
                    if all(each.is_layer for each in done):
                        say(console, line("rule", headings, width, headings))
                    say(console, line(found.name, found.marks, width, headings), "bold")
                done.append(found)
            progress.advance(task)
    if layers := [each for each in done if each.is_layer]:
        if len(layers) < len(done):
            say(console, "")
        for text, style in layer_table(layers, width):
            say(console, text, style)
    if marks := [mark for each in done for mark in each.marks]:
        say(console, "\n" + legend(marks, options.steps))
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
