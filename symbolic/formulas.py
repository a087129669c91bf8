"""The public derivatives, with the `.doit()` that only the prover can give them."""

from collections.abc import Iterable
from typing import Any

from .kernel.errors import Rejected
from .kernel.evaluation import evaluate
from .kernel.meaning import meaning
from .kernel.terms import Term, conjuncts, fold, product, rebuild, subterms
from .notation.conventional import conventional
from .notation.measures import Measures
from .statements.errors import StatementError
from .statements.from_sympy import Reader
from .statements.to_sympy import to_sympy
from .statements.vocabulary.derivatives import Differentiation, diff, grad, hessian, jacobian
from .statements.vocabulary.functions import function

__all__ = ["diff", "function", "grad", "hessian", "jacobian"]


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
        return plain, plain.T if term.shape else plain

    return fold(root, visit)[0]


def formula(derivative: Any) -> Any:
    from .prover.indices.words import formula_of  # Stating a claim should not load the search.

    reader = Reader()
    try:
        term = reader.read(derivative)
        if evaluate(meaning(term).defined, {}) is False:
            raise Rejected("its expression is not smooth at that point")
        originals = reader.symbols.originals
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


Differentiation.work_out = staticmethod(formula)
