"""The public derivatives, with the `.doit()` that only the prover can give them."""

import contextlib
from collections.abc import Iterable
from typing import Any

import sympy

from .kernel.errors import Rejected, TooLarge
from .kernel.evaluation import Value, evaluate, literal_term
from .kernel.index_form import IndexForm
from .kernel.meaning import meaning
from .kernel.normal_form import CONSTANT, Algebra
from .kernel.terms import (
    FALSE,
    ZERO,
    Term,
    conjuncts,
    dimensions,
    fold,
    make,
    number,
    product,
    rebuild,
    subterms,
)
from .notation.conventional import conventional
from .notation.measures import Measures
from .statements.errors import StatementError
from .statements.from_sympy import Reader
from .statements.to_sympy import Originals, to_sympy
from .statements.vocabulary.derivatives import Differentiation, diff, grad, hessian, jacobian
from .statements.vocabulary.functions import function

__all__ = ["diff", "function", "grad", "hessian", "jacobian"]

_MOST_WORK = 2_000_000  # To see that a derivative exists nowhere.
# With what SymPy says of the difference of the sides, where each is false.
_RELATIONS = {
    "equal": "is_nonzero",
    "unequal": "is_zero",
    "greater": "is_nonpositive",
    "greater_equal": "is_negative",
}
_NOT_OF_ZERO = ("invertible", "full_row_rank", "full_column_rank")


def _never_holds(need: Term) -> bool:
    """True only if it is false at every size and value, once what cancels has cancelled."""
    if (truth := evaluate(need, {})) is not None:
        return not truth
    algebra = Algebra(most_work=_MOST_WORK)
    form, values = IndexForm(algebra, dimensions(need)), dict[Term, Value]()

    def constant(scalar: Term) -> Term:
        expansion = algebra.expand(scalar)
        if set(expansion) <= {CONSTANT}:
            return number(expansion.get(CONSTANT, 0))
        return literal_term(evaluate(scalar, values)) or scalar

    def visit(term: Term, parts: list[Term]) -> Term:
        if term.operator in _RELATIONS and not parts[0].shape:
            return make(term.operator, constant(parts[0] - parts[1]), ZERO)
        if term.operator in _NOT_OF_ZERO and parts[0].operator == "table":
            return FALSE if parts[0].arguments[0] is ZERO else rebuild(term, parts)
        if term.operator == "each" and not parts[0].loose and parts[1].operator == "number":
            has_a_member = parts[1].data.q == 1 and form.lies_in(parts[1], *parts[1:])
            return parts[0] if has_a_member else rebuild(term, parts)
        return constant(rebuild(term, parts)) if term.sort == "s" else rebuild(term, parts)

    with contextlib.suppress(TooLarge):
        return evaluate(fold(form.flat(need), visit), values) is False
    return False


def _goes_against_signs(need: Term, originals: Originals) -> bool:
    """Whether what is declared of the symbols, and that they are real, makes a relation false."""
    if need.operator not in _RELATIONS or need.arguments[0].shape:
        return False
    try:
        gap = to_sympy(need.arguments[0] - need.arguments[1], originals)
    except ValueError:  # Only the kernel has such a term.
        return False
    plain = (x for x in gap.free_symbols if isinstance(x, sympy.Symbol) and x.is_real is None)
    gap = gap.xreplace({x: sympy.Dummy(real=True) for x in plain})
    return bool(getattr(gap, _RELATIONS[need.operator]))


def _with_tall_norms(root: Term) -> Term:
    """The derivative of a nuclear norm inverts AᵀA, so a wide A is replaced by its transpose."""
    form = IndexForm(Algebra(), dimensions(root))

    def visit(term: Term, parts: list[Term]) -> Term:
        if term.operator == "nuclear_norm" and parts[0].rows is not parts[0].columns:
            is_wide = form.lies_in(ZERO, ZERO, parts[0].columns - parts[0].rows)
            return rebuild(term, [parts[0].T] if is_wide else parts)
        return rebuild(term, parts)

    return fold(root, visit)


def _is_root(term: Term) -> bool:
    exponent = term.arguments[1] if term.operator == "power_of" else ZERO
    return exponent.operator == "number" and 0 < exponent.data < 1


def _tidy(root: Term) -> Term:
    """With no brackets or x/x in a product of matrices, and each transpose on a single factor."""

    def factors(parts: Iterable[Term]) -> Term:
        flat = [
            x for part in parts for x in (part.arguments if part.operator == "multiply" else [part])
        ]
        for factor in [x for x in flat if not x.shape]:
            if factor in flat and factor**-1 in flat:
                flat.remove(factor)
                flat.remove(factor**-1)
        return product(sorted(flat, key=lambda factor: bool(factor.shape)))

    def visit(term: Term, below: list[tuple[Term, Term]]) -> tuple[Term, Term]:
        """The term, and its transpose."""
        parts, turned = [pair[0] for pair in below], [pair[1] for pair in below]
        if term.operator == "transpose":
            return turned[0], parts[0]
        if term.shape and term.operator == "multiply":
            return factors(parts), factors(reversed(turned))
        plain = rebuild(term, parts)
        if term.operator == "inverse" and _is_root(parts[0]):
            # In floats, a singular matrix's root may seem invertible. Its negative power is NaN.
            matrix, exponent = parts[0].arguments
            plain = make("power_of", matrix, -exponent)
        return plain, plain.T if term.shape else plain

    return fold(root, visit)[0]


def _formula(derivative: Any) -> Any:
    from .prover.indices.words import formula_of  # Stating a claim should not load the search.

    reader = Reader()
    try:
        term = _with_tall_norms(reader.read(derivative))
        originals, needs = reader.symbols.originals, conjuncts(meaning(term).defined)
        if any(_never_holds(need) or _goes_against_signs(need, originals) for need in needs):
            raise Rejected("its expression is not smooth at that point")
        # The formula for a power has a term for each factor, so it is wrong for A⁻¹.
        for need in conjuncts(meaning(term).smooth):
            count = need.operator == "greater_equal" and to_sympy(need.arguments[0], originals)
            if count and count.is_integer and not count.is_nonnegative:
                raise Rejected(f"{count} may be negative. Declare its sign, or use cv.inv")
        measures, core = Measures(term), meaning(term).value
        # A product over a range is no product of matrices, so its derivative stays by entries.
        by_entries = any(part.operator == "range_product" for part in subterms(core))
        found = measures.restored(_tidy(conventional(core) if by_entries else formula_of(term)))
        if measures.shows_in(found):
            raise Rejected("it is no mean or integral. Take the derivative inside")
        return to_sympy(found, originals)
    except Rejected as error:
        raise StatementError(f"{derivative} has no formula here: {error}") from None


Differentiation.work_out = staticmethod(_formula)
