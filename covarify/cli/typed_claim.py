"""The statement that the text, --given, --matrix and --function of `covarify prove` make."""

import argparse
import re
from collections import Counter
from typing import Any

from ..symbolic.statements.reading import Reading
from ..symbolic.statements.text.tokens import plain_name
from ..symbolic.statements.text_alone import read_plainly
from .terminal import UsageError

_MATRIX = re.compile(r"([^:]+):\s*\(?([^,×]+?)(?:[,×]|(?<=[0-9])x(?=[0-9]))([^,×]+?)\)?\s*")
_MOST_SIZE = 1_000_000
_Size = list[list[str | int]]  # A sum of products.


def read(options: argparse.Namespace) -> Reading:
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
