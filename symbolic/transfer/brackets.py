"""Searches among Lie brackets. They run in a worker, and the prover checks all that they find."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, combinations_with_replacement, islice, product
from math import comb, prod
from typing import Any

import sympy
from sympy.polys.groebnertools import groebner
from sympy.polys.matrices import DomainMatrix

from ..learning import real_calculus

Word = tuple[int, ...]  # (i, j, k) is [Xi, [Xj, Xk]].

_DEEPEST = 24
_MOST_BRACKETS = 60
_MOST_MINORS = 300
_MOST_UNKNOWNS = 500
_HIGHEST_DEGREE = 4


def _bracket(first: Any, second: Any, coordinates: Sequence[Any]) -> Any:
    slopes = [real_calculus.jacobian(list(field), coordinates) for field in (first, second)]
    return (slopes[1] * first - slopes[0] * second).expand()


def _field(word: Word, fields: Sequence[Any], coordinates: Sequence[Any]) -> Any:
    result = fields[word[-1]]
    for index in reversed(word[:-1]):
        result = _bracket(fields[index], result, coordinates)
    return result


def obstruction(
    fields: Sequence[Any], coordinates: Sequence[Any], point: Mapping[Any, Any]
) -> Iterator[tuple[Word, list[Any]]]:
    """A bracket that leaves the span at `point`, and a normal to the span that shows it."""
    normals = sympy.Matrix.hstack(*fields).subs(point).doit().T.nullspace()
    queue: list[tuple[Word, Any]] = [((index,), field) for index, field in enumerate(fields)]
    seen = set(fields)
    for word, inner in islice(queue, _MOST_BRACKETS if normals else 0):
        for index, outer in enumerate(fields if word[1:] else fields[: word[0]]):
            field = _bracket(outer, inner, coordinates)
            value = field.subs(point).doit()
            for normal in normals:
                if normal.dot(value).is_zero is False:
                    yield (index, *word), list(normal)
                    return
            if any(field) and len(word) < _DEEPEST and not {field, -field} & seen:
                seen.add(field)
                queue.append(((index, *word), field))


def relations(
    fields: Sequence[Any], coordinates: Sequence[Any], family: Sequence[Word], target: Word
) -> Iterator[list[Any]]:
    """Rows (d, n₁, n₂, ...) with d·target = Σ nₖ·familyₖ. A constant d ends the search."""
    vectors = [_field(word, fields, coordinates) for word in (target, *family)]
    size = len(coordinates)
    entries = [sympy.expand_trig(entry) for vector in vectors for entry in vector]
    fractions, entries = sympy.sfield([*entries, *coordinates], domain=sympy.QQ)
    ring = fractions.ring
    scales, columns = [], []
    for start in range(0, size * len(vectors), size):
        vector, scale = entries[start : start + size], ring.one
        for entry in vector:
            scale = scale.lcm(entry.denom)
        scales.append(scale)
        columns.append([entry.numer * scale.exquo(entry.denom) for entry in vector])
    laws = _laws(ring)
    found: dict[Any, list[Any]] = {}
    for row in _dependencies(columns, ring, laws):
        row = [entry * scale for entry, scale in zip(row, scales, strict=True)]
        common = row[0]
        for entry in row:
            common = common.gcd(entry)
        row = [entry.exquo(common).quo_ground(row[0].exquo(common).LC) for entry in row]
        written = [row[0].as_expr(), *(-entry.as_expr() for entry in row[1:])]
        if row[0].is_ground:
            yield written
            return
        found.setdefault(row[0], written)
    kept: list[Any] = []
    for multiplier in sorted(found, key=lambda each: sum(each.degrees())):
        if not kept or multiplier.rem(kept):  # Otherwise it vanishes wherever the others all do.
            kept.append(multiplier)
            yield found[multiplier]


def _laws(ring: Any) -> list[Any]:
    """Polynomials in the ring's generators that are 0: sin² + cos² − 1 and the like."""
    candidates = []
    for symbol in ring.symbols:
        if isinstance(symbol, sympy.sin):
            other = sympy.cos(*symbol.args)
            candidates.append((symbol, 2, 1 - other**2))
        elif isinstance(symbol, sympy.sinh):
            candidates.append((symbol, 2, sympy.cosh(*symbol.args) ** 2 - 1))
        elif symbol.is_Pow and symbol.exp.is_Rational and symbol.exp.p == 1:
            candidates.append((symbol, symbol.exp.q, symbol.base))
    laws = []
    for symbol, power, value in candidates:
        try:
            laws.append(ring.gens[ring.symbols.index(symbol)] ** power - ring.from_expr(value))
        except ValueError:  # The other side does not occur in the fields.
            continue
    return list(groebner([law for law in laws if law], ring))


def _reduced(polynomial: Any, laws: list[Any]) -> Any:
    return polynomial.rem(laws) if laws else polynomial


def _dependencies(columns: list[list[Any]], ring: Any, laws: list[Any]) -> Iterator[list[Any]]:
    """Dependencies among the columns that involve the first, from the cheapest search on."""
    yield from _by_degree(columns, ring, laws, range(2))
    if generic := list(_by_minors(columns, ring, laws)):
        yield from generic
        yield from _by_degree(columns, ring, laws, range(2, _HIGHEST_DEGREE + 1))


def _by_degree(
    columns: list[list[Any]], ring: Any, laws: list[Any], degrees: range
) -> Iterator[list[Any]]:
    """Dependencies whose coefficients are polynomials of each of these degrees."""
    for degree in degrees:
        if degree and comb(ring.ngens + degree, degree) * len(columns) > _MOST_UNKNOWNS:
            return
        choices = combinations_with_replacement((ring.one, *ring.gens), degree)
        monomials = [prod(choice, start=ring.one) for choice in choices]
        # The first column comes last, so that the echelon form gives its simplest multipliers.
        unknowns = list(product([*range(1, len(columns)), 0], monomials))
        equations: dict[Any, dict[int, Any]] = {}
        for position, (column, monomial) in enumerate(unknowns):
            for row, entry in enumerate(columns[column]):
                for powers, value in _reduced(entry * monomial, laws).items():
                    equations.setdefault((row, powers), {})[position] = value
        shape = len(equations), len(unknowns)
        system = DomainMatrix(dict(enumerate(equations.values())), shape, ring.domain)
        for solution in system.nullspace().to_dod().values():
            coefficients = [ring.zero] * len(columns)
            for position, value in solution.items():
                column, monomial = unknowns[position]
                coefficients[column] += monomial * value
            if _reduced(coefficients[0], laws):
                yield coefficients


def _by_minors(columns: list[list[Any]], ring: Any, laws: list[Any]) -> Iterator[list[Any]]:
    """Dependencies by Cramer's rule, from each largest minor of the other columns that is not 0."""

    def minor(rows: Sequence[int], chosen: Sequence[int]) -> Any:
        entries = [[columns[column][row] for column in chosen] for row in rows]
        return _reduced(DomainMatrix(entries, (len(rows),) * 2, ring.to_domain()).det(), laws)

    all_rows, others = range(len(columns[0])), range(1, len(columns))
    for rank in range(min(len(all_rows), len(others)), 0, -1):
        choices = product(combinations(all_rows, rank), combinations(others, rank))
        blocks = [block for block in islice(choices, _MOST_MINORS) if minor(*block)]
        for rows, chosen in blocks:
            coefficients = [minor(rows, chosen), *(ring.zero for _ in others)]
            for column in chosen:
                coefficients[column] = -minor(rows, [0 if k == column else k for k in chosen])
            for entries in zip(*columns, strict=True):
                terms = (a * b for a, b in zip(coefficients, entries, strict=True))
                if _reduced(sum(terms, ring.zero), laws):
                    return
            yield coefficients
        if blocks:
            return
