"""Terms: real scalars, real matrices and formulas, as a graph of shared, shape-checked nodes.

Equal terms are one object, so `is` compares them and cost follows the number of distinct subterms.
Nothing here simplifies, and no walk recurses.
"""

from __future__ import annotations

import re
import threading
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from itertools import product as product_of
from typing import Any, TypeVar

from flint import fmpq

from .errors import Rejected
from .operators import OPERATORS, Definition

Result = TypeVar("Result")
Shape = tuple["Term", "Term"]

# The signatures of the operators that have no record.
WRITTEN_OUT: dict[str, tuple[str, str]] = {
    **dict.fromkeys(("number", "variable", "pi"), ("", "s")),
    **dict.fromkeys(("apply", "unknown"), ("s+", "s")),
    **{"matrix_variable": ("ss", "m"), "matrix": ("s+", "m"), "entry": ("m", "s")},
    **{"add": ("s+|m+", "*"), "multiply": ("[sm]+", "*"), "if": ("fss", "s")},
    **{"derivative": ("[sm]s", "1"), "substitute": ("[sm](ss|mm)+", "1")},
    **{"gradient": ("sm", "m"), "jacobian": ("mm", "m"), "mapping": ("ss[sm]+", "m")},
    **{"bound": ("", "s"), "bound_matrix": ("ss", "m"), "table": ("sss", "m")},
    **{"series": ("[sm]ss", "1"), "each": ("fss", "f"), "always": ("ff", "f")},
    "range_product": ("sss", "s"),
    **dict.fromkeys(("equal", "unequal"), ("ss|mm", "f")),
    **dict.fromkeys(("greater", "greater_equal"), ("ss", "f")),
    **{"and": ("f*", "f"), "or": ("f*", "f"), "not": ("f", "f")},
}
VARIABLES = ("variable", "matrix_variable")
FUNCTIONS = ("apply", "mapping")
# These name a variable of their body. Like definitions, they are gone from a core term.
BINDERS = ("derivative", "substitute", "gradient", "jacobian")
MEANS, MEASURES = ("mean", "integral"), ("distribution", "measure")
CLASSES = ("convex", "strongly_convex", "lipschitz", "lipschitz_gradient")
# The definitions that name one.
NAMING = ("sum", "product", "for_range", "forall", "map", "tabulate", *MEANS, *MEASURES, *CLASSES)
# The core's binders have no names: see `scopes`. Here, how many variables each argument is under.
OVER_A_RANGE = ("series", "range_product", "each")
SCOPES = {**dict.fromkeys(OVER_A_RANGE, (1, 0, 0)), "table": (2, 0, 0), "always": (1, 1)}
BOUND = ("bound", "bound_matrix")
MOST_SIZE_PARTS = 64
FUNCTION_SIGNS = ("real", "positive", "nonnegative")


class Term:
    """One node. Build it with `make`.

    `data` is the value of a `number`, the name of a variable, the `(rows, columns)` of a `matrix`
    or the `(row, column)` of an `entry`. For `apply` (any smooth function) and `unknown` (a fixed
    function that the kernel knows nothing about) it is `(name, order in each slot, sign)`.

    A `mapping` is any smooth function with a matrix for its value. Its arguments are its two sizes,
    its inputs, and a row and a column for each derivative. Its data is its name, and for each
    derivative the input whose entry moves.

    `loose` is how many binders must stand around the term. It is 0 for a closed term.
    """

    __slots__ = (
        *("__weakref__", "arguments", "data", "is_core", "loose", "operator", "shape", "sort"),
    )
    operator: str
    arguments: tuple[Term, ...]
    data: Any
    sort: str
    shape: Shape | None
    is_core: bool
    loose: int

    def __add__(self, other: Term | int) -> Term:
        return make("add", self, lift(other))

    def __radd__(self, other: int) -> Term:
        return lift(other) + self

    def __neg__(self) -> Term:
        return number(-self.data) if self.operator == "number" else -1 * self

    def __sub__(self, other: Term | int) -> Term:
        return self + -lift(other)

    def __rsub__(self, other: int) -> Term:
        return lift(other) - self

    def __mul__(self, other: Term | int) -> Term:
        return make("multiply", self, lift(other))

    def __rmul__(self, other: int) -> Term:
        return lift(other) * self

    def __truediv__(self, other: Term | int) -> Term:
        return self * lift(other) ** -1

    def __pow__(self, exponent: Term | int) -> Term:
        return make("power", self, lift(exponent))

    @property
    def T(self) -> Term:
        return make("transpose", self)

    @property
    def rows(self) -> Term:
        return self._size(0)

    @property
    def columns(self) -> Term:
        return self._size(1)

    def _size(self, axis: int) -> Term:
        if self.shape is None:
            raise Rejected("a matrix is needed here")
        return self.shape[axis]


_interned: weakref.WeakValueDictionary[Any, Term] = weakref.WeakValueDictionary()
_interning = threading.Lock()


def signature(operator: str) -> tuple[str, str]:
    if operator not in WRITTEN_OUT and operator not in OPERATORS:
        raise Rejected(f"unknown operator {operator!r}")
    return WRITTEN_OUT.get(operator) or OPERATORS[operator].signature


@lru_cache(maxsize=1024)
def _sort(operator: str, sorts: str) -> str:
    pattern, result = signature(operator)
    if not re.fullmatch(pattern, sorts):
        raise Rejected(f"{operator} cannot take this mix of scalars, matrices and formulas")
    return {"*": "m" if "m" in sorts else "s", "1": sorts[:1]}.get(result, result)


def make(operator: str, *arguments: Term, data: Any = None) -> Term:
    """The one term with this operator, arguments and data. Raises `Rejected` if ill-formed."""
    key = (operator, arguments, (data.p, data.q) if isinstance(data, fmpq) else data)
    known = _interned.get(key)
    if known is not None:
        return known
    sorts, loose, is_core = "", 0, operator not in BINDERS
    for argument in arguments:
        sorts += argument.sort
        loose = argument.loose if argument.loose > loose else loose
        is_core = is_core and argument.is_core
    sort = _sort(operator, sorts)
    if not _data_fits(operator, arguments, data):
        raise Rejected(f"{operator} is malformed")
    if operator == "matrix_variable" and arguments != sized(*arguments):
        return make(operator, *sized(*arguments), data=data)  # Or one variable would be two terms.
    term = Term()
    term.operator, term.arguments, term.data = operator, arguments, data
    term.sort, term.loose = sort, data + 1 if operator in BOUND else loose
    if operator in SCOPES:
        term.loose = max(
            0, *(x.loose - n for x, n in zip(arguments, SCOPES[operator], strict=True))
        )
    term.shape = _shape(term) if "m" in sorts or term.sort == "m" else None
    term.is_core = is_core and not isinstance(OPERATORS.get(operator), Definition)
    with _interning:
        return _interned.setdefault(key, term)


def _naturals(values: Any, length: int) -> bool:
    fits = isinstance(values, tuple) and len(values) == length
    return fits and all(type(value) is int and value >= 0 for value in values)


def _data_fits(operator: str, arguments: Sequence[Term], data: Any) -> bool:
    if operator == "number":
        return isinstance(data, fmpq)
    if operator in VARIABLES:
        return isinstance(data, str)
    if operator == "matrix":
        return _naturals(data, 2) and data[0] * data[1] == len(arguments)
    if operator == "entry":
        return _naturals(data, 2)
    if operator in ("apply", "unknown"):
        name, orders, sign = data
        signs = FUNCTION_SIGNS if operator == "apply" else ("real",)
        return isinstance(name, str) and _naturals(orders, len(arguments)) and sign in signs
    if operator in BOUND:
        return _naturals((data,), 1)
    if operator == "mapping":
        name, slots = data
        count = len(arguments) - 2 - 2 * len(slots)
        fits = isinstance(name, str) and _naturals(slots, len(slots)) and count > max((0, *slots))
        return fits and all(index.sort == "s" for index in arguments[2 + count :])
    if operator in BINDERS or operator in NAMING:
        bound = named_by(operator, arguments)
        distinct = len(set(bound)) == len(bound)
        return data is None and distinct and all(term.operator in VARIABLES for term in bound)
    return data is None


def named_by(operator: str, arguments: Sequence[Term]) -> Sequence[Term]:
    """The variables that an operator of `BINDERS` or `NAMING` names."""
    if operator == "substitute":
        return arguments[1::2]
    if operator in (*MEANS, *MEASURES):
        return arguments[1:]
    return arguments[1 : 3 if operator == "tabulate" else 2]


def _shape(term: Term) -> Shape | None:
    operator, arguments = term.operator, term.arguments
    if record := OPERATORS.get(operator):
        if isinstance(record, Definition):
            # To unfold a "for all" here would build each inner one again, at exponential cost.
            is_quantifier = term.sort == "f" and operator in NAMING
            return None if is_quantifier else record.body(*arguments).shape
        try:
            shape = record.shape(*arguments)
        except Rejected as error:
            raise Rejected(f"for {operator.replace('_', ' ')}, {error}") from None
        return shape if term.sort == "m" else None
    if operator in ("matrix_variable", "bound_matrix", "mapping"):
        return sized(*arguments[:2])
    if operator == "table":
        return sized(*arguments[1:])
    if operator in BINDERS:
        return _shape_of_binder(operator, *arguments)
    if operator == "matrix":
        return number(term.data[0]), number(term.data[1])
    shapes = [argument.shape for argument in arguments if argument.shape]
    for left, right in pairwise(shapes):
        if (left[1] is not right[0]) if operator == "multiply" else (left != right):
            raise Rejected(f"the shapes {_show(left)} and {_show(right)} do not fit in {operator}")
    if operator == "entry":
        for index, size in zip(term.data, shapes[0], strict=True):
            # A symbolic size is only known to be at least 1.
            if index >= (whole_number(size) or 1):
                raise Rejected(f"a {_show(shapes[0])} matrix need not have that entry")
    return (shapes[0][0], shapes[-1][1]) if term.sort == "m" else None


def _shape_of_binder(operator: str, body: Term, *rest: Term) -> Shape | None:
    if operator == "jacobian":
        if body.columns is not ONE or rest[0].columns is not ONE:
            raise Rejected("a Jacobian or a Hessian is of a column, in a column")
        return body.rows, rest[0].rows
    for name, point in zip(rest[::2], rest[1::2], strict=False):
        same_shape(name, point)
    return rest[0].shape if operator == "gradient" else body.shape


def sized(rows: Term, columns: Term) -> Shape:
    return normal_size(rows), normal_size(columns)


def normal_size(size: Term) -> Term:
    """A sum of products of symbols and positive integers, in the one form that `is` compares."""
    if size.operator == "variable" or (whole_number(size) or 0) > 0:
        return size

    def visit(term: Term, parts: list[Counter[tuple[str, ...]]]) -> Counter[tuple[str, ...]]:
        if term.operator == "variable":
            return Counter([(term.data,)])
        if (count := whole_number(term) or 0) > 0:
            return Counter({(): count})
        if term.operator == "add" and not term.shape:
            return sum(parts, Counter())
        if term.operator == "power" and 0 < (count := whole_number(term.arguments[1]) or 0) < 9:
            parts = parts[:1] * count
        elif term.operator != "multiply" or term.shape:
            raise Rejected("a size must be a sum or a product of symbols and positive integers")
        result = Counter[tuple[str, ...]]([()])
        for part in parts:
            pairs, result = product_of(result.items(), part.items()), Counter()
            for (left, a), (right, b) in pairs:
                result[tuple(sorted(left + right))] += a * b
            if sum(map(len, result)) > MOST_SIZE_PARTS or result.total() > 2**64:
                raise Rejected("a size has too many parts")
        return result

    monomials = sorted(fold(size, visit).items(), key=lambda pair: (-len(pair[0]), pair[0]))
    return total(
        product([*([number(count)] if count > 1 else []), *map(variable, names)])
        for names, count in monomials
    )


def same_shape(first: Term, *others: Term) -> Shape | None:
    for other in others:
        if first.shape and other.shape and first.shape != other.shape:
            raise Rejected(f"the shapes {_show(first.shape)} and {_show(other.shape)} differ")
    return first.shape


def column_of(matrix: Term) -> Shape:
    if matrix.columns is not ONE:
        raise Rejected(f"a column is needed, not {_show((matrix.rows, matrix.columns))}")
    return matrix.rows, ONE


def same_square(matrix: Term) -> Shape:
    if matrix.rows is not matrix.columns:
        raise Rejected(f"a square matrix is needed, not {_show((matrix.rows, matrix.columns))}")
    return matrix.rows, matrix.columns


def shapeless(*arguments: Term) -> None:
    """The shape of a scalar or a formula."""


def _show(shape: Shape) -> str:
    return "×".join(map(size_text, shape))


def size_text(size: Term) -> str:
    sign = " + " if size.operator == "add" else "·"
    return f"({sign.join(map(size_text, size.arguments))})" if size.arguments else str(size.data)


def number(value: Any) -> Term:
    """A rational constant, from an `int` or an `fmpq`."""
    return make("number", data=fmpq(value))


@lru_cache(maxsize=256, typed=True)
def lift(value: Term | int) -> Term:
    return value if isinstance(value, Term) else number(value)


def whole_number(term: Term) -> int | None:
    """The value of an integer literal, else None."""
    return int(term.data.p) if term.operator == "number" and term.data.q == 1 else None


def variable(name: str) -> Term:
    return make("variable", data=name)


ZERO, ONE, HALF, PI = number(0), number(1), number(fmpq(1, 2)), make("pi")
TRUE, FALSE = make("and"), make("or")


def everywhere(*arguments: Term) -> Term:
    """The domain of an operator that takes any arguments."""
    return TRUE


def is_property(term: Term) -> bool:
    """Whether it is a formula about one matrix, such as "A is symmetric"."""
    return signature(term.operator) == ("m", "f")


def written_as_defined(term: Term) -> Term:
    """The term with its top operator unfolded, if that is a definition."""
    record = OPERATORS.get(term.operator)
    return record.body(*term.arguments) if isinstance(record, Definition) else term


def zero_like(term: Term) -> Term:
    return make("zero", *term.shape) if term.shape else ZERO


def total(terms: Iterable[Term], empty: Term = ZERO) -> Term:
    return _join("add", list(terms), empty)


def product(terms: Iterable[Term], empty: Term = ONE) -> Term:
    return _join("multiply", list(terms), empty)


def all_of(formulas: Iterable[Term]) -> Term:
    return _join("and", [part for part in dict.fromkeys(formulas) if part is not TRUE], TRUE)


def any_of(formulas: Iterable[Term]) -> Term:
    parts = [part for part in dict.fromkeys(formulas) if part is not FALSE]
    return TRUE if TRUE in parts else _join("or", parts, FALSE)


def _join(operator: str, parts: list[Term], empty: Term) -> Term:
    return make(operator, *parts) if len(parts) > 1 else parts[0] if parts else empty


def equal(left: Term, right: Term | int) -> Term:
    return make("equal", left, lift(right))


def unequal(left: Term, right: Term | int) -> Term:
    return make("unequal", left, lift(right))


def greater(left: Term, right: Term | int) -> Term:
    return make("greater", left, lift(right))


def at_least(left: Term, right: Term | int) -> Term:
    return make("greater_equal", left, lift(right))


def _arguments(term: Term) -> Sequence[Term]:
    return term.arguments


def fold(
    root: Term,
    visit: Callable[[Term, list[Result]], Result],
    memo: dict[Term, Result] | None = None,
    children: Callable[[Term], Sequence[Term]] = _arguments,
) -> Result:
    """Call `visit(term, results of its children)` once for each distinct subterm, leaves first."""
    results = {} if memo is None else memo
    stack = [] if root in results else [(root, below := children(root), iter(below))]
    while stack:
        for child in stack[-1][2]:
            if child not in results:
                stack.append((child, below := children(child), iter(below)))
                break
        else:
            term, below, _ = stack.pop()
            if term not in results:  # `visit` and `children` may add to the memo too.
                results[term] = visit(term, [results[x] for x in below] if below else [])
    return results[root]


def subterms(*roots: Term) -> list[Term]:
    """Each distinct subterm once, after its arguments."""
    seen: dict[Term, None] = {}
    stack = [(TRUE, iter(roots))]  # The first entry only holds the roots.
    while True:
        for child in stack[-1][1]:
            if child not in seen:
                stack.append((child, iter(child.arguments)))
                break
        else:
            if len(stack) == 1:
                return list(seen)
            seen[stack.pop()[0]] = None


def dimensions(*roots: Term) -> list[Term]:
    """The variables that are sizes of matrices."""
    sizes = (size for term in subterms(*roots) for size in term.shape or ())
    return [part for part in subterms(*dict.fromkeys(sizes)) if part.operator == "variable"]


def rebuild(term: Term, arguments: Sequence[Term]) -> Term:
    same = tuple(arguments) == term.arguments
    return term if same else make(term.operator, *arguments, data=term.data)


def replace(root: Term, replacements: Mapping[Term, Term]) -> Term:
    """Replace subterms by closed terms, all at once. It knows nothing of named binders."""
    if any(term.loose for term in replacements.values()):
        raise Rejected("a bound variable is outside its binder")
    return fold(root, rebuild, dict(replacements))


def inputs_of(mapping: Term) -> tuple[Term, ...]:
    return mapping.arguments[2 : len(mapping.arguments) - 2 * len(mapping.data[1])]


def entries_moved(mapping: Term) -> list[tuple[int, Term, Term]]:
    """For each derivative of a mapping: the input, and the row and the column that move."""
    places = mapping.arguments[2 + len(inputs_of(mapping)) :]
    return list(zip(mapping.data[1], places[::2], places[1::2], strict=True))


def connected(operator: str) -> Callable[[Term], Sequence[Term]]:
    """For `fold`: go down through one connective only."""
    return lambda term: term.arguments if term.operator == operator else ()


def conjuncts(formula: Term) -> list[Term]:
    seen: dict[Term, None] = {}
    fold(formula, lambda term, below: None, seen, connected("and"))
    return [term for term in seen if term.operator != "and"]


@dataclass(frozen=True)
class Statement:
    """A goal and its hypotheses. `assumptions` are hypotheses that came with the symbols."""

    goal: Term
    hypotheses: tuple[Term, ...] = ()
    assumptions: tuple[Term, ...] = ()

    def __post_init__(self) -> None:
        if any(formula.sort != "f" or formula.loose for formula in self.formulas):
            raise Rejected("the goal and each hypothesis must be formulas")

    @property
    def given(self) -> tuple[Term, ...]:
        return (*self.assumptions, *self.hypotheses)

    @property
    def formulas(self) -> tuple[Term, ...]:
        return (self.goal, *self.given)
