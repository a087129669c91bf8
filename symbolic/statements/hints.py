"""A user's suspected counterexample, as a witness for the statement."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from ..kernel.meaning import Witness, meaning, slot, slots_of
from ..kernel.terms import (
    MEASURES,
    ONE,
    Term,
    dimensions,
    make,
    normal_size,
    number,
    product,
    replace,
    total,
    zero_like,
)
from ..kernel.theories.measures import Atoms
from ..kernel.variables import free_variables, functions
from .errors import StatementError
from .from_sympy import Reader
from .statement import Reading
from .symbols import in_words

# Whose hint it is, a term of the statement, and the term that the hint puts in its place.
_Fit = tuple[str, Term, Term]
_MOST_ATOMS = 50


def read_hint(reading: Reading, hint: Mapping[Any, Any] | None) -> Witness:
    """Keys are symbols, functions or their names, or the tuple of a measure's variables.

    The sizes follow from the matrices.
    """
    if hint is not None and not isinstance(hint, Mapping):
        raise StatementError("hint must be a dict from symbols to values, such as {x: 2}")
    formulas = reading.statement.formulas
    variables = {term.data: term for term in free_variables(*formulas)}
    applications = functions(*formulas)
    groups = [x.arguments[1:] for x in reading.statement.assumptions if x.operator in MEASURES]
    measured = {term.data: term for group in groups for term in group}
    # A symbol has another name in the statement if a bound variable took its own.
    renamed = {reading.originals.get(term): name for name, term in (variables | measured).items()}
    witness: dict[Term | str, Term] = {}
    fits: list[_Fit] = []
    for key, source in (hint or {}).items():
        keys = key if isinstance(key, tuple | sympy.Tuple) else [key]
        names = [renamed.get(each) or str(getattr(each, "name", each)) for each in keys]
        name = ", ".join(names)
        if keys is key or (name in measured and name not in variables):
            if sorted(names) not in [sorted(term.data for term in group) for group in groups]:
                known_names = "; ".join(", ".join(term.data for term in group) for group in groups)
                raise StatementError(
                    f"the hint gives a measure for {name}, but the statement has "
                    + (f"one only for {known_names}" if groups else "none")
                )
            witness |= _measure(name, [measured[each] for each in names], source, fits)
        elif name in applications:
            witness[name] = _body(applications[name], source, fits)
        elif name in variables:
            variable = variables[name]
            if name in measured and isinstance(source, list) and not variable.shape:
                raise StatementError(
                    f"{name} is also free in the statement, so the hint for {name} is that value. "
                    f"Give its measure under a tuple, as in {{({name},): [(weight, value)]}}"
                )
            witness[variable] = _value(name, source, bool(variable.shape))
            fits.append((name, variable, witness[variable]))
        else:
            known_names = ", ".join([*variables | measured, *applications])
            raise StatementError(f"the hint names {name}, but the statement has only {known_names}")
    return _with_sizes(witness, fits)


def _with_sizes(witness: dict[Term | str, Term], fits: list[_Fit]) -> Witness:
    for _, wanted, found in fits:
        for size, actual in zip(wanted.shape or (), found.shape or (), strict=False):
            if size.operator == "variable" and actual.operator == "number":
                witness.setdefault(size, actual)
    needed = dimensions(*(term for _, *terms in fits for term in terms))
    for size in needed:
        value = witness.get(size)
        if value is None or value.operator != "number" or value.data.q != 1 or value.data < 1:
            raise StatementError(f"the hint needs a positive integer for the size {size.data}")
    sizes = {size: witness[size] for size in needed}
    for name, *terms in fits:
        shapes = [[normal_size(replace(size, sizes)) for size in x.shape or ()] for x in terms]
        if shapes[0] != shapes[1]:
            wanted, found = (replace(slot(0, each.shape), sizes) for each in terms)
            raise StatementError(
                f"the hint for {name} has the wrong shape: {in_words(found)} in the place of "
                f"{in_words(wanted)}"
            )
    return {key: replace(value, sizes) for key, value in witness.items()}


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


def _measure(name: str, variables: list[Term], source: Any, fits: list[_Fit]) -> Witness:
    """The hidden parts of a measure, from a list of (weight, value)."""

    def is_list(thing: Any, length: int | None = None) -> bool:
        return isinstance(thing, list | tuple | sympy.Tuple) and length in (None, len(thing))

    is_joint = len(variables) > 1
    if not is_list(source) or not all(
        is_list(atom, 2) and (not is_joint or is_list(atom[1], len(variables))) for atom in source
    ):
        value = f"({name})" if is_joint else name
        raise StatementError(f"the hint for {name} must be a list of (weight, {value}) pairs")
    if len(source) > _MOST_ATOMS:
        raise StatementError(f"the hint for {name} can have at most {_MOST_ATOMS} atoms")
    hidden = Atoms(variables)
    weights = [_value(f"a weight of {name}", weight, False) for weight, _ in source]
    parts: dict[Term | str, Term] = {hidden.count: number(len(source))}
    parts[hidden.weight(ONE).data[0]] = _through(weights, ONE)
    for place, variable in enumerate(variables):
        given = (value[place] if is_joint else value for _, value in source)
        values = [_value(variable.data, each, bool(variable.shape)) for each in given]
        fits += [(variable.data, variable, each) for each in values or [zero_like(variable)]]
        if len({each.shape for each in values}) > 1:
            raise StatementError(f"the hint gives {variable.data} values of different shapes")
        parts[variable.data] = _through(values, variable)
    return parts


def _through(values: Sequence[Term], like: Term) -> Term:
    """The polynomial with these values at 1, 2, and so on."""
    places = range(1, len(values) + 1)
    return total(
        (
            product([*((slot(0) - k) / (j - k) for k in places if k != j), value])
            for j, value in zip(places, values, strict=True)
        ),
        zero_like(like),
    )


def _body(application: Term, source: Any, fits: list[_Fit]) -> Term:
    name, wanted = application.data[0], slots_of(application)
    if not isinstance(source, sympy.Lambda) or len(source.variables) != len(wanted):
        raise StatementError(f"the hint for {name} must be a Lambda of {len(wanted)} argument(s)")
    reader = Reader()
    variables = [reader.read(symbol) for symbol in source.variables]
    body = meaning(reader.read(source.expr)).value
    if application.shape == (ONE, ONE) and body.sort == "s":
        body = make("matrix", body, data=(1, 1))
    fits += [(name, *pair) for pair in zip([application, *wanted], [body, *variables], strict=True)]
    return replace(body, {each: slot(place, each.shape) for place, each in enumerate(variables)})
