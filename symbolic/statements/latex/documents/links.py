"""One link of a display, with the hypotheses that bear on it, as a statement to prove."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ....kernel.terms import MEANS, Term, subterms
from ....kernel.variables import free_variables
from ....notation.plain import show
from ...errors import StatementError
from ...from_sympy import Reader
from ...statement import Reading, assemble
from ...text.exponents import unstated
from ..formulas.assembly import completed, restrict_measures
from ..formulas.context import head_of, names_in
from ..formulas.formula import Formula
from ..formulas.names import WHOLE, Names
from ..formulas.ties import lone_indices, refuse_a_definition_at_one_point, refuse_tied_names


@dataclass(frozen=True)
class Hypothesis:
    formula: Formula

    @cached_property
    def names(self) -> set[str]:
        return names_in(self.formula.term)


def bearing_on(goal: Term, hypotheses: Iterable[Hypothesis]) -> list[Formula]:
    """Those that share a name or a size with the goal, or with another that does."""
    names, rest = names_in(goal), list(hypotheses)
    kept: set[int] = set()
    while found := [
        at for at, x in enumerate(rest) if at not in kept and (x.names & names or not x.names)
    ]:
        kept.update(found)
        names.update(*(rest[at].names for at in found))
    return [rest[at].formula for at in sorted(kept)]


def _refuse_a_term_named_apart(goal: Formula, used: set[str], names: Names) -> None:
    """A declared x_0 would be unrelated to the term x_0 of a sequence x."""
    wholes = {name for name, each in names.declared.items() if each.kind in WHOLE}
    for name in sorted(used):
        stem, _, index = name.partition("_")
        sequence = names.declared.get(stem)
        is_a_step = all(x.isdecimal() or x in wholes for x in re.split("[-+]", index.strip("{}")))
        if stem in used and sequence and sequence.kind == "sequence" and is_a_step:
            goal.place.refuse(
                f"{name} is declared as a name, so it would be no term of the sequence {stem}. "
                "Remove that declaration"
            )


def _lacks_a_definition(goal: Formula, hypotheses: list[Formula], names: Names) -> str | None:
    """The name on the left of a first link, if nothing else speaks of it."""
    name = head_of(goal.subject) if goal.subject else None
    if name is None or any(name in names_in(each.term) for each in hypotheses):
        return None
    equation = next(x for x in reversed(subterms(goal.term)) if x.operator == "equal")
    is_a_step = name in names.declared and names.declared[name].kind == "sequence"
    return name if is_a_step or name not in names_in(equation.arguments[1]) else None


def reading_of(goal: Formula, hypotheses: list[Formula], names: Names) -> Reading:
    reader = Reader()
    formulas = completed([goal, *hypotheses], names, reader)
    first, *given = (formula.term for formula in formulas)
    refuse_tied_names(formulas, given, names)
    refuse_a_definition_at_one_point(formulas[0], formulas[1:])
    _refuse_a_term_named_apart(goal, names_in(first, *given), names)
    restrict_measures(formulas, names, reader.symbols)
    # What holds for each value of a random variable is now said of its measure.
    averaged = {
        x for term in subterms(first, *given) if term.operator in MEANS for x in term.arguments[1:]
    }
    averaged = averaged.intersection(names.of_kind("random")).difference(free_variables(first))
    given = [term for term in given if not averaged or averaged.isdisjoint(free_variables(term))]
    reader.notes += dict.fromkeys(note for formula in formulas for note in formula.notes)
    reader.notes += (
        f"a hypothesis holds for one {index} only, as it has no \\forall {index}"
        for index in lone_indices(first, given, names)
    )
    if name := _lacks_a_definition(goal, hypotheses, names):
        reader.notes.append(
            f"nothing is given about {name}. If this link defines it, write `define` for `check`"
        )
    try:
        reading = assemble(reader, first, given)
    except StatementError as error:
        goal.place.refuse(re.sub(r"\s+", " ", str(error)))
    for formula in formulas[1:]:
        if part := unstated(formula.term, reading.statement):
            formula.place.refuse(
                f"{show(part, 40)} is in a matrix's power, so declare it as an integer"
            )
    return reading
