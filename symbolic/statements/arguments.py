"""What users pass to the modelling tools, as exact SymPy objects, or an error that says why not."""

from collections.abc import Iterable, Mapping, Set
from functools import cache
from typing import Any

import sympy
from sympy.logic.boolalg import Boolean

from .errors import StatementError
from .from_sympy import Reader
from .limits import seconds as seconds
from .statement import as_list
from .to_sympy import to_sympy


class _NoCondition(StatementError, TypeError):
    """Callers catch it as either."""


def exact(value: Any, role: str) -> Any:
    """A scalar or an explicit matrix, with each float read as the prover reads it."""
    converted = symbolic(value, role)
    if not converted.is_Matrix:
        return converted
    if not all(sympy.sympify(size).is_Integer for size in converted.shape):
        raise ValueError(f"{role} has a symbolic size. Use a Matrix with explicit entries")
    return symbolic(sympy.ImmutableMatrix(converted), role)


def symbolic(value: Any, role: str) -> Any:
    """As `exact`, but a matrix may have a symbolic size, and is not written out."""
    try:
        converted = sympy.sympify(value, strict=True)
    except sympy.SympifyError:
        converted = None
    if not isinstance(converted, sympy.Expr | sympy.MatrixBase):
        raise TypeError(f"{role} must be a SymPy expression or a number, not {_kind(value)}")
    is_explicit = isinstance(converted, sympy.MatrixBase)
    converted = converted.as_immutable() if is_explicit else converted
    entries = converted.flat() if is_explicit else [converted]
    if converted.has(sympy.nan, sympy.zoo, sympy.I) or any(map(_is_infinite, entries)):
        raise ValueError(f"{role} must be real and finite, but it is {converted}")
    floats = converted.atoms(sympy.Float)
    rationals = {each: to_sympy(Reader().read(each), {}) for each in floats}
    return replaced(converted, rationals) if floats else converted


def _is_infinite(expression: Any) -> bool:
    """SymPy is slow to tell, so it is asked only if an atom or a constant is zero or infinite."""
    parts = {*sympy.preorder_traversal(expression)}
    simple = (x for x in parts if isinstance(x, sympy.Expr) and (x.is_Atom or x.is_number))
    extreme = {x for x in simple if x.is_zero or x.is_infinite}
    if not extreme:
        return False
    # SymPy may call an unevaluated 1/0 finite.
    powers = (x for x in parts if isinstance(x, sympy.Pow) and x.base in extreme)
    return any(x.base.is_zero and x.exp.is_negative for x in powers) or bool(expression.is_infinite)


def replaced(expression: Any, values: Mapping[Any, Any]) -> Any:
    """Like `xreplace`, but what was built with evaluate=False stays so, and keeps its domain."""

    @cache
    def visit(node: Any) -> Any:
        if node in values:
            return values[node]
        parts = tuple(map(visit, node.args))
        if all(new is old for new, old in zip(parts, node.args, strict=True)):
            return node
        kinds = (sympy.Add, sympy.Mul, sympy.Pow, sympy.Function, sympy.Max, sympy.Min, sympy.Rel)
        if isinstance(node, kinds) and node.func(*node.args) != node:
            return node.func(*parts, evaluate=False)
        return node.func(*parts)

    return visit(expression)


def scalar(value: Any, role: str) -> Any:
    """A scalar, which may come as a 1×1 matrix."""
    converted = exact(value, role)
    if converted.is_Matrix and converted.shape != (1, 1):
        raise ValueError("{} must be a scalar, not a {}×{} matrix".format(role, *converted.shape))
    return converted[0, 0] if converted.is_Matrix else converted


def listed(values: Any, role: str) -> list[Any]:
    """The entries of a sequence or a vector. One entry may come without its list."""
    if isinstance(values, Set | Mapping | sympy.Set):
        raise TypeError(f"{role} must be a list, not {_kind(values)}: the order matters")
    if getattr(values, "is_Matrix", False):
        matrix = exact(values, role)
        if min(matrix.shape) > 1:
            raise ValueError("{} must be a vector, not a {}×{} matrix".format(role, *matrix.shape))
        return list(matrix)
    single = isinstance(values, str) or not isinstance(values, Iterable)
    return [values] if single else list(values)


def column(values: Any, role: str, length: int, each: str) -> Any:
    """A column with one entry for `each` of `length` things."""
    entries = [scalar(entry, f"each entry of {role}") for entry in listed(values, role)]
    if len(entries) != length:
        raise ValueError(
            f"{role} must have one entry for each {each}, so {length}, but it has {len(entries)}"
        )
    return sympy.ImmutableMatrix(length, 1, entries)


def symbols(
    values: Any, role: str, may_be_empty: bool = False, matrices: bool = False
) -> tuple[Any, ...]:
    """Distinct symbols, in order. With `matrices`, a `MatrixSymbol` is one of them."""
    found: dict[Any, None] = {}
    kinds = (sympy.Symbol, sympy.MatrixSymbol) if matrices else sympy.Symbol
    for symbol in [values] if isinstance(values, kinds) else listed(values, role):
        if not isinstance(symbol, kinds):
            raise TypeError(
                f"{role} must list Symbols, but {symbol!r} is {_kind(symbol)}. "
                "Make them with sympy.symbols"
            )
        if symbol in found:
            raise ValueError(f"{symbol} is listed twice in {role}")
        found[symbol] = None
    if not found and not may_be_empty:
        raise ValueError(f"{role} must list at least one Symbol")
    return tuple(found)


def hypotheses(given: Any) -> tuple[Any, ...]:
    """`given` as SymPy conditions, for a tool that works on them before the prover does."""
    found = as_list(given)
    for each in found:
        if not isinstance(each, Boolean) or isinstance(each, sympy.Symbol):
            raise _NoCondition(
                f"`given` must list SymPy conditions such as x > 0, not {each!r}. "
                "Write Ne(x, 0) for x != 0, and Eq(x, 0) for x == 0"
            )
        if each is sympy.false:
            raise StatementError("a hypothesis is false. Check the assumptions on its symbols")
    return tuple(each for each in found if each is not sympy.true)


def refuse_shared(first: Iterable[Any], second: Iterable[Any], problem: str) -> None:
    """Raise `problem`, with the names in the place of {}, if two groups share a symbol."""
    if shared := set(first) & set(second):
        raise ValueError(problem.format(names(shared)))


def refuse_namesakes(*expressions: Any) -> None:
    """Two symbols that print alike are different variables, so a derivative would silently be 0."""
    seen: dict[str, Any] = {}
    for symbol in sympy.ordered(set().union(*(each.free_symbols for each in expressions))):
        is_named = type(symbol) in (sympy.Symbol, sympy.MatrixSymbol)
        if is_named and seen.setdefault(symbol.name, symbol) != symbol:
            raise ValueError(
                f"two different symbols are both named {symbol}: {sympy.srepr(seen[symbol.name])} "
                f"and {sympy.srepr(symbol)}. Create it once and use that object everywhere"
            )


def names(group: Iterable[Any]) -> str:
    return ", ".join(sorted(map(str, group)))


def _kind(value: Any) -> str:
    return f"an object of type {type(value).__name__}"
