"""Sums, "for all", entrywise maps and derivatives as terms, from the terms of their parts.

SymPy has simplified a body by its variable's assumptions before we see it. So that variable may
take only values that plainly meet them.
"""

from collections.abc import Callable
from typing import Any

import sympy
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction

from ..kernel.scopes import last
from ..kernel.terms import ONE, Term, all_of, at_least, dimensions, make
from .errors import StatementError
from .limits import BY_RECURRENCE
from .symbols import Symbols, declared, in_words
from .vocabulary import derivatives, function_classes, measures, ranges

# For each sign that an index may be declared to have, the end of its range that must have it.
_DECIDING_END = {"positive": 0, "nonnegative": 0, "negative": 1, "nonpositive": 1}


def children(symbols: Symbols, node: Any) -> list[Any]:
    if isinstance(node, ElementwiseApplyFunction):
        # SymPy calls its own d, which would take that name from a user's symbol.
        symbols.entries |= {x for x in node.function.variables if isinstance(x, sympy.Dummy)}
        return [node.function.expr, *node.function.variables, node.expr]
    if isinstance(node, sympy.FunctionMatrix):
        return [node.lamda.expr, *node.lamda.variables, *node.shape]
    if isinstance(node, sympy.Sum | sympy.Product):
        if any(len(each) != 3 or each.has(sympy.oo, -sympy.oo) for each in node.limits):
            raise StatementError(
                f"a {type(node).__name__} needs two finite ends. Work this one out with .doit()"
            )
        return [node.function, *(part for limits in node.limits for part in limits)]
    return list(node.args)


def _check(symbol: Any, variable: Term, body: Term, holds: Callable[[str], Any], why: str) -> None:
    if variable.operator not in ("variable", "matrix_variable"):
        raise StatementError(f"{why}, so it must be a Symbol")
    if variable in dimensions(body):
        raise StatementError(
            f"{symbol} is the size of a matrix, so it cannot vary. Use a new symbol"
        )
    for fact in declared(symbol):
        if not holds(fact):
            raise StatementError(
                f"{symbol} is declared {fact}, and SymPy simplifies by that, but {why}. "
                f"Use a symbol that is not declared {fact}"
            )


def _over_a_range(operator: str, limits: Any, body: Term, index: Term, *ends: Term) -> Term:
    def holds(fact: str) -> Any:
        if fact in _DECIDING_END:
            return getattr(limits[1 + _DECIDING_END[fact]], f"is_{fact}")
        return fact == "integer"

    _check(limits[0], index, body, holds, "{} runs from {} to {}".format(*limits))
    return make(operator, body, index, *ends)


def _sum(symbols: Symbols, node: Any, *parts: Term) -> Term:
    return _over_a_range("sum", node.args[1:], *parts)


def _product(symbols: Symbols, node: Any, *parts: Term) -> Term:
    return _over_a_range("product", node.args[1:], *parts)


def _average(symbols: Symbols, node: Any, body: Term, *variables: Term) -> Term:
    for symbol, variable in zip(node.args[1:], variables, strict=True):
        _check(symbol, variable, body, lambda fact: True, f"cv.{node.operator} binds it")
    return make(node.operator, body, *variables)


def _function_class(symbols: Symbols, node: Any, body: Term, variable: Term, *rest: Term) -> Term:
    operator = type(node).__name__
    why = f"cv.{operator} needs all the points between two of its values"
    _check(node.args[1], variable, body, _DECIDING_END.__contains__, why)
    return make(operator, body, variable, all_of(symbols.assumptions([variable])), *rest)


def _sympys_range(symbols: Symbols, node: Any, body: Term, *parts: Term) -> Term:
    """SymPy negates a sum that runs backwards, and inverts a product. There each is undefined."""
    operator = "sum" if isinstance(node, sympy.Sum) else "product"
    if operator == "product" and body.shape:
        raise StatementError(f"a Product takes scalars, not {in_words(body)}. {BY_RECURRENCE}")
    for place, limits in enumerate(node.limits):
        index, low, high = parts[3 * place : 3 * place + 3]
        sizes = {symbols.originals.get(size) for size in dimensions(body)}
        positive = {size: sympy.Dummy(integer=True, positive=True) for size in sizes}
        count = (limits[2] - limits[1] + 1).xreplace(positive)
        body = _over_a_range(operator, limits, body, index, low, high)
        if not count.is_nonnegative:
            value = make(
                "if", at_least(high, last(low)), ONE if body.shape else body, make("undefined")
            )
            body = value * body if body.shape else value
    return body


def _for_all(symbols: Symbols, node: Any, body: Term, variable: Term, *ends: Term) -> Term:
    if ends:
        return _over_a_range("for_range", node.args[1:], body, variable, *ends)
    _check(node.args[1], variable, body, lambda fact: True, "cv.forall binds it")
    return make("forall", body, variable, all_of(symbols.assumptions([variable])))


def _map(symbols: Symbols, node: Any, body: Term, variable: Term, matrix: Term) -> Term:
    (symbol,) = node.function.variables
    if body.sort != "s" or variable.shape:
        raise StatementError("the function of applyfunc must take a scalar, and give a scalar")
    _check(symbol, variable, body, lambda fact: False, f"{symbol} stands for any entry")
    return make("map", body, variable, matrix)


def _tabulate(symbols: Symbols, node: Any, body: Term, *parts: Term) -> Term:
    for symbol, index in zip(node.lamda.variables, parts[:2], strict=True):
        _check(symbol, index, body, ("integer", "nonnegative").__contains__, "it counts from 0")
    return make("tabulate", body, *parts)


def _entrywise_power(symbols: Symbols, node: Any, base: Term, exponent: Term) -> Term:
    if exponent.shape:
        raise StatementError(
            "HadamardPower needs a scalar exponent, since SymPy transposes any other wrongly. "
            "Write it with HadamardProduct and applyfunc"
        )
    entry = symbols.bound("ξ")
    return make("map", entry**exponent, entry, base)


def _derivative(symbols: Symbols, node: Any, body: Term, variable: Term, point: Term) -> Term:
    _, symbol, at = node.args

    def holds(fact: str) -> Any:
        return fact in (*_DECIDING_END, "nonzero", "noninteger") and getattr(at, f"is_{fact}")

    place = "" if point is variable else f", at {at}"
    _check(symbol, variable, body, holds, f"a derivative is taken in {symbol}{place}")
    slope = make(node.operator, body, variable)
    return slope if point is variable else make("substitute", slope, variable, point)


READERS: dict[type, Callable[..., Term]] = {
    **dict.fromkeys((ranges.ScalarSum, ranges.MatrixSum), _sum),
    **dict.fromkeys((derivatives.grad, derivatives.jacobian, derivatives.hessian), _derivative),
    **dict.fromkeys((derivatives.ScalarDerivative, derivatives.MatrixDerivative), _derivative),
    **dict.fromkeys((measures.ScalarMean, measures.MatrixMean), _average),
    **dict.fromkeys((measures.ScalarIntegral, measures.MatrixIntegral), _average),
    **dict.fromkeys(function_classes.CLASSES, _function_class),
    ranges.RangeProduct: _product,
    **dict.fromkeys((sympy.Sum, sympy.Product), _sympys_range),
    ranges.ForAll: _for_all,
    ElementwiseApplyFunction: _map,
    sympy.FunctionMatrix: _tabulate,
    sympy.HadamardPower: _entrywise_power,
}
