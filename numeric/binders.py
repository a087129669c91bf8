"""Terms without derivatives and substitutions, and with their ranges written out.

One walk goes down with the values of the bound variables, so nothing is captured. Each step is a
generator, which yields the parts that it needs and is sent their results, so nothing recurses.
"""

import math
from collections.abc import Generator, Iterator, Mapping, Sequence
from functools import reduce
from itertools import islice
from itertools import product as pairs_of
from typing import Any, NamedTuple

import numpy as np

from ..symbolic.kernel.scopes import fresh
from ..symbolic.kernel.terms import (
    BINDERS,
    BOUND,
    CLASSES,
    MEANS,
    NAMING,
    ONE,
    OVER_A_RANGE,
    SCOPES,
    TRUE,
    VARIABLES,
    ZERO,
    Term,
    all_of,
    entries_moved,
    equal,
    fold,
    inputs_of,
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
from .arrays import to_float
from .derivatives import differentiate
from .gradients import gradient
from .operators import ROWS, Unsupported
from .scopes import tabulated, unit_column

_DERIVATIVES = ("derivative", "gradient", "jacobian", "hessian")
_NAMED = {*BINDERS, *NAMING, "hessian"}
_CHANGED = {*_NAMED, *SCOPES, *BOUND, "mapping", "norm", "power_of"}
# The binders over a range, each with its form that names the index.
RANGES = dict(zip(OVER_A_RANGE, ("sum", "product", "for_range"), strict=True))
RANGES |= {name: name for name in RANGES.values()}
_UNDEFINED = make("undefined")


class TooLong(Unsupported):
    """At these sizes, a term would be too long if it were written out."""


class _Scope(NamedTuple):
    named: Mapping[Term, Term]
    nameless: tuple[Term, ...] = ()  # The innermost first.

    def entering(self, binder: Term, *values: Term) -> "_Scope":
        if binder.operator in SCOPES:
            return _Scope(self.named, (*reversed(values), *self.nameless))
        names = named_by(binder.operator, binder.arguments)
        return _Scope({**self.named, **dict(zip(names, values, strict=True))}, self.nameless)


_Steps = Generator[tuple[Term, _Scope], Term, Any]


def work_out(
    root: Term,
    values: Mapping[Term, Term] | None = None,
    *,
    keep_domains: bool = False,
    keep_ranges: bool = False,
    most_work: int = 1_000_000,
) -> Term:
    """The term at these `values` of its variables, with no binder and no `mapping`.

    Sizes and limits must come out as numbers. Each entry of a mapping becomes a function of the
    entries of its inputs. An unbounded "for all" becomes its instance at a new variable.

    With `keep_ranges` they may be symbols: the binders over a range or a matrix stay, named
    apart. With `keep_domains`, a derivative is undefined wherever the thing differentiated is.
    """
    return _Writer(keep_domains, keep_ranges, most_work).write(root, values or {})


def entry_name(mapping: Term, row: int, column: int) -> str:
    return f"{mapping.data[0]}[{row}, {column}]"


def places(rows: Term, columns: Term) -> list[tuple[int, int]]:
    """Those of a matrix, row by row."""
    return list(pairs_of(range(_integer(rows) or 0), range(_integer(columns) or 0)))


def _integer(root: Term) -> int | None:
    """The value of a limit, a size or an index, or None if it is not whole."""
    if root.operator == "number" and abs(root.data) < 2**53:
        return whole_number(root)

    def visit(term: Term, parts: list[Any]) -> Any:
        if term.operator == "number":
            return to_float(term.data)
        if term.operator in ("add", "multiply"):
            return reduce(np.add if term.operator == "add" else np.multiply, parts)
        if term.operator not in ROWS or not (floats := ROWS[term.operator].floats):
            raise Unsupported("a size or a limit does not come out as a number")
        return floats(*parts)

    value = float(fold(root, visit))
    return int(value) if value.is_integer() else None


def _matrix(entries: Sequence[Term], rows: Term, columns: Term) -> Term:
    return make("matrix", *entries, data=(_integer(rows), _integer(columns)))


def lengths(term: Term) -> tuple[int, ...]:
    """Its shape, which must be literal. A scalar has none."""
    return tuple(int(size.data) for size in term.shape or ())


def entries_of(*terms: Term) -> list[Term]:
    """Row by row. A scalar is its own entry."""
    return [
        make("entry", term, data=at) if term.shape else term
        for term in terms
        for at in places(*term.shape or (ONE, ONE))
    ]


def shaped_like(term: Term, entries: Iterator[Term]) -> Term:
    """The scalar or the matrix that takes its entries from these, in turn."""
    own = list(islice(entries, math.prod(lengths(term))))
    return make("matrix", *own, data=lengths(term)) if term.shape else own[0]


def _rebuilt(term: Term, parts: list[Term]) -> Term:
    """Arithmetic on the numbers that were put in is done, so that sizes and indices are literal."""
    operator = term.operator
    if operator == "power" and parts[0].operator == "norm" and whole_number(term.arguments[1]):
        half = parts[1].data / 2
        if half.q == 1:  # This has no corner at 0.
            square = make("dot", *parts[0].arguments * 2)
            return square if half == 1 else square ** number(half)
    if operator == "power_of" and term.arguments[1].operator != "number":
        return make("whole_power", *parts)
    if tuple(parts) != term.arguments and all(part.operator == "number" for part in parts):
        numbers = [part.data for part in parts]
        if operator in ("add", "multiply"):
            return number(sum(numbers) if operator == "add" else math.prod(numbers))
        if operator == "power" and numbers[0] and 0 < abs(whole_number(parts[1]) or 0) < 9:
            return number(numbers[0] ** int(numbers[1]))
    return rebuild(term, parts)


class _Writer:
    def __init__(self, keep_domains: bool, keep_ranges: bool, most_work: int) -> None:
        self._keep_domains, self._keep_ranges, self._work = keep_domains, keep_ranges, most_work

    def write(self, root: Term, values: Mapping[Term, Term]) -> Term:
        binders = (term for term in subterms(root) if term.operator in _NAMED)
        names = {*values, *(name for x in binders for name in named_by(x.operator, x.arguments))}

        def visit(term: Term, below: list[frozenset[Term | None]]) -> frozenset[Term | None]:
            """The names in the term, and None if it changes in any scope."""
            own = [term] if term in names else [None] if term.operator in _CHANGED else []
            return frozenset(own).union(*below)

        mentions: dict[Term, frozenset[Term | None]] = {}
        fold(root, visit, mentions)
        done: dict[object, Term] = {}
        stack: list[tuple[object, _Steps]] = [(None, self._all([root], _Scope(values)))]
        result: Any = None
        while stack:
            try:
                term, scope = stack[-1][1].send(result)
            except StopIteration as finished:
                result = done[stack.pop()[0]] = finished.value
                continue
            if term not in mentions:  # A size that only a shape has.
                fold(term, visit, mentions)
            named = {name: scope.named[name] for name in scope.named if name in mentions[term]}
            scope = _Scope(named, scope.nameless[: term.loose])
            key = term, frozenset(named.items()), scope.nameless
            result = done.get(key) if named or None in mentions[term] else term
            if result is None:
                stack.append((key, self._steps(term, scope)))
        written: Term = result[0]
        return written

    def _all(self, terms: Sequence[Term], scope: _Scope) -> _Steps:
        results = []
        for term in terms:
            results.append((yield term, scope))
        return results

    def _spend(self, copies: int, body: Term) -> None:
        self._work -= copies * len(subterms(body))
        if self._work < 0:
            raise TooLong("the sums and the derivatives are too long to write out")

    def _where_defined(self, value: Term, needed: Sequence[Term]) -> Term:
        for part in needed if self._keep_domains else ():
            if part.operator in VARIABLES:
                continue
            defined = make("defined", make("dot", part, part) if part.shape else part)
            choice = make("if", defined, ONE if value.shape else value, _UNDEFINED)
            value = choice * value if value.shape else choice
        return value

    def _steps(self, term: Term, scope: _Scope) -> _Steps:
        operator, arguments = term.operator, term.arguments
        if term in scope.named:
            return scope.named[term]
        if operator in BOUND:
            value, shape = scope.nameless[term.data], (yield from self._all(arguments, scope))
            return make("matrix_variable", *shape, data=value.data) if shape else value
        if operator == "substitute":
            point = yield from self._all(arguments[2::2], scope)
            return self._where_defined((yield arguments[0], scope.entering(term, *point)), point)
        if operator in _DERIVATIVES:
            return (yield from self._derivative(term, scope))
        if operator in MEANS:
            over = ", ".join(each.data for each in arguments[1:])
            raise Unsupported(
                f"cv.{operator} has no value, since it is over any measure of {over}. For given "
                "points and weights, write it with cv.sum"
            )
        if operator in CLASSES:
            raise Unsupported(f"cv.{operator} is about all points, so it has no value")
        if operator in RANGES:
            return (yield from self._range(term, scope))
        if operator in ("map", "tabulate", "table"):
            return (yield from self._table(term, scope))
        if operator in ("forall", "always"):
            return (yield from self._instance(term, scope))
        parts = yield from self._all(arguments, scope)
        written = _rebuilt(term, parts)
        return self._mapping(written) if operator == "mapping" else written

    def _range(self, term: Term, scope: _Scope) -> _Steps:
        body, is_formula, kind = term.arguments[0], term.sort == "f", RANGES[term.operator]
        limits = yield from self._all(term.arguments[-2:], scope)
        if self._keep_ranges:
            written = yield body, scope.entering(term, index := fresh())
            return make(kind, written, index, *limits)
        low, high = map(_integer, limits)
        shape = yield from self._all(term.shape or (), _Scope(scope.named))
        zero = make("zero", *shape) if shape else ZERO
        if low is None or high is None:
            return equal(_UNDEFINED, 0) if is_formula else _UNDEFINED * zero
        self._spend(max(high - low + 1, 0), body)
        parts = []
        for count in range(low, high + 1):
            parts.append((yield body, scope.entering(term, number(count))))
        if kind == "product":
            return product(parts)
        return all_of(parts) if is_formula else total(parts, zero)

    def _table(self, term: Term, scope: _Scope) -> _Steps:
        body, is_map = term.arguments[0], term.operator == "map"
        outer = yield from self._all(term.arguments[-1 if is_map else -2 :], scope)
        if self._keep_ranges:
            names = [fresh() for _ in outer]
            written = yield body, scope.entering(term, *names)
            return make("map" if is_map else "tabulate", written, *names, *outer)
        shape = outer[0].shape if is_map else outer
        self._spend(math.prod(_integer(size) or 0 for size in shape), body)
        entries = []
        for at in places(*shape):
            values = [make("entry", *outer, data=at)] if is_map else map(number, at)
            entries.append((yield body, scope.entering(term, *values)))
        return self._where_defined(_matrix(entries, *shape), outer if is_map else ())

    def _instance(self, term: Term, scope: _Scope) -> _Steps:
        if self._keep_ranges:
            raise Unsupported("a 'for all' has a value only over a range of integers")
        name = term.arguments[1] if term.operator == "forall" else make("variable", data="any")
        shape = yield from self._all(name.shape or (), scope)
        value = make(name.operator, *shape, data=name.data + fresh().data)
        parts = term.arguments[-1], term.arguments[0]
        guard, body = yield from self._all(parts, scope.entering(term, value))
        return body if guard is TRUE else make("implies", guard, body)

    def _derivative(self, term: Term, scope: _Scope) -> _Steps:
        inner, name = term.arguments
        point = variable = yield name, scope
        if name in scope.named or point in subterms(*scope.named.values(), *scope.nameless):
            variable = fresh(point)
        body = value = yield inner, scope if variable is point else scope.entering(term, variable)
        if term.operator == "derivative":
            value = self._finished(differentiate(value, variable))
        if term.operator in ("gradient", "hessian"):
            value = self._finished(self._gradient(value, variable))
        if term.operator in ("jacobian", "hessian"):
            value = self._finished(self._jacobian(value, variable))
        value = self._where_defined(value, [body])
        return value if variable is point else replace(value, {variable: point})

    def _finished(self, slope: Term) -> Term:
        """A rule for a derivative may bring in a binder, or put one inside a copy of itself."""
        return (
            self.write(slope, {}) if any(x.operator in NAMING for x in subterms(slope)) else slope
        )

    def _along_entries(self, body: Term, variable: Term) -> list[Term]:
        shape = variable.rows, variable.columns
        count = math.prod(_integer(size) or 0 for size in shape)
        self._spend(count, body)
        self._spend(count * count // 100, ONE)
        units = ([ONE if i == j else ZERO for j in range(count)] for i in range(count))
        return [differentiate(body, variable, _matrix(unit, *shape)) for unit in units]

    def _gradient(self, body: Term, variable: Term) -> Term:
        if self._keep_ranges:
            return gradient(body, variable)
        return _matrix(self._along_entries(body, variable), variable.rows, variable.columns)

    def _jacobian(self, body: Term, variable: Term) -> Term:
        if not self._keep_ranges:
            return make("beside", *self._along_entries(body, variable))

        def entry(row: Term, column: Term) -> Term:
            slope = differentiate(body, variable, unit_column(variable.rows, column))
            return make("element", slope, row, ZERO)

        return tabulated(entry, body.rows, variable.rows)

    def _mapping(self, term: Term) -> Term:
        if self._keep_ranges:
            name = term.data[0]
            raise Unsupported(f"the function {name!r} is undefined: substitute a formula for it")
        inputs, shape = inputs_of(term), (term.rows, term.columns)
        point = entries_of(*inputs)
        slots = [(k, *at) for k, x in enumerate(inputs) for at in places(*x.shape or (ONE, ONE))]
        moved = [(k, _integer(row), _integer(column)) for k, row, column in entries_moved(term)]
        if not set(moved) <= set(slots):
            return _UNDEFINED * make("zero", *shape)
        self._spend(len(point) * len(places(*shape)), ONE)
        orders = tuple(map(moved.count, slots))
        names = (entry_name(term, *at) for at in places(*shape))
        return _matrix([make("apply", *point, data=(x, orders, "real")) for x in names], *shape)
