"""Show one claim: its statement, its hypotheses, and its proof or counterexample."""

import argparse
import contextlib
import difflib
import sys

from ..reports.plain import labelled
from ..runner.files import short
from ..runner.parent import Runner
from ..runner.results import LoadFailure, Result
from .check import agreement, complain_of, exit_code
from .options import add_claim_files, claim_files
from .terminal import UsageError, console_on, say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the claim's name, as `check` lists it")
    add_claim_files(parser)


def run(options: argparse.Namespace) -> int:
    names, results, unloaded = [], [], []
    with contextlib.closing(Runner(options.timeout)) as runner:
        for file in claim_files(options):
            loaded = runner.load(file)
            if isinstance(loaded, LoadFailure):
                complain_of(loaded)
                unloaded.append(loaded)
                continue
            names += [entry.name for entry in loaded]
            results += [runner.check(file, each) for each in loaded if each.name == options.name]
    if not results:
        near = difflib.get_close_matches(options.name, names)
        fix = f"did you mean {' or '.join(near)}?" if near else "give its file after the name"
        raise UsageError(f"no claim is named {options.name}: {fix}")
    say(console_on(sys.stdout), "\n\n".join(map(_page, results)), "bold")
    return exit_code(results, unloaded)


def _page(result: Result) -> str:
    entry = result.entry
    outcome = "passed" if result.passed else "failed"
    if result.passed and result.trust:
        outcome += f", with trust {result.trust}"
    rows = [
        ("title", entry.title),
        ("source", entry.source),
        ("says", entry.description),
        ("file", short(entry.file)),
        ("uses", ", ".join(used.name for used in entry.uses)),
        ("fix", entry.corrected_by and f"corrected by {entry.corrected_by}"),
        ("result", f"{outcome} (expected: {entry.expected})"),
        ("numeric", agreement(result)),
        *(("cause", problem) for problem in result.problems),
    ]
    heading = labelled(tuple((label, text) for label, text in rows if text))
    return f"{entry.name}\n{heading}\n\n{result.explanation}".rstrip()
