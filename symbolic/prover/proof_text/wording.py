"""The core terms of a proof, as equal ones in the notation of its statement."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from math import prod

from ...kernel.errors import Rejected
from ...kernel.meaning import meaning
from ...kernel.terms import (
    NAMING,
    ONE,
    ZERO,
    Statement,
    Term,
    fold,
    make,
    named_by,
    number,
    product,
    rebuild,
    replace,
    subterms,
    total,
    whole_number,
)
from ...notation.binders import SLOPES, names_among
from ...notation.conventional import balanced, conventional
from ...notation.measures import Measures
from ...notation.tables import factors_of

_MOST_SLOPES = 24


class Wording:
    """Call it on a term. `invertible` gathers the matrices whose A⁺ may be written A⁻¹."""

    def __init__(self, statement: Statement, with_norms: bool = False) -> None:
        terms = subterms(*statement.formulas)
        self.invertible: set[Term] = set()
        self._stated = set(terms)
        self._own_names = names_among(terms)
        self._letters: dict[Term, Term] = {}
        self._measures = Measures(*statement.formulas)
        self._has_norms = with_norms or any(x.operator in ("norm", "dot") for x in terms)
        binders = (x for x in terms if x.operator in NAMING)
        self._bound = {each for x in binders for each in named_by(x.operator, x.arguments)}
        slopes = [x for x in terms if x.operator in SLOPES][-_MOST_SLOPES:]
        cores = {slope: meaning(slope).value for slope in reversed(slopes)}
        # A derivative that was worked out stays so, unless that left only a table of entries.
        self._slopes = {
            slope: core
            for slope, core in cores.items()
            if core.operator == "table" and len(subterms(slope)) < len(subterms(core))
        }

    def name(self, variables: Iterable[Term], letters: str) -> None:
        """Give each of these variables of the proof a letter that nothing else has."""
        for variable in variables:
            taken = self._own_names | {each.data for each in self._letters.values()}
            name = next(x + "′" * n for n in count() for x in letters if x + "′" * n not in taken)
            self._letters.setdefault(
                variable, make(variable.operator, *variable.arguments, data=name)
            )

    def __call__(self, term: Term) -> Term:
        lettered = replace(term, self._letters) if self._letters else term
        named = conventional(lettered, self._own_names, self._as_stated)
        named = self._measures.condition(named) if self._measures.shows_in(named) else named
        return balanced(fold(named, self._tidied))

    def _as_stated(self, term: Term) -> Term | None:
        if term.operator == "pseudoinverse" and term.arguments[0] in self.invertible:
            return make("inverse", *term.arguments)
        for slope, core in self._slopes.items() if term.operator == "table" else ():
            if (values := self._matched(core, term)) is not None:
                with suppress(Rejected):
                    # A value may be captured by the derivative, so the kernel's reading decides.
                    if meaning(instance := replace(slope, values)).value is term:
                        return instance
        return None

    def _matched(self, pattern: Term, term: Term) -> dict[Term, Term] | None:
        """Values for the variables that the statement binds, which may turn one into the other."""
        values: dict[Term, Term] = {}
        pending, seen = [(pattern, term)], set()
        while pending:
            if (pair := pending.pop()) in seen or pair[0] is pair[1]:
                continue
            seen.add(pair)
            own, other = pair
            if own in self._bound and own.shape == other.shape:
                values[own] = other
            elif (own.operator, len(own.arguments)) == (other.operator, len(other.arguments)):
                pending += zip(own.arguments, other.arguments, strict=True)
            else:
                return None
        return values

    def _tidied(self, term: Term, parts: list[Term]) -> Term:
        """Without transposes that cancel, as in ((Aᵀ)⁺)ᵀ, a needless trace, or 2·3·0."""
        if term in self._stated:
            return rebuild(term, parts)
        if term.operator not in ("transpose", "trace"):
            return _with_numbers_combined(rebuild(term, parts))
        if term.operator == "trace":
            return self._without_a_trace(parts[0])
        inner = parts[0]
        if inner.operator in ("inverse", "pseudoinverse") and _is_transposed(inner.arguments[0]):
            return make(inner.operator, *inner.arguments[0].arguments)
        return inner.arguments[0] if _is_transposed(inner) else inner.T

    def _without_a_trace(self, matrix: Term) -> Term:
        """tr(A·u·vᵀ) as vᵀ·A·u. Where the statement has norms, tr(uᵀv) as ⟨u, v⟩ or ‖u‖²."""
        is_pair = matrix.operator == "multiply" and [x.sort for x in matrix.arguments] == ["m", "m"]
        is_inner = is_pair and self._has_norms and any(map(_is_transposed, matrix.arguments))
        factors = list(matrix.arguments) if is_inner else factors_of(matrix)
        if len(factors) < 2 or not all(each.shape for each in factors):
            return make("trace", matrix)
        ends = [place for place, each in enumerate(factors, start=1) if each.columns is ONE]
        if ends:
            factors = [*factors[ends[-1] :], *factors[: ends[-1]]]
        if self._has_norms and len(factors) == 2:
            for left, right in (factors, factors[::-1]):
                if _is_transposed(left):
                    left = left.arguments[0]
                    return make("norm", left) ** 2 if left is right else make("dot", left, right)
        return make("trace", product(factors))


def _with_numbers_combined(term: Term) -> Term:
    if term.sort != "s" or term.operator not in ("add", "multiply", "power"):
        return term
    if term.operator == "add":
        return total(part for part in term.arguments if part is not ZERO)
    if term.operator == "power":
        is_trivial = term.arguments[0] in (ZERO, ONE) and (whole_number(term.arguments[1]) or 0) > 0
        return term.arguments[0] if is_trivial else term
    factors = factors_of(term)
    numbers = [factor.data for factor in factors if factor.operator == "number"]
    if not all(numbers):
        return ZERO
    others = [factor for factor in factors if factor.operator != "number"]
    return product([number(prod(numbers)), *others]) if numbers[1:] else term


def _is_transposed(term: Term) -> bool:
    return term.operator == "transpose"
