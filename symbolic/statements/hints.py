"""A user's suspected counterexample, as a witness for the statement."""

from collections.abc import Mapping
from typing import Any

import sympy

from ..kernel.meaning import Witness, meaning, slot
from ..kernel.terms import Term, replace
from ..kernel.variables import free_variables, functions
from .errors import StatementError
from .from_sympy import Reader
from .statement import Reading


def read_hint(reading: Reading, hint: Mapping[Any, Any] | None) -> Witness:
    """Keys are symbols, functions or their names. The sizes follow from the matrices."""
    if hint is not None and not isinstance(hint, Mapping):
        raise StatementError("hint must be a dict from symbols to values, such as {x: 2}")
    formulas = reading.statement.formulas
    variables = {term.data: term for term in free_variables(*formulas)}
    applications = functions(*formulas)
    witness: dict[Term | str, Term] = {}
    for key, source in (hint or {}).items():
        name = str(getattr(key, "name", key))
        if name in applications:
            witness[name] = _body(name, source, len(applications[name].arguments))
        elif name in variables:
            variable = variables[name]
            witness[variable] = value = _value(name, source, bool(variable.shape))
            for size, actual in zip(variable.shape or (), value.shape or (), strict=True):
                known = witness.setdefault(size, actual) if size.operator == "variable" else size
                if known is not actual:
                    raise StatementError(f"the hint for {name} has the wrong shape")
        else:
            known_names = ", ".join([*variables, *applications])
            raise StatementError(f"the hint names {name}, but the statement has only {known_names}")
    return witness


def _value(name: str, source: Any, is_matrix: bool) -> Term:
    listed = is_matrix and not isinstance(source, str | sympy.Basic) and hasattr(source, "__len__")
    try:
        value = Reader().read(
            sympy.sympify(sympy.Matrix(source) if listed else source, strict=True)
        )
    except (sympy.SympifyError, TypeError):
        raise StatementError(f"the hint for {name} must be a SymPy value or a number") from None
    if value.sort != ("m" if is_matrix else "s") or free_variables(value) or functions(value):
        raise StatementError(
            f"the hint for {name} must be a constant {'matrix' if is_matrix else 'number'}"
        )
    return meaning(value).value


def _body(name: str, source: Any, count: int) -> Term:
    if not isinstance(source, sympy.Lambda) or len(source.variables) != count:
        raise StatementError(f"the hint for {name} must be a Lambda of {count} argument(s)")
    reader = Reader()
    slots = {reader.read(symbol): slot(index) for index, symbol in enumerate(source.variables)}
    return replace(meaning(reader.read(source.expr)).value, slots)
