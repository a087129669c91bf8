"""How a line is a sum of earlier ones, such as 2·(3) + Aᵀ·(5)·B.

A number stands for the left side of its line minus the right; for an inequality, the larger side
minus the smaller.
"""

from collections.abc import Callable, Mapping
from typing import Any

from ...kernel.terms import FALSE, ONE, Term, product
from ...notation.plain import show
from ...verdicts.passages import Phrase, joined, spelled
from ..base.steps import Step, difference
from .outline import Line, Outline

_MOST_PREMISES = 8
_WIDTH = 60
_LOOSE = ("add", "hadamard", "kronecker", "sum", "product")  # These would take in the next factor.


def combination(
    line: Line, outline: Outline, numbers: Mapping[Line, int], worded: Callable[[Term], Term]
) -> Phrase | None:
    """The sum, where it is short and exactly right."""
    step = line.step
    if not step or step.rule != "combine" or len(step.premises) > _MOST_PREMISES:
        return None
    scale, is_matrix = ONE.data, False
    if line.formula is not FALSE:
        is_matrix = bool(line.formula.arguments[0].shape)
        if not (scale := _ratio(outline, difference(line.formula), step.difference)):
            return None
    summands = []
    for premise, left, right in zip(step.premises, step.terms[1::2], step.terms[2::2], strict=True):
        if not outline.normal(premise.difference)[1]:
            continue
        cited = _cited(premise, outline, numbers)
        if not cited or bool(premise.difference.shape) != is_matrix:
            return None
        summands.append(_summand(scale * cited[0], left, cited[1], right, worded))
    pieces: list[str | Term] = []
    for is_negative, summand in sorted(summands, key=lambda each: each[0]):
        pieces += [(" - " if is_negative else " + ") if pieces else "-" * is_negative, *summand]
    if not summands or len(text := spelled(tuple(pieces))) > _WIDTH:
        return None
    return tuple(pieces) if len(summands) > 1 or "·" in text else ("from ", *pieces[1:])


def _ratio(outline: Outline, term: Term, unit: Term) -> Any:
    (key, size), (unit_key, unit_size) = outline.normal(term), outline.normal(unit)
    return size / unit_size if key == unit_key and unit_size else None


def _cited(premise: Step, outline: Outline, numbers: Mapping[Line, int]) -> tuple[Any, str] | None:
    """The premise as a multiple of one numbered line, or of its transpose."""
    support = outline.support(premise)
    if len(support) != 1 or support[0] not in numbers:
        return None
    formula = support[0].formula
    if formula.operator not in ("equal", "greater", "greater_equal"):
        return None
    cited = difference(formula)
    for form, mark in [(cited, ""), *([(cited.T, "ᵀ")] if cited.shape else [])]:
        if ratio := _ratio(outline, premise.difference, form):
            return ratio, f"({numbers[support[0]]}){mark}"
    return None


def _summand(
    weight: Any, left: Term, label: str, right: Term, worded: Callable[[Term], Term]
) -> tuple[bool, Phrase]:
    """Whether it is taken away, and the rest of it."""
    sides: list[list[Phrase]] = []
    for side in (left, right):
        pending, factors = [side], []
        while pending:
            term = pending.pop()
            if term.operator == "multiply":
                pending += reversed(term.arguments)
            elif term.operator == "number":
                weight *= term.data
            elif term.operator != "identity":
                factors.append(term)
        whole = worded(product(factors))
        is_sum = len(factors) == 1 and factors[0].operator in ("add", "trace")
        is_sum |= whole.operator in _LOOSE
        phrase = ("(", whole, ")") if is_sum or "/" in show(whole) else (whole,)
        sides.append([phrase] if factors else [])
    size = [(str(abs(weight)),)] if abs(weight) != 1 else []
    return weight < 0, joined([*size, *sides[0], (label,), *sides[1]], "·")
