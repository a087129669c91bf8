"""The gradient in a matrix of any size, as a formula, by one backward sweep.

The adjoint of a term is the gradient of the whole in that term. Binders must be named apart.
"""

from collections.abc import Callable, Collection, Iterable, Sequence

from ..symbolic.kernel.scopes import fresh
from ..symbolic.kernel.terms import (
    ONE,
    ZERO,
    Term,
    all_of,
    at_least,
    connected,
    fold,
    make,
    number,
    product,
    rebuild,
    replace,
    subterms,
    total,
    zero_like,
)
from .derivatives import chain_rule, push_forward
from .operators import Slopes, other_factors
from .scopes import closed_parts, tabulated, unit_column

# For a function g of a square matrix, the adjoint of its derivative at A is its derivative at Aᵀ.
_OF_A_SQUARE_MATRIX = ("power", "power_of", "whole_power", "matrix_root", "expm")
_OVER_A_RANGE = ("sum", "product")


def gradient(root: Term, variable: Term) -> Term:
    return _pull_back(root, ONE, [variable]).get(variable) or zero_like(variable)


def _pull_back(root: Term, adjoint: Term, leaves: Collection[Term]) -> dict[Term, Term]:
    """The adjoints of the leaves, from that of the root."""
    moves = dict.fromkeys(leaves, True)
    fold(root, lambda term, below: term.sort != "f" and any(below), moves)
    shares = {root: [adjoint]}
    for term in reversed(list(moves)[len(leaves) :]):
        if term in shares and moves[term]:
            for part, share in _shares(term, total(shares.pop(term)), moves, leaves):
                shares.setdefault(part, []).append(share)
    return {leaf: total(shares[leaf]) for leaf in leaves if leaf in shares}


def _shares(
    term: Term, adjoint: Term, moves: dict[Term, bool], leaves: Collection[Term]
) -> Iterable[tuple[Term, Term]]:
    if term.operator in (*_OVER_A_RANGE, "tabulate", "map") and moves[term.arguments[0]]:
        parts = [*closed_parts(term), *(term.arguments[2:] if term.operator == "map" else ())]
        return _through_body(term, adjoint, [x for x in dict.fromkeys(parts) if moves[x]])
    if term.operator != "if":
        places = (place for place, argument in enumerate(term.arguments) if moves[argument])
        return [(term.arguments[place], _share(term, place, adjoint)) for place in places]

    # Forwards through the scalars, so that a NaN in the branch that is not taken stays there.
    def children(each: Term) -> Sequence[Term]:
        is_plain = each.operator not in _OVER_A_RANGE and not any(x.shape for x in each.arguments)
        return each.arguments if is_plain and moves[each] and each not in leaves else ()

    reached: dict[Term, None] = {}
    fold(term, lambda *_: None, reached, children)
    ends: dict[Term, Term | None] = {each: None for each in reached if not children(each)}
    return [(end, adjoint * push_forward(term, ends | {end: ONE})) for end in ends if moves[end]]


def _through_body(binder: Term, adjoint: Term, parts: list[Term]) -> Iterable[tuple[Term, Term]]:
    body, *rest = binder.arguments
    if binder.operator in _OVER_A_RANGE:
        ranges = [rest]
        adjoint = adjoint * other_factors(binder) if binder.operator == "product" else adjoint
    else:
        row, column = rest[:2] if binder.operator == "tabulate" else (fresh(), fresh())
        if binder.operator == "map":
            body = replace(body, {rest[0]: make("element", rest[1], row, column)})
        adjoint = make("element", adjoint, row, column)
        ranges = [[column, ZERO, binder.columns - 1], [row, ZERO, binder.rows - 1]]
    for part, share in _pull_back(body, adjoint, parts).items():
        for limits in ranges:
            share = total(_summed(each, *limits) for each in _operands(share, "add"))
        yield part, share


def _operands(term: Term, operator: str) -> list[Term]:
    """Those of a matrix sum or product, one level down."""
    return list(connected(operator)(term) or [term]) if term.shape else [term]


def _summed(body: Term, index: Term, low: Term, high: Term) -> Term:
    """A sum with its constant matrix factors outside. A sum of unit vectors becomes a table."""
    factors = _operands(body, "multiply")
    scalars, matrices = ([x for x in factors if x.sort == sort] for sort in "sm")
    varying = [place for place, each in enumerate(matrices) if index in subterms(each)]
    if not varying:
        return product([make("sum", product(scalars), index, low, high), *matrices])
    start, stop = varying[0], varying[-1] + 1
    inside = make("sum", product([*scalars, *matrices[start:stop]]), index, low, high)
    vector = matrices[start]
    column = vector.arguments[0] if vector.operator == "transpose" else vector
    if stop == start + 1 and column.operator == "tabulate":
        entry, row, *rest = column.arguments
        if entry is make("delta", row, index):
            within = all_of([at_least(index, low), at_least(high, index)])
            table = make("tabulate", make("if", within, product(scalars), ZERO), index, *rest)
            inside = table if column is vector else table.T
    return product([*matrices[:start], inside, *matrices[stop:]])


def _share(term: Term, place: int, adjoint: Term) -> Term:
    """What one argument gets of a term's adjoint."""
    operator, arguments = term.operator, term.arguments
    argument = arguments[place]
    if operator in _LINEAR and (operator != "element" or place == 0):
        return _LINEAR[operator](term, place, adjoint)
    slopes: Slopes = [None] * len(arguments)
    if operator in _OF_A_SQUARE_MATRIX and argument.shape:
        return chain_rule(rebuild(term, [argument.T, *arguments[1:]]), [adjoint, *slopes[1:]])
    slopes[place] = direction = fresh(argument) if argument.shape else ONE
    slope = chain_rule(term, slopes)
    if not argument.shape:
        return adjoint * slope
    # Any other slope is made of linear operators, as far as the direction reaches.
    return _pull_back(slope, adjoint, [direction])[direction]


def _others(term: Term, place: int) -> list[Term]:
    return [*term.arguments[:place], *term.arguments[place + 1 :]]


def _of_product(term: Term, place: int, adjoint: Term) -> Term:
    others = _others(term, place)
    if not term.arguments[place].shape:
        return make("dot", adjoint, product(others)) if term.shape else product([adjoint, *others])
    left, right = (
        [factor.T for factor in reversed(side) if factor.shape]
        for side in (others[:place], others[place:])
    )
    return product([*(factor for factor in others if not factor.shape), *left, adjoint, *right])


def _of_entry(term: Term, place: int, adjoint: Term) -> Term:
    matrix, *indices = term.arguments
    row, column = indices or map(number, term.data)
    across = [] if matrix.columns is ONE else [unit_column(matrix.columns, column).T]
    return product([adjoint, unit_column(matrix.rows, row), *across])


def _gathered(adjoint: Term, like: Term, place: Callable[[Term, Term], Sequence[Term]]) -> Term:
    return tabulated(lambda i, j: make("element", adjoint, *place(i, j)), like.rows, like.columns)


def _of_blocks(term: Term, place: int, adjoint: Term) -> Term:
    before, is_above = term.arguments[:place], term.operator == "above"
    start = total(block.rows if is_above else block.columns for block in before)
    return _gathered(
        adjoint, term.arguments[place], lambda i, j: (i + start, j) if is_above else (i, j + start)
    )


def _of_kronecker(term: Term, place: int, adjoint: Term) -> Term:
    (other,), own, right = _others(term, place), term.arguments[place], term.arguments[1]

    def entry(*ours: Term) -> Term:
        def position(*theirs: Term) -> tuple[Term, Term]:
            (a, b), (c, d) = (theirs, ours) if place else (ours, theirs)
            return a * right.rows + c, b * right.columns + d

        return make("dot", _gathered(adjoint, other, position), other)

    return tabulated(entry, own.rows, own.columns)


# For operators that are linear in each argument: its share, from the term, its place, the adjoint.
_LINEAR: dict[str, Callable[[Term, int, Term], Term]] = {
    "add": lambda term, place, adjoint: adjoint,
    "multiply": _of_product,
    "transpose": lambda term, place, adjoint: adjoint.T,
    "trace": lambda term, place, adjoint: adjoint * make("identity", term.arguments[0].rows),
    "dot": lambda term, place, adjoint: adjoint * term.arguments[1 - place],
    "hadamard": lambda term, place, adjoint: make("hadamard", adjoint, *_others(term, place)),
    "diagonal": lambda term, place, adjoint: make("diagonal_matrix", adjoint),
    "diagonal_matrix": lambda term, place, adjoint: make("diagonal", adjoint),
    "matrix": lambda term, place, adjoint: make("entry", adjoint, data=divmod(place, term.data[1])),
    "vec": lambda term, place, adjoint: _gathered(
        adjoint, term.arguments[0], lambda i, j: (i + j * term.arguments[0].rows, ZERO)
    ),
    "kronecker": _of_kronecker,
    **dict.fromkeys(("entry", "element"), _of_entry),
    **dict.fromkeys(("above", "beside"), _of_blocks),
}
