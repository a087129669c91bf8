"""Kernel terms as SymPy expressions, for counterexamples and conditions."""

from collections.abc import Mapping
from typing import Any

import sympy

from ..kernel.operators import DEFINITIONS
from ..kernel.terms import Term, fold
from . import vocabulary

_RELATIONS = {
    **{"equal": sympy.Eq, "unequal": sympy.Ne, "greater": sympy.Gt, "greater_equal": sympy.Ge},
    **{"less": sympy.Lt, "less_equal": sympy.Le},
}
_CONSTRUCTORS = {
    **{"and": sympy.And, "or": sympy.Or, "not": sympy.Not, "implies": sympy.Implies},
    **{"iff": sympy.Equivalent, "abs": sympy.Abs, "max": sympy.Max, "min": sympy.Min},
    **{"identity": sympy.Identity, "zero": sympy.ZeroMatrix, "transpose": sympy.Transpose},
    **{"trace": sympy.Trace, "determinant": sympy.Determinant, "inverse": vocabulary.inv},
    "pseudoinverse": vocabulary.pinv,
    "pi": lambda: sympy.pi,
    "undefined": lambda: sympy.nan,
    "integer": lambda value: sympy.Contains(value, sympy.S.Integers, evaluate=False),
    "derivative": sympy.Derivative,
    "substitute": lambda body, *pairs: sympy.Subs(body, pairs[::2], pairs[1::2]),
    "if": lambda condition, then, other: sympy.Piecewise((then, condition), (other, True)),
    "defined": lambda value: sympy.Contains(value, sympy.S.Reals, evaluate=False),
    "smooth": lambda value: sympy.AppliedPredicate(sympy.Predicate("smooth"), value),
    **{predicate.__name__: predicate for predicate in vocabulary.MatrixProperty.__subclasses__()},
}


def to_sympy(root: Term, originals: Mapping[Term | str, Any]) -> Any:
    """`originals` gives the user's own object for a variable, or for a function's name."""

    def visit(term: Term, parts: list[Any]) -> Any:
        operator = term.operator
        if term in originals:
            return originals[term]
        if operator == "number":
            return sympy.Rational(int(term.data.p), int(term.data.q))
        if operator == "variable":
            return sympy.Symbol(term.data, real=True)
        if operator == "matrix_variable":
            return sympy.MatrixSymbol(term.data, *parts)
        if operator == "matrix":
            return sympy.ImmutableMatrix(*term.data, parts)
        if operator == "entry":
            return parts[0][term.data]
        if operator == "add":
            return (sympy.MatAdd if term.shape else sympy.Add)(*parts)
        if operator == "multiply":
            return (sympy.MatMul if term.shape else sympy.Mul)(*parts)
        if operator == "power":
            return (sympy.MatPow if term.shape else sympy.Pow)(*parts)
        if operator in _RELATIONS:
            return _RELATIONS[operator](*parts, evaluate=False)
        if operator in ("apply", "unknown"):
            return _application(term, parts, originals)
        if operator in _CONSTRUCTORS:
            return _CONSTRUCTORS[operator](*parts)
        if hasattr(sympy, operator):
            return getattr(sympy, operator)(*parts)
        known = dict(zip(term.arguments, parts, strict=True))
        return fold(DEFINITIONS[operator](*term.arguments), visit, known)

    return fold(root, visit)


def _application(term: Term, parts: list[Any], originals: Mapping[Term | str, Any]) -> Any:
    name, orders, _ = term.data
    known = getattr(sympy, name, None) if term.operator == "unknown" else originals.get(name)
    function = known or sympy.Function(name)
    if not any(orders):
        return function(*parts)
    plain = all(part.is_Symbol for part in parts) and len(set(parts)) == len(parts)
    slots = parts if plain else [sympy.Dummy("ξ") for _ in parts]
    partial = sympy.Derivative(function(*slots), *zip(slots, orders, strict=True))
    return partial if plain else sympy.Subs(partial, slots, parts)
