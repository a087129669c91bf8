"""Prove or refute one claim, given as text."""

import argparse
import re
import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..reports.json_report import report
from ..reports.plain import headline, labelled
from ..runner.results import Entry, Result
from ..symbolic.statements.errors import ContradictoryHypotheses, StatementError
from ..symbolic.statements.reading import Reading
from ..symbolic.statements.text.tokens import plain_name
from ..symbolic.statements.text_alone import read_plainly
from ..symbolic.verdicts.summary import declarations
from .check import agreement
from .options import seconds
from .output_files import check_destinations, remove_certificate, save_json
from .terminal import UsageError, complain, console_on, say

_SHIELD = "\0"  # No argument can hold it.
_OPTION = re.compile(r"[-\w.]*|--[a-z]{2,}=.*", re.DOTALL)
_MATRIX = re.compile(r"([^:]+):\s*\(?([^,×]+?)(?:[,×]|(?<=[0-9])x(?=[0-9]))([^,×]+?)\)?\s*")
_MOST_SIZE = 1_000_000
_Size = list[list[str | int]]  # A sum of products.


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
        reading = _read(options)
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


def _read(options: argparse.Namespace) -> Reading:
    shaped = [_shaped("matrix", text) for text in options.matrix]
    sizes = [size for _, shape in shaped for size in shape]
    if not options.function and not any(size[1:] or size[0][1:] for size in sizes):
        matrices = [(name, m[0][0], n[0][0]) for names, (m, n) in shaped for name in names]
        if reading := read_plainly(options.goal, options.given, matrices):
            return reading
    from ..symbolic.statements.statement import read_statement

    return read_statement(options.goal, options.given, _declared(options))


def _declared(options: argparse.Namespace) -> list[Any]:
    import sympy

    from ..symbolic.statements.vocabulary.functions import function

    shaped = [("matrix", text) for text in options.matrix]
    shaped += [("function", text) for text in options.function if ":" in text]
    parsed = [(kind, *_shaped(kind, text)) for kind, text in shaped]
    sizes = [size for _, _, shape in parsed for size in shape]
    # In m + 1, nothing else says that m is a size.
    parts = {x for size in sizes if size[1:] or size[0][1:] for factors in size for x in factors}

    def factor(word: str | int) -> Any:
        if isinstance(word, int):
            return sympy.Integer(word)
        facts = {"integer": True, "positive": True} if word in parts else {"real": True}
        return sympy.Symbol(word, **facts)

    matrices, functions = [], []
    for kind, names, shape in parsed:
        rows, columns = (sympy.Add(*(sympy.Mul(*map(factor, x)) for x in size)) for size in shape)
        if kind == "matrix":
            matrices += [sympy.MatrixSymbol(name, rows, columns) for name in names]
        else:
            functions += [function(name, rows, columns) for name in names]
    plain = [each for text in options.function if ":" not in text for each in text.split(",")]
    functions += [sympy.Function(_name(each, "a function")) for each in plain]
    taken = {each.name for each in matrices} | {x for size in sizes for part in size for x in part}
    counts = Counter(each.name for each in set(functions))
    if both := sorted(taken.intersection(counts)):
        raise UsageError(f"{both[0]} is in both --function and --matrix: rename one")
    if twice := sorted(name for name, count in counts.items() if count > 1):
        raise UsageError(f"--function gives {twice[0]} two shapes: rename one")
    return [*matrices, *functions]


def _shaped(kind: str, text: str) -> tuple[list[str], list[_Size]]:
    """The names and the two sizes of A,B:m,n."""
    if not (match := _MATRIX.fullmatch(text)):
        raise UsageError(f"cannot read --{kind} {text}: write A:m,n, or v:n,1 for a vector")
    names = [_name(each, f"a {kind}") for each in match[1].split(",")]
    return names, [
        [[*map(_factor, part.split("*"))] for part in size.split("+")] for size in match.group(2, 3)
    ]


def _factor(text: str) -> str | int:
    if not re.fullmatch(r"\s*[0-9]{1,20}\s*", text):
        return _name(text, "each part of a size such as 2*m+n, unless it is a whole number,")
    if not 0 < int(text) <= _MOST_SIZE:
        raise UsageError(f"a size must be from 1 to {_MOST_SIZE:,}, or a name such as n")
    return int(text)


def _name(text: str, what: str) -> str:
    if not (name := plain_name(text.strip())).isidentifier():
        raise UsageError(f"{what} must be one plain name, not {text!r}")
    return name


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
