"""Equations that bring sums and products to the same range, and powers to the same exponent."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...kernel.axioms import instantiate as law_of
from ...kernel.scopes import abstract, instantiate
from ...kernel.terms import (
    ONE,
    Term,
    equal,
    make,
    number,
    product,
    rebuild,
    subterms,
    total,
    whole_number,
)
from ...kernel.theories.matrix_functions import whole_power
from ...kernel.variables import functions
from ..base.steps import Step, axiom, combine
from ..structured.ranges import literal, shown
from .instances import PROBE, Place, patterns, places
from .limits import gap, plain
from .summands import summands

if TYPE_CHECKING:
    from ..context import Context

SUMS_AND_PRODUCTS = ("series", "range_product")
MOST_PEELED = 4


def binders(*terms: Term) -> list[Term]:
    return [x for x in subterms(*terms) if x.operator in SUMS_AND_PRODUCTS and not x.loose]


def law(context: Context, name: str, *terms: Term) -> Step | None:
    """An axiom whose side conditions are about indices."""
    using = shown(context, *law_of(name, terms).premises)
    return None if using is None else axiom(name, *terms, using=using)


def shorter_ranges(context: Context, terms: Sequence[Term], by_name: bool) -> list[Step]:
    """Write out short ranges. Else take a term off each range that overhangs another, or cut it.

    With `by_name`, first terms come off only to match a range over the same functions.
    """
    wholes = binders(*terms)
    names = {whole: set(functions(whole)) if by_name else set() for whole in wholes}
    others = {whole: [x for x in wholes if names[x] == names[whole]] for whole in wholes}
    for method in (_written_out, _without_last, _without_first, _cut):
        found = (
            method(context, x, others[x] if method is _without_first else wholes) for x in wholes
        )
        if laws := [step for step in found if step]:
            return laws
    return []


def _written_out(context: Context, whole: Term, _: Sequence[Term]) -> Step | None:
    body, low, high = whole.arguments
    length = gap(context, high, low)
    if length is None:
        is_empty = context.system.sign(context.ring.of(low - high - 1))[0] > 0
        return law(context, "empty_range", whole) if is_empty else None
    if literal(low, high) is not None:
        # The index form knows best what to do with the entries at a literal size.
        is_size = whole.operator == "series" and any(
            x.operator == "element" for x in subterms(body)
        )
        return None if is_size else axiom("range_written_out", whole)
    name = "empty_range" if length < 0 else "last_term"
    return law(context, name, whole) if length < MOST_PEELED else None


def _overhangs(context: Context, high: Term, low: Term) -> bool:
    return 0 < (gap(context, high, low) or 0) <= MOST_PEELED


def _without_last(context: Context, whole: Term, others: Sequence[Term]) -> Step | None:
    if any(_overhangs(context, whole.arguments[2], other.arguments[2]) for other in others):
        return law(context, "last_term", whole)
    return None


def _without_first(context: Context, whole: Term, others: Sequence[Term]) -> Step | None:
    _, low, high = whole.arguments
    alike = (x for x in others if gap(context, x.arguments[2], high) == 0)
    if any(_overhangs(context, other.arguments[1], low) for other in alike):
        return law(context, "range_split", whole, low)
    return None


def _cut(context: Context, whole: Term, others: Sequence[Term]) -> Step | None:
    """Split a range where another, of the same terms, starts or ends."""
    (body, low, high), expand = whole.arguments, context.ring.algebra.expand
    for other in others:
        if other is whole or other.shape != whole.shape or other.operator != whole.operator:
            continue
        if expand(other.arguments[0]) != expand(body):
            continue
        for middle in (other.arguments[2], other.arguments[1] - 1):
            is_new = gap(context, middle, high) is None and gap(context, middle, low) is None
            if is_new and (step := law(context, "range_split", whole, plain(context, middle))):
                return step
    return None


def lower_powers(context: Context, terms: Sequence[Term]) -> list[Step]:
    """Write xᵏ⁺¹ as x·xᵏ, where xᵏ or a lower power occurs too."""
    parts, expand = [x for x in subterms(*terms) if not x.loose], context.ring.algebra.expand
    powers = [x for x in parts if is_symbolic_power(x)]
    found = []
    for power in powers:
        base, exponent = power.arguments
        alike = (x for x in powers if x.shape == power.shape and x is not power)
        lower = (x.arguments[1] for x in alike if expand(x.arguments[0]) == expand(base))
        if any(_overhangs(context, exponent, each) for each in lower):
            less = plain(context, exponent - 1)
            found.append(
                _lower_matrix(context, power, less, parts)
                if base.shape
                else _lower_scalar(context, power, less)
            )
    return [step for step in found if step]


def literal_indices(context: Context, terms: Sequence[Term]) -> list[Step]:
    """Work out an exponent, or the index of an entry, such as (t + 1) − t."""
    laws = []
    for term in subterms(*terms):
        if (is_symbolic_power(term) or term.operator == "element") and not term.loose:
            first, *old = term.arguments
            new = [plain(context, index) for index in old]
            if new != old and all(index.operator == "number" for index in new):
                same = [combine(equal(*pair)) for pair in zip(old, new, strict=True)]
                laws.append(axiom("congruence", term, rebuild(term, [first, *new]), using=same))
    return laws


def plain_powers(context: Context, terms: Sequence[Term]) -> list[Step]:
    """A matrix's literal power, as a product."""
    powers = [x for x in subterms(*terms) if x.operator == "whole_power" and not x.loose]
    small = (x for x in powers if whole_number(x.arguments[1]) in range(MOST_PEELED))
    return [axiom("whole_power_literal", *power.arguments) for power in small]


def is_symbolic_power(term: Term) -> bool:
    return term.operator in ("power", "whole_power") and term.arguments[1].operator != "number"


def _lower_scalar(context: Context, power: Term, less: Term) -> Step | None:
    base = power.arguments[0]
    formula = equal(power, base * base**less)
    if step := law(context, "power_sum", base, less, ONE, ONE, ONE):
        return combine(formula, step)
    return context.copy().side_condition(formula, 0)


def _lower_matrix(context: Context, power: Term, less: Term, parts: Sequence[Term]) -> Step | None:
    """The new factor goes on the outside of the product that the power stands in."""
    base = power.arguments[0]
    rows = ([x for x in part.arguments if x.shape] for part in parts if part.operator == "multiply")
    is_last = any(row[1:] and row[-1] is power for row in rows)
    if not (
        step := law(context, "whole_power_sum", base, *((less, ONE) if is_last else (ONE, less)))
    ):
        return None
    rest, once = whole_power(base, less), axiom("whole_power_literal", base, ONE)
    formula = equal(power, rest * base if is_last else base * rest)
    return combine(formula, (step, -ONE), (once, rest) if is_last else (once, ONE, rest))


def split_sums(context: Context, terms: Sequence[Term]) -> list[Step]:
    """One sum for each summand, so that each can have its index changed."""
    laws = []
    for whole in binders(*terms):
        body, *ends = whole.arguments
        parts = summands(instantiate(body, PROBE)) if whole.operator == "series" else []
        if parts[1:]:
            sums = (make("series", abstract(product(each), PROBE), *ends) for each in parts)
            laws.append(context.structured.links.alike(equal(whole, total(sums))))
    return laws


def changed_indices(context: Context, terms: Sequence[Term]) -> list[Step]:
    """Let each sum or product take its first sequence, or else a power, at the index itself."""
    found = []
    for whole in binders(*terms):
        body = instantiate(whole.arguments[0], PROBE)
        named = [x for x in places(body) if x.sequence[0] is not None]
        powers = [x for x in subterms(body) if x.operator in ("power", "whole_power")]
        inside = [Place(("", 0), at) for x in powers for at in x.arguments if not at.shape]
        anchors = [*patterns(context, named)] or [*patterns(context, inside)]
        if anchors:
            _, sign, offset = min(
                anchors, key=lambda x: (_name(x[0]), -x[1], context.ring.of(x[2]).constant)
            )
            if sign < 0 or context.ring.of(offset):
                start = plain(context, -sign * offset)
                found.append(law(context, "change_of_index", whole, start, number(sign)))
    return [step for step in found if step]


def aligned_ranges(context: Context, terms: Sequence[Term]) -> list[Step]:
    """Shift each range onto another of its length: that of a hypothesis, or else the first."""
    wholes = binders(*terms)
    stated = [step.formula for step in context.structured.universals]
    targets = [x.arguments[1:] for x in [*stated, *wholes] if x.operator != "always"]
    found = []
    for whole in wholes:
        _, low, high = whole.arguments
        start = next(a for a, b in targets if gap(context, high - low, b - a) == 0)
        if gap(context, low, start) != 0:
            found.append(law(context, "change_of_index", whole, plain(context, low - start), ONE))
    return [step for step in found if step]


def reversed_sums(context: Context, terms: Sequence[Term]) -> list[Step]:
    """For sums of rising powers, without a sequence."""
    found = []
    for whole in binders(*terms):
        body, low, high = whole.arguments
        term = instantiate(body, PROBE)
        exponents = [Place(("", 0), x.arguments[1]) for x in subterms(term) if is_symbolic_power(x)]
        rises = any(sign > 0 for _, sign, _ in patterns(context, exponents))
        if rises and not any(patterns(context, places(term))):
            found.append(law(context, "change_of_index", whole, plain(context, low + high), -ONE))
    return [step for step in found if step]


def _name(sequence: tuple[object, int]) -> tuple[str, int]:
    name = sequence[0].data if isinstance(sequence[0], Term) else sequence[0]
    return str(name), sequence[1]
