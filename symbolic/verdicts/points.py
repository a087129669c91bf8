"""A witness in the statement's own terms: a measure by its atoms, and a sequence by its values."""

from collections.abc import Iterator
from typing import NamedTuple

from ..kernel.evaluation import Value, evaluate, literal_term
from ..kernel.meaning import Witness, meaning, slots_of, with_functions
from ..kernel.scopes import instantiate
from ..kernel.terms import (
    FUNCTIONS,
    MEASURES,
    ONE,
    OVER_A_RANGE,
    ZERO,
    Statement,
    Term,
    dimensions,
    fold,
    make,
    number,
    product,
    rebuild,
    replace,
    subterms,
    total,
    whole_number,
    zero_like,
)
from ..kernel.theories.measures import Atoms
from ..kernel.variables import functions
from ..notation.plain import Printer
from ..notation.spellings import RANGES
from .applications import inputs, order_of
from .passages import Phrase, joined, spelled, together
from .witness_values import shortest

MOST_SHOWN = 12  # Atoms of a measure, or values of a sequence.
_MOST_VISITS = 20_000
_SHORT_FORMULA = 5


class Measure(NamedTuple):
    """Each atom has a weight, and a value for each variable. `is_whole` if none is left out."""

    variables: tuple[Term, ...]
    atoms: list[tuple[Term, tuple[Term, ...]]]
    is_whole: bool


def _variables(witness: Witness) -> dict[Term, Term]:
    return {key: value for key, value in witness.items() if isinstance(key, Term)}


def _at(term: Term, witness: Witness) -> Term:
    """A core term's value, with its rational parts worked out."""
    closed = with_functions(replace(term, _variables(witness)), witness)
    values: dict[Term, Value] = {}
    if literal := literal_term(evaluate(closed, values)):
        return literal

    def visit(part: Term, below: list[Term]) -> Term:
        zero = zero_like(part)
        if part.operator == "add":
            return total((each for each in below if each is not zero), zero)
        if part.operator == "multiply":
            return zero if ZERO in below else product(each for each in below if each is not ONE)
        return rebuild(part, below)

    literals = {part: literal_term(value) for part, value in values.items()}
    return fold(closed, visit, {part: each for part, each in literals.items() if each})


def measures(statement: Statement, witness: Witness, most: int | None = None) -> list[Measure]:
    """The witness leaves out weights or values that nothing depends on. Any will do for those."""

    def chosen(part: Term, otherwise: Term) -> Term:
        return _at(part if part.data[0] in witness else otherwise, witness)

    found = []
    for formula in statement.assumptions:
        if formula.operator not in MEASURES:
            continue
        variables = formula.arguments[1:]
        hidden = Atoms(variables)
        if hidden.count not in witness:
            continue
        count = whole_number(_at(hidden.count, witness))
        atoms = [
            (
                chosen(hidden.weight(place), ONE),
                tuple(chosen(hidden.value(each, place), zero_like(each)) for each in variables),
            )
            for place in map(number, range(1, (count or 0) + 1)[:most])
        ]
        found.append(Measure(variables, atoms, len(atoms) == count))
    return found


def own_part(statement: Statement, witness: Witness) -> Witness:
    """Without the hidden parts of the measures."""
    own = {*subterms(*statement.formulas), *functions(*statement.formulas)}
    return {key: value for key, value in witness.items() if key in own}


def assignments(statement: Statement, witness: Witness) -> list[tuple[Term, Term]]:
    """Pairs of terms, with each function applied to named arguments, or at its few integers."""
    if not witness:
        return []
    applications, known = functions(*statement.formulas), _variables(witness)
    sequences, pairs = _sequences(statement, witness), []
    for key, value in own_part(statement, witness).items():
        if isinstance(key, Term):
            pairs.append((key, value))
        elif key in sequences and len(subterms(value)) > _SHORT_FORMULA:
            pairs += [(each, _plain(shortest(_at(each, witness)))) for each in sequences[key]]
        else:
            pairs.append(_defined(applications[key], value, known))
    return pairs


def _plain(value: Term) -> Term:
    return value.arguments[0] if value.operator == "matrix" and value.data == (1, 1) else value


def _defined(application: Term, body: Term, values: dict[Term, Term]) -> tuple[Term, Term]:
    sizes = {size: values[size] for size in dimensions(application) if size in values}
    slots = [replace(each, sizes) for each in slots_of(application)]
    names = {}
    for place, each in enumerate(slots, start=1):
        letter = "U" if each.shape and each.columns is not ONE else "u"
        name = f"{letter}{place}" if slots[1:] else letter
        names[each] = make(each.operator, *each.arguments, data=name)
    if application.operator == "apply":
        data = application.data[0], (0,) * len(slots), application.data[2]
        return make("apply", *names.values(), data=data), replace(body, names)
    head = make("mapping", body.rows, body.columns, *names.values(), data=(application.data[0], ()))
    return head, replace(_plain(body), names)


def _sequences(statement: Statement, witness: Witness) -> dict[str, list[Term]]:
    """Each function that is used only by its values at a few integers, with those uses in order."""
    operators = {term.operator for term in subterms(*statement.formulas)}
    if operators.isdisjoint(RANGES):
        return {}
    uses: dict[str, dict[tuple[int, ...], Term]] = {}
    others = set()
    for visits, term in enumerate(_unrolled(statement, witness)):
        if visits > _MOST_VISITS:
            return {}
        if term.operator not in FUNCTIONS:
            continue
        is_mapping = term.operator == "mapping"
        point, is_slope = inputs(term), order_of(term)
        is_plain = not is_slope and not term.loose and not any(each.shape for each in point)
        place = [whole_number(_at(each, witness)) for each in point if is_plain]
        integers = tuple(each for each in place if each is not None)
        if len(integers) < len(point):
            others.add(term.data[0])
        else:
            applied = rebuild(term, [*term.arguments[: 2 * is_mapping], *map(number, integers)])
            uses.setdefault(term.data[0], {})[integers] = applied
    return {
        name: [places[each] for each in sorted(places)]
        for name, places in uses.items()
        if name not in others and len(places) <= MOST_SHOWN
    }


def _unrolled(statement: Statement, witness: Witness) -> Iterator[Term]:
    """The subterms at the witness's variables, with each short range written out."""
    values = _variables(witness)
    waiting, seen = [replace(meaning(x).value, values) for x in statement.formulas], set()
    while waiting:
        if (term := waiting.pop()) in seen:
            continue
        seen.add(term)
        yield term
        parts = list(term.arguments)
        if term.operator in OVER_A_RANGE and not term.loose:
            low, high = (whole_number(_at(end, witness)) for end in parts[1:])
            if low is not None and high is not None and high - low < MOST_SHOWN:
                parts[:1] = [instantiate(parts[0], number(i)) for i in range(low, high + 1)]
        waiting += parts


def values(statement: Statement, witness: Witness, most_atoms: int = MOST_SHOWN) -> list[Phrase]:
    phrases: list[Phrase] = [(key, " = ", value) for key, value in assignments(statement, witness)]
    for variables, atoms, is_whole in measures(statement, witness, most_atoms):
        listed = [("weight ", weight, " at ", *together(place)) for weight, place in atoms]
        listed += [] if is_whole else [("…",)]
        phrases.append((*together(variables), " ~ {", *joined(listed), "}"))
    return phrases


def point(statement: Statement, witness: Witness) -> str:
    brief = Printer(*statement.formulas, *witness.values()).brief
    return spelled(joined(values(statement, witness)), brief)
