"""Small proofs on variables, which the kernel then takes at terms of any size.

Each is a "for all" whose guard is the facts that it uses. So no large term is multiplied out.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from ...kernel.errors import Rejected
from ...kernel.index_form import IndexForm
from ...kernel.logic import negate
from ...kernel.meaning import meaning
from ...kernel.normal_form import Algebra
from ...kernel.scopes import delta, instantiate
from ...kernel.terms import (
    ONE,
    SCOPES,
    ZERO,
    Statement,
    Term,
    all_of,
    at_least,
    dimensions,
    fold,
    greater,
    make,
    product,
    rebuild,
    replace,
    total,
)
from ..attempt import knowing
from ..base.effort import Budget, Effort
from ..base.polynomials import flat_factors
from ..base.samples import Samples
from ..base.steps import Step, assume, combine, restate
from ..goals import within
from ..refute.plain import Refuter
from ..settings import Setting
from .matching import at_values, for_all_values

Prove = Callable[[Term, list[Step]], Step | None]
_MOST_EXPANSION = 2_000_000
_AT_A_GLANCE, _DRAWING, _IN_EARNEST = 1_500, 2_500, 60_000


def outermost(roots: Iterable[Term], is_wanted: Callable[[Term], bool]) -> list[Term]:
    """The wanted subterms that have no bound variable, and are not only inside other such."""
    found: dict[Term, None] = {}

    def children(term: Term) -> Sequence[Term]:
        if term.loose or term.sort == "f" or not is_wanted(term):
            return term.arguments
        found[term] = None
        return ()

    seen: dict[Term, None] = {}
    for root in roots:
        fold(root, lambda *_: None, seen, children)
    return list(found)


def stand_ins(terms: Iterable[Term], letter: str) -> dict[Term, Term]:
    return {
        term: make(
            "matrix_variable" if term.shape else "variable",
            *term.shape or (),
            data=f"{letter}{place}″",
        )
        for place, term in enumerate(terms, start=1)
    }


def is_entrywise(term: Term) -> bool:
    """Whether an entry of it needs only one entry of each argument."""
    if term.operator == "multiply":
        matrices = [each for each in term.arguments if each.shape]
        return all(each.rows is ONE for each in matrices[1:])
    if term.shape:
        return term.operator in ("add", "transpose", "table", "zero", "identity", "matrix_variable")
    is_plain = term.operator not in SCOPES and not any(each.shape for each in term.arguments)
    return is_plain or term.operator == "element"


def by_entries(root: Term) -> Term:
    """The same scalar or formula, with the entries of entrywise matrices written out."""

    def written_out(matrix: Term, i: Term, j: Term) -> Term:
        operator, parts = matrix.operator, matrix.arguments
        if operator == "table":
            return instantiate(parts[0], i, j)
        if operator == "add":
            return total(make("element", each, i, j) for each in parts)
        if operator == "transpose":
            return make("element", parts[0], j, i)
        if operator == "multiply":
            places = ((ZERO if x.shape and x.rows is ONE else i, x) for x in parts)
            return product(
                make("element", x, row, ZERO if x.columns is ONE else j) if x.shape else x
                for row, x in places
            )
        return ZERO if operator == "zero" else delta(i, j)

    def opens(term: Term) -> bool:
        matrix = term.arguments[0] if term.operator == "element" else None
        return matrix is not None and is_entrywise(matrix) and matrix.operator != "matrix_variable"

    def children(term: Term) -> Sequence[Term]:
        if opens(term):
            return [written_out(*term.arguments)]
        return () if term.shape or term.operator in SCOPES else term.arguments

    def visit(term: Term, parts: list[Term]) -> Term:
        return parts[0] if opens(term) else rebuild(term, parts) if parts else term

    return fold(root, visit, children=children)


def by_algebra(equation: Term, facts: list[Step]) -> Step | None:
    """By multiplying out, as matrices or by their entries."""
    difference = equation.arguments[0] - equation.arguments[1]
    algebra = Algebra((), _MOST_EXPANSION)
    try:
        if not algebra.expand(difference):
            return combine(equation)
        is_zero = IndexForm(algebra, dimensions(equation)).is_zero(difference)
    except Rejected:
        return None
    return Step(equation, "by_indices", (equation,)) if is_zero else None


class Pieces:
    """Remembers each small statement that was tried, and its proof."""

    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._tried: dict[tuple[object, ...], Step | None] = {}

    def on_variables(
        self, goal: Term, facts: Sequence[Step], names: dict[Term, Term], prove: Prove, method: str
    ) -> Step | None:
        """The goal, from a proof in which a variable stands for each of some terms."""
        values = {name: term for term, name in names.items()} or {make("variable", data="″"): ZERO}
        body = replace(goal, names)
        formulas = list(dict.fromkeys(replace(each.formula, names) for each in facts))
        guard = replace(all_of(each.formula for each in facts), names)
        if (key := (method, body, guard, *values)) not in self._tried:
            step = prove(body, [restate(each, assume(guard)) for each in formulas])
            self._tried[key] = (
                for_all_values([*values], guard, restate(body, step)) if step else None
            )
        general = self._tried[key]
        return at_values(general, [*values.values()], facts) if general else None

    def at_an_entry(
        self, goal: Term, facts: Sequence[Step], ranges: Sequence[Step], chosen: Callable[..., bool]
    ) -> Step | None:
        """A scalar formula about entries, as one about numbers. `ranges` place the indices."""
        limits = [
            term
            for _, above, below in (each.formula.arguments for each in ranges)
            for term in (*above.arguments, below.arguments[0])
        ]

        def rewritten(step: Step, formula: Term) -> Step:
            if step.formula is formula:
                return step
            return Step(formula, "by_indices", (formula, *limits), (step, *ranges))

        plain = by_entries(goal)
        known = [rewritten(each, by_entries(each.formula)) for each in facts]
        known = [each for each in known if chosen(each.formula, plain)]
        roots = [plain, *(each.formula for each in known)]
        names = stand_ins(outermost(roots, lambda x: x.operator == "element"), "x")
        step = self.on_variables(plain, known, names, self.by_search, "search")
        return rewritten(step, goal) if step else None

    def by_search(self, goal: Term, facts: list[Step]) -> Step | None:
        """By the general prover, less Z3, which leaves no certificate."""
        statement, budget = Statement(goal, tuple(each.formula for each in facts)), Budget()

        def search(units: float, effort: Effort, samples: Samples) -> Step | None:
            context = partial(knowing, statement, facts, samples, budget, Setting())
            budget.units = units
            with budget.share(1):
                return within(context(), goal, effort)
            return None

        try:
            if step := search(_AT_A_GLANCE, Effort.ALGEBRA, Samples()):
                return step
            samples, budget.units = Samples(), _DRAWING
            with budget.share(1):
                refuter = Refuter(statement, budget)
                fails = all_of([meaning(goal).defined, negate(goal)])
                if refuter.instance(fails, Effort.ALGEBRA) is not None:
                    return None
                samples = refuter.samples()
            found = (self._first(options, facts, samples) for options in _lemmas(goal))
            if lemmas := [each for each in found if each]:
                facts = [*facts, *lemmas]
                if step := search(_AT_A_GLANCE * 2, Effort.ALGEBRA, samples):
                    return step
            return search(_IN_EARNEST * self._patience, Effort.SQUARES, samples)
        except (Rejected, RecursionError):
            return None

    def _first(self, options: list[Term], facts: list[Step], samples: Samples) -> Step | None:
        if any(each.formula in options for each in facts):
            return None
        tried = (self.by_search(each, facts) for each in options if not samples.refute(each))
        return next(filter(None, tried), None)


def _lemmas(goal: Term) -> Iterator[list[Term]]:
    """What a bound on a long product follows from, each with its alternatives."""
    if goal.operator not in ("greater", "greater_equal", "unequal") or goal.arguments[0].shape:
        return
    left, right = goal.arguments
    if right is ZERO and left.operator in ("multiply", "power"):
        for factor in outermost([left], lambda x: x.operator not in ("multiply", "power")):
            if factor.operator == "add" and not factor.shape:
                yield [greater(factor, 0), greater(ZERO, factor), at_least(factor, 0)]
    if right is ZERO and left.operator == "add" and left.arguments[:-1] == (ONE,):
        left, right = left.arguments
    factors = [each for each in flat_factors(right) if each is not -ONE]
    if left is ONE and len(factors) > 2:
        yield [greater(ONE, product(factors[:-1])), at_least(ONE, product(factors[:-1]))]
