"""The exact value of a closed term that the kernel can only enclose, such as 6·exp(2·log 2).

A value is a sum of products of powers of atoms. An atom is a prime, an exponential, or a term that
no law here opens. Each law is an identity, and the result must also lie in the kernel's enclosure.
"""

from collections.abc import Iterable, Sequence
from functools import reduce

from flint import arb, fmpq, fmpq_mat, fmpz

from ..kernel.errors import Rejected
from ..kernel.evaluation import Value, evaluate
from ..kernel.scopes import instantiate
from ..kernel.terms import ONE, PI, SCOPES, Term, fold, make, number, product, total

Monomial = frozenset[tuple[Term, fmpq]]  # Each atom with its exponent.
Sum = dict[Monomial, fmpq]
Grid = list[list[Sum]]  # A scalar is a grid with one entry.

_UNIT: Monomial = frozenset()
_MOST_TERMS, _MOST_BITS, _HIGHEST_POWER, _MOST_WORK = 40, 64, 200, 20_000
_MOST_COEFFICIENT_BITS = 4096  # Each squaring doubles them, and no limit of time covers printing.
# sin² at the angles from 0 to π/2 where it is rational, by the angle in twelfths of π.
_SQUARED_SINES = {0: fmpq(0), 2: fmpq(1, 4), 3: fmpq(1, 2), 4: fmpq(3, 4), 6: fmpq(1)}


class _NoForm(Exception):
    """The value has no short exact form that these laws find."""


def exact_value(term: Term, values: dict[Term, Value]) -> Term | None:
    """`values` has what `evaluate` gave the term and its parts."""
    try:
        grid = _Simplifier(values).grid(term)
    except (_NoForm, Rejected, RecursionError):
        return None
    entries = [_term(entry) for row in grid for entry in row]
    balls = values[term].entries() if term.shape else [values[term]]
    for entry, ball in zip(entries, balls, strict=True):
        if (own := evaluate(entry, {})) is None or not arb(own).overlaps(ball):
            return None
    return make("matrix", *entries, data=(len(grid), len(grid[0]))) if term.shape else entries[0]


class _Simplifier:
    def __init__(self, values: dict[Term, Value]) -> None:
        self._values, self._work = dict(values), _MOST_WORK
        self._grids: dict[Term, Grid] = {}

    def grid(self, root: Term) -> Grid:
        return fold(root, self._visit, self._grids, self._children)

    def _value(self, term: Term) -> Value:
        return evaluate(term, self._values)

    def _whole(self, term: Term) -> int:
        value = self._value(term)
        if not isinstance(value, fmpq) or value.q != 1 or abs(value) > _HIGHEST_POWER:
            raise _NoForm
        return int(value.p)

    def _children(self, term: Term) -> Sequence[Term]:
        self._work -= 1
        if self._work < 0 or self._value(term) is None:
            raise _NoForm
        arguments = term.arguments
        if isinstance(self._value(term), fmpq | fmpq_mat):
            return ()
        if term.operator == "if":
            if (truth := self._value(arguments[0])) is None:
                raise _NoForm
            return [arguments[1 if truth else 2]]
        if term.operator not in SCOPES:
            return arguments
        first, second = map(self._whole, arguments[1:])
        if term.operator == "table":
            places = [(i, j) for i in range(first) for j in range(second)]
            return [instantiate(arguments[0], *map(number, place)) for place in places]
        return [instantiate(arguments[0], number(i)) for i in range(first, second + 1)]

    def _visit(self, term: Term, parts: list[Grid]) -> Grid:
        value = self._value(term)
        if isinstance(value, fmpq | fmpq_mat):
            rows = value.tolist() if term.shape else [[value]]
            return [[_constant(entry) for entry in row] for row in rows]
        match term.operator:
            case "if":
                return parts[0]
            case "add" | "series":
                rows = zip(*parts, strict=True)
                return [[_sum(entries) for entries in zip(*row, strict=True)] for row in rows]
            case "multiply" | "range_product":
                return reduce(_matrix_product, parts)
            case "transpose":
                return _transposed(parts[0])
            case "trace":
                return [[_sum(row[place] for place, row in enumerate(parts[0]))]]
            case "matrix" | "table":
                entries, width = [part[0][0] for part in parts], value.ncols()
                return [entries[start : start + width] for start in range(0, len(entries), width)]
            case "entry" | "element":
                row, column = term.data or map(self._whole, term.arguments[1:])
                return [[parts[0][row][column]]]
        if term.shape or any(each.shape for each in term.arguments):
            raise _NoForm
        return [[_function(term.operator, *(part[0][0] for part in parts))]]


def _constant(value: fmpq) -> Sum:
    return {_UNIT: value} if value else {}


def _rational(value: Sum) -> fmpq | None:
    return value.get(_UNIT, fmpq(0)) if set(value) <= {_UNIT} else None


def _atom(term: Term, exponent: fmpq | int = 1) -> Sum:
    return _monomial([(term, fmpq(exponent))], fmpq(1))


def _monomial(powers: Iterable[tuple[Term, fmpq]], coefficient: fmpq) -> Sum:
    """A prime keeps only the fractional part of its exponent."""
    exponents: dict[Term, fmpq] = {}
    for atom, exponent in powers:
        exponents[atom] = exponents.get(atom, 0) + exponent
    for prime in (atom for atom in exponents if atom.operator == "number"):
        whole = exponents[prime].floor()
        if abs(whole) > _HIGHEST_POWER:
            raise _NoForm
        coefficient, exponents[prime] = (
            coefficient * prime.data ** int(whole),
            exponents[prime] - whole,
        )
    return {frozenset(pair for pair in exponents.items() if pair[1]): coefficient}


def _sum(values: Iterable[Sum]) -> Sum:
    result: Sum = {}
    for value in values:
        for monomial, coefficient in value.items():
            result[monomial] = result.get(monomial, 0) + coefficient
    is_huge = any(each.height_bits() > _MOST_COEFFICIENT_BITS for each in result.values())
    if is_huge or len(result) > _MOST_TERMS:
        raise _NoForm
    return {monomial: coefficient for monomial, coefficient in result.items() if coefficient}


def _times(left: Sum, right: Sum) -> Sum:
    return _sum(_monomial([*x, *y], a * b) for x, a in left.items() for y, b in right.items())


def _product(values: Iterable[Sum]) -> Sum:
    return reduce(_times, values, _constant(fmpq(1)))


def _transposed(grid: Grid) -> Grid:
    return [list(column) for column in zip(*grid, strict=True)]


def _matrix_product(left: Grid, right: Grid) -> Grid:
    for scalar, other in ((left, right), (right, left)):
        if len(scalar) == len(scalar[0]) == 1:
            return [[_times(scalar[0][0], entry) for entry in row] for row in other]
    return [[_sum(map(_times, row, column)) for column in _transposed(right)] for row in left]


def _primes(value: fmpq) -> list[tuple[Term, fmpq]]:
    """A positive rational as powers of primes."""
    if value.height_bits() > _MOST_BITS:
        raise _NoForm
    sides = (value.p, 1), (value.q, -1)
    return [(number(p), fmpq(sign * k)) for side, sign in sides for p, k in fmpz(side).factor()]


def _positive_powers(value: Sum) -> list[tuple[Term, fmpq]] | None:
    """The value as a product of powers of primes and exponentials, if it is one."""
    if len(value) != 1:
        return None
    [(monomial, coefficient)] = value.items()
    is_positive = coefficient > 0 and all(x.operator in ("number", "exp") for x, _ in monomial)
    return [*_primes(coefficient), *monomial] if is_positive else None


def _function(operator: str, *arguments: Sum) -> Sum:
    if operator == "exp":
        return _product(_exponential(*each) for each in arguments[0].items())
    if operator == "power" and (exponent := _rational(arguments[1])) is not None:
        return _power(arguments[0], exponent)
    if operator == "log" and (powers := _positive_powers(arguments[0])) is not None:
        return _sum(_times(_constant(times), _logarithm(atom)) for atom, times in powers)
    if operator in ("sin", "cos") and set(arguments[0]) <= set(_atom(PI)):
        twelfths = 12 * sum(arguments[0].values(), fmpq(0)) + 6 * (operator == "cos")
        angle = int(twelfths.p) % 24
        square = _SQUARED_SINES.get(min(angle % 12, -angle % 12))
        if twelfths.q == 1 and square is not None:
            sign = _constant(fmpq(1 if angle < 12 else -1))
            return _times(sign, _power(_constant(square), fmpq(1, 2)))
    term = make(operator, *map(_term, arguments))
    return _constant(value) if isinstance(value := evaluate(term, {}), fmpq) else _atom(term)


def _exponential(monomial: Monomial, times: fmpq) -> Sum:
    term = _term({monomial: fmpq(1)})
    if term.operator == "log":
        return _power(_Simplifier({}).grid(term.arguments[0])[0][0], times)
    return _atom(make("exp", term), times)


def _logarithm(atom: Term) -> Sum:
    if atom.operator == "exp":
        return _Simplifier({}).grid(atom.arguments[0])[0][0]
    return _atom(make("log", atom))


def _power(base: Sum, exponent: fmpq) -> Sum:
    if not base and exponent > 0:
        return {}
    if exponent.q == 1 and 0 <= exponent <= _HIGHEST_POWER:
        return _product([base] * int(exponent.p))
    if (powers := _positive_powers(base)) is not None:
        return _monomial([(atom, times * exponent) for atom, times in powers], fmpq(1))
    return _atom(_term(base) ** number(exponent))


def _term(value: Sum) -> Term:
    """In an order that depends on the numbers alone, so that equal values are one term."""

    def size(term: Term) -> float:
        return float(ball) if (ball := evaluate(term, {})) is not None else 0.0

    def factor(atom: Term, exponent: fmpq) -> Term:
        if atom.operator == "exp" and exponent != 1:
            scale, inner = number(exponent), atom.arguments[0]
            return make("exp", scale if inner is ONE else scale * inner)
        return atom if exponent == 1 else atom ** number(exponent)

    def summand(monomial: Monomial, coefficient: fmpq) -> Term:
        # Square roots of primes read better as one: √6.
        roots = {(x, n) for x, n in monomial if x.operator == "number" and 2 * n == 1}
        radicand = number(reduce(lambda x, y: x * y, (x.data for x, _ in roots), fmpq(1)))
        factors = sorted((factor(*pair) for pair in monomial - roots), key=size)
        factors[:0] = [factor(radicand, fmpq(1, 2))] if roots else []
        return product([number(coefficient), *factors] if coefficient != 1 else factors)

    return total(sorted((summand(*pair) for pair in value.items()), key=size, reverse=True))
