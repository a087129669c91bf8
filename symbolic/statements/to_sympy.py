"""Kernel terms as SymPy expressions, for counterexamples and conditions."""

from collections.abc import Mapping
from typing import Any

import sympy

from ..kernel.terms import Term, fold, written_as_defined
from . import vocabulary

_WITHOUT_A_CLASS = {
    "pi": lambda: sympy.pi,
    "undefined": lambda: sympy.nan,
    "integer": lambda value: sympy.Contains(value, sympy.S.Integers, evaluate=False),
    "derivative": sympy.Derivative,
    "substitute": lambda body, *pairs: sympy.Subs(body, pairs[::2], pairs[1::2]),
    "if": lambda condition, then, other: sympy.Piecewise((then, condition), (other, True)),
    "defined": lambda value: sympy.Contains(value, sympy.S.Reals, evaluate=False),
    "smooth": lambda value: sympy.AppliedPredicate(sympy.Predicate("smooth"), value),
}
_OF_MATRICES = {"add": sympy.MatAdd, "multiply": sympy.MatMul, "power": sympy.MatPow}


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
        if operator in ("apply", "unknown"):
            return _application(term, parts, originals)
        if operator in _OF_MATRICES and term.shape:
            return _OF_MATRICES[operator](*parts)
        if operator in _WITHOUT_A_CLASS:
            return _WITHOUT_A_CLASS[operator](*parts)
        for kind in vocabulary.sympy_classes(operator):
            return kind(*parts, evaluate=False) if issubclass(kind, sympy.Rel) else kind(*parts)
        if (body := written_as_defined(term)) is term:
            raise ValueError(f"{operator} has no SymPy class in its spelling")
        return fold(body, visit, dict(zip(term.arguments, parts, strict=True)))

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
