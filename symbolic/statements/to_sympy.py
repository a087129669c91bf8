"""Kernel terms as SymPy expressions, for counterexamples, conditions and formulas."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import sympy
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from ..kernel.meaning import Witness, meaning, slots_of
from ..kernel.terms import (
    CLASSES,
    ONE,
    SCOPES,
    TRUE,
    VARIABLES,
    Term,
    all_of,
    dimensions,
    fold,
    make,
    named_by,
    rebuild,
    replace,
    subterms,
    written_as_defined,
)
from ..kernel.variables import free_variables
from ..notation.conventional import conventional
from ..notation.spellings import RANGES
from . import vocabulary
from .symbols import assumptions_of
from .vocabulary import derivatives, function_classes, matrices, measures, ranges
from .vocabulary.functions import Value, function
from .vocabulary.nodes import MatrixDummy

Originals = Mapping[Term | str, Any]


def _blocks(rows: Sequence[Sequence[Any]]) -> Any:
    return sympy.BlockMatrix(sympy.ImmutableMatrix(rows, evaluate=False))


def _above(*rows: Any) -> Any:
    is_row = [type(row) is sympy.BlockMatrix and row.blockshape[0] == 1 for row in rows]
    is_grid = all(is_row) and len({tuple(row.colblocksizes) for row in rows}) == 1
    return _blocks([list(row.blocks) if is_grid else [row] for row in rows])


def _band(place: Any, *sizes: Any) -> Any:
    blocks = [sympy.ZeroMatrix(size, sizes[place]) for size in sizes]
    blocks[place] = sympy.Identity(sizes[place])
    return _above(*blocks)


def _choice(condition: Any, then: Any, otherwise: Any) -> Any:
    # Piecewise divides a relation by its coefficients, and raises on an unevaluated 0 ≥ 0.
    settled = (x for x in condition.atoms(sympy.Rel) if x.lhs.is_Number and x.rhs.is_Number)
    condition = condition.xreplace({x: x.func(*x.args) for x in settled})
    rest = [] if otherwise is sympy.nan else [(otherwise, True)]
    return sympy.Piecewise((then, condition), *rest)


def _trace(matrix: Any) -> Any:
    is_number = isinstance(matrix, sympy.MatrixBase) and matrix.shape == (1, 1)
    return matrix[0, 0] if is_number else sympy.Trace(matrix)


def _slope(kind: Any, body: Any, variable: Any) -> Any:
    if isinstance(body, Value) and body.args[1:] == (variable,):
        return getattr(body.function, kind.called)(variable)
    return kind(body, variable)


def _substitute(body: Any, *pairs: Any) -> Any:
    if not body.is_Matrix and not isinstance(body, derivatives.Differentiation):
        return sympy.Subs(body, pairs[::2], pairs[1::2])
    values = dict(zip(pairs[::2], pairs[1::2], strict=True))
    return (
        body.subs(values, simultaneous=True)
        if body.has(sympy.Derivative)
        else body.xreplace(values)
    )


def _map(body: Any, variable: Any, matrix: Any) -> Any:
    # The constructor would call the function on a 1×1 matrix, not on its entry.
    return sympy.Basic.__new__(ElementwiseApplyFunction, sympy.Lambda(variable, body), matrix)


def _tabulate(body: Any, row: Any, column: Any, *shape: Any) -> Any:
    return sympy.FunctionMatrix(*shape, sympy.Lambda((row, column), body))


_BUILDERS: dict[str, Callable[..., Any]] = {
    "pi": lambda: sympy.pi,
    "undefined": lambda: sympy.nan,
    "integer": lambda value: sympy.Contains(value, sympy.S.Integers, evaluate=False),
    "if": _choice,
    "defined": lambda value: sympy.Contains(value, sympy.S.Reals, evaluate=False),
    "smooth": lambda value: sympy.AppliedPredicate(sympy.Predicate("smooth"), value),
    "derivative": derivatives.diff,
    "gradient": partial(_slope, derivatives.grad),
    "jacobian": partial(_slope, derivatives.jacobian),
    "hessian": partial(_slope, derivatives.hessian),
    "substitute": _substitute,
    "sum": lambda body, *limits: ranges.sum(body, limits),
    "product": lambda body, *limits: ranges.product(body, limits),
    "mean": lambda body, *variables: measures.mean(body, variables),
    "integral": lambda body, *variables: measures.integral(body, variables),
    "for_range": ranges.ForAll,
    **{"map": _map, "tabulate": _tabulate, "element": MatrixElement, "trace": _trace},
    **{"above": _above, "beside": lambda *row: _blocks([row]), "band": _band},
    **{"power_of": matrices.power, "whole_power": matrices.power},
    "matrix_root": lambda matrix, degree: matrices.power(matrix, 1 / degree),
    **{"dot": matrices.dot, "norm": matrices.norm},
    "one_norm": partial(matrices.norm, order=1),
    "spectral_norm": partial(matrices.norm, order=2),
    "nuclear_norm": partial(matrices.norm, order="nuc"),
}
_OF_MATRICES = {"add": sympy.MatAdd, "multiply": sympy.MatMul, "power": sympy.MatPow}


def to_sympy(root: Term, originals: Originals) -> Any:
    """`originals` gives the user's own object for a variable, or for a function's name."""
    if any(term.operator in (*SCOPES, "mapping", "band") for term in subterms(root)):
        names = [str(getattr(each, "name", each)) for each in originals.values()]
        root = fold(conventional(root, names), _at_own_variables)
    integers = _integers(root)

    def visit(term: Term, parts: list[Any]) -> Any:
        operator = term.operator
        if term in originals:
            return originals[term]
        if operator == "number":
            return sympy.Rational(int(term.data.p), int(term.data.q))
        if operator == "variable":
            return sympy.Symbol(term.data, **{"integer" if term in integers else "real": True})
        if operator == "matrix_variable":
            return sympy.MatrixSymbol(term.data, *parts)
        if operator == "matrix":
            return sympy.ImmutableMatrix(*term.data, parts)
        if operator == "entry":
            return parts[0][term.data]
        if operator in ("apply", "unknown"):
            return _application(term, parts, originals)
        if operator == "mapping":
            return _mapping(term, parts, originals)
        if operator == "forall":
            body, symbol, guard = parts
            is_declared = term.arguments[2] in (
                TRUE,
                all_of(assumptions_of(symbol, term.arguments[1])),
            )
            return ranges.ForAll(body if is_declared else sympy.Implies(guard, body), symbol)
        if operator in CLASSES:
            return _function_class(term, *parts)
        if operator in _OF_MATRICES and term.shape:
            return _OF_MATRICES[operator](*parts)
        if operator in _BUILDERS:
            return _BUILDERS[operator](*parts)
        for kind in vocabulary.sympy_classes(operator):
            return kind(*parts, evaluate=False) if issubclass(kind, sympy.Rel) else kind(*parts)
        if (body := written_as_defined(term)) is term:
            raise ValueError(f"{operator} has no SymPy class in its spelling")
        return fold(body, visit, dict(zip(term.arguments, parts, strict=True)))

    return fold(root, visit)


def _function_class(term: Term, body: Any, symbol: Any, region: Any, *constants: Any) -> Any:
    """In SymPy, the region is the sign that the symbol is declared to have."""
    variable, wanted = term.arguments[1], meaning(term.arguments[2]).value
    signs = ("real", "positive", "nonnegative", "negative", "nonpositive")
    options = (symbol, *(sympy.Dummy(symbol.name, **{sign: True}) for sign in signs))
    own = next(x for x in options if meaning(all_of(assumptions_of(x, variable))).value is wanted)
    return getattr(function_classes, term.operator)(body.xreplace({symbol: own}), own, *constants)


def _at_own_variables(term: Term, parts: list[Term]) -> Term:
    """W′(ξ) at ξ = t is W′(t)."""
    if term.operator == "substitute":
        body, names, points = parts[0], parts[1::2], parts[2::2]
        is_plain = all(point.operator in VARIABLES for point in points)
        if is_plain and len(set(points) - set(subterms(body))) == len(points):
            return replace(body, dict(zip(names, points, strict=True)))
    return rebuild(term, parts)


def _integers(root: Term) -> set[Term]:
    """The variables that occur only as the index of a range."""
    over_ranges = (x for x in subterms(root) if x.operator in (*RANGES, "tabulate"))
    indices = {index for term in over_ranges for index in named_by(term.operator, term.arguments)}
    return indices - set(free_variables(root)) if indices else indices


def _application(term: Term, parts: list[Any], originals: Originals) -> Any:
    name, orders, _ = term.data
    known = getattr(sympy, name, None) if term.operator == "unknown" else originals.get(name)
    applied = known or sympy.Function(name)
    if not any(orders):
        return applied(*parts)
    if isinstance(applied, function):
        moved = [(slot, 0, 0) for slot, order in enumerate(orders) for _ in range(order)]
        return _partial(applied, parts, moved)
    plain = all(part.is_Symbol for part in parts) and len(set(parts)) == len(parts)
    slots = parts if plain else [sympy.Dummy("ξ") for _ in parts]
    slope = sympy.Derivative(applied(*slots), *zip(slots, orders, strict=True))
    return slope if plain else sympy.Subs(slope, slots, parts)


def _function(mapping: Term, originals: Originals) -> Any:
    """Always one of ours, since SymPy cannot multiply its own f(X) by a matrix."""
    if isinstance(known := originals.get(mapping.data[0]), function):
        return known
    sizes = () if mapping.shape == (ONE, ONE) else (mapping.rows, mapping.columns)
    return function(mapping.data[0], *(to_sympy(size, originals) for size in sizes))


def _mapping(term: Term, parts: list[Any], originals: Originals) -> Any:
    slots = term.data[1]
    end = len(parts) - 2 * len(slots)
    moved = list(zip(slots, parts[end::2], parts[end + 1 :: 2], strict=True))
    value = _partial(_function(term, originals), parts[2:end], moved)
    return value if value.is_Matrix else sympy.ImmutableMatrix([[value]])


def _partial(applied: Any, inputs: list[Any], moved: Sequence[tuple[int, Any, Any]]) -> Any:
    """The function's derivative, as one entry after another of its inputs moves."""
    names = list(inputs)
    for slot in {slot for slot, *_ in moved}:
        own = inputs[slot]
        if (
            not isinstance(own, sympy.Symbol | sympy.MatrixSymbol)
            or sympy.Tuple(*inputs).count(own) > 1
        ):
            name = f"ξ{slot + 1}"
            names[slot] = MatrixDummy(name, *own.shape) if own.is_Matrix else sympy.Dummy(name)
    value = applied(*names)
    for slot, *place in moved:
        if not names[slot].is_Matrix:
            value = derivatives.diff(value, names[slot])
        elif not value.is_Matrix:
            value = MatrixElement(_slope(derivatives.grad, value, names[slot]), *place)
        else:
            indices = sympy.symbols("i j", integer=True, cls=sympy.Dummy)
            entry = MatrixElement(derivatives.grad(value[indices], names[slot]), *place)
            value = _tabulate(entry, *indices, *value.shape)
    return value.xreplace(dict(zip(names, inputs, strict=True))) if names != inputs else value


def function_and_lambda(application: Term, witness: Witness, originals: Originals) -> Any:
    """The user's function, and the `Lambda` that a witness gives for it."""
    name = application.data[0]
    sizes = {size: witness[size] for size in dimensions(application)}
    slots = [replace(each, sizes) for each in slots_of(application)]
    symbols: dict[Term | str, Any] = {}
    for place, each in enumerate(slots, start=1):
        letter = "U" if each.shape and each.columns is not ONE else "u"
        label = f"{letter}{place}" if slots[1:] else letter
        symbols[each] = to_sympy(make(each.operator, *each.shape or (), data=label), {})
    body, key = witness[name], sympy.Function(name)
    if application.operator == "mapping":
        key = _function(application, originals)
        body = body if key.sizes else make("trace", body)
    return originals.get(name, key), sympy.Lambda(tuple(symbols.values()), to_sympy(body, symbols))
