"""How a line is a sum of earlier ones, such as 2·(3) + Aᵀ·(5)·B.

A number stands for the left side of its line minus the right; for an inequality, the larger side
minus the smaller.
"""

from collections.abc import Callable, Mapping
from typing import Any

from ...kernel.terms import FALSE, ONE, Term, product
from ..base.steps import Step, difference
from .outline import Line, Outline

_MOST_PREMISES = 8
_WIDTH = 60


def combination(
    line: Line, outline: Outline, numbers: Mapping[Line, int], show: Callable[[Term], str]
) -> str | None:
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
        summands.append(_summand(scale * cited[0], left, cited[1], right, show))
    summands.sort(key=lambda text: text.startswith("-"))
    text = "".join(f" - {x[1:]}" if x[0] == "-" else f" + {x}" for x in summands[1:])
    if not summands or len(text := summands[0] + text) > _WIDTH:
        return None
    return text if len(summands) > 1 or "·" in text else f"from {text.lstrip('-')}"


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


def _summand(weight: Any, left: Term, label: str, right: Term, show: Callable[[Term], str]) -> str:
    sides = []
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
        text = show(product(factors))
        is_sum = len(factors) == 1 and factors[0].operator in ("add", "trace")
        sides.append([f"({text})" if is_sum or "/" in text else text] if factors else [])
    size = [str(abs(weight))] if abs(weight) != 1 else []
    return ("-" if weight < 0 else "") + "·".join([*size, *sides[0], label, *sides[1]])
