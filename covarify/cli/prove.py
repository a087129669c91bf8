"""Prove or refute one claim, given as text."""

import argparse
import re
import sys
import time
from dataclasses import replace
from pathlib import Path

from ..reports.json_report import report
from ..reports.plain import headline, labelled
from ..runner.results import Entry, Result
from ..symbolic.statements.errors import ContradictoryHypotheses, StatementError
from ..symbolic.verdicts.legend import declarations
from .check import agreement
from .options import seconds
from .output_files import check_destinations, remove_certificate, save_json
from .terminal import UsageError, complain, console_on, say
from .typed_claim import read

_SHIELD = "\0"  # No argument can hold it.
_OPTION = re.compile(r"[-\w.]*|--[a-z]{2,}=.*", re.DOTALL)


def shielded(words: list[str]) -> list[str]:
    """The arguments, with claims such as -x<=abs(x) marked so that none is taken for an option."""
    return [_SHIELD * (word[:1] == "-" and not _OPTION.fullmatch(word)) + word for word in words]


def _text(word: str) -> str:
    return word.removeprefix(_SHIELD)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("goal", type=_text, metavar="TEXT", help='a claim, such as "e^x >= 1 + x"')
    for option, value, purpose in (
        ("--given", "TEXT", "a hypothesis"),
        ("--matrix", "A:m,n", "a matrix with its rows and columns; a column vector is v:n,1"),
        ("--function", "f", "any smooth function; W:m,n has a matrix for its value"),
    ):
        parser.add_argument(
            option,
            type=_text,
            action="append",
            default=[],
            metavar=value,
            help=f"{purpose} (may be repeated)",
        )
    parser.add_argument(
        "--timeout",
        type=seconds,
        default=10.0,
        metavar="S",
        help="seconds allowed for the search (default: %(default)g)",
    )
    for option, what in (("--json", "a report"), ("--certificate", "the certificate")):
        purpose = f"write {what}; - is standard output"
        parser.add_argument(option, type=_text, metavar="FILE", help=purpose)
    parser.add_argument("--explain", action="store_true", help="print the proof, or what was tried")


def run(options: argparse.Namespace) -> int:
    from ..runner.run_claim import result_of
    from ..symbolic.prover.prove import prove_statement

    targets = {"--json": options.json, "--certificate": options.certificate}
    check_destinations(targets)
    start = time.perf_counter()
    try:
        reading = read(options)
        verdict = prove_statement(reading, options.timeout)
    except (StatementError, ContradictoryHypotheses) as error:
        raise UsageError(str(error)) from None
    result = result_of(Entry("claim", "", "proved", title=options.goal.strip()), verdict)
    result = replace(result, seconds=time.perf_counter() - start)
    variables = declarations(reading.statement, complete=True) or "no free variables"
    page = _page(result, variables, options.explain)
    console = console_on(sys.stderr if "-" in targets.values() else sys.stdout)
    say(console, page, "bold green" if result.passed else "bold red")
    if options.json is not None:
        content = report([result], [])
        content["claims"][0].update(file=None, reading=str(verdict.statement), variables=variables)
        save_json(options.json, content, indent=2)
    if options.certificate is not None:
        if result.certificate is None:
            remove_certificate(Path(options.certificate))
            complain(f"this verdict has no certificate, so {options.certificate} was not written")
        else:
            save_json(options.certificate, result.certificate)
    return 0 if result.passed else 1


def _page(result: Result, variables: str, explain: bool) -> str:
    stated = sum(label in ("claim", "given") for label, _ in result.rows)
    rows = (
        *result.rows[:stated],
        ("where", variables),
        *(row for row in result.rows[stated:] if row[0] != "where"),
        ("numeric", agreement(result) or "" if result.status != "undecided" else ""),
        *(("cause", problem) for problem in result.problems),
    )
    wanted = explain or result.status == "undecided"
    steps = result.explanation.partition("\n\n")[2] if wanted else ""
    return f"{headline(result)}\n{labelled(rows)}\n\n{steps}".rstrip()
