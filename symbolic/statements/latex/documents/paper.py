"""A paper's directives and displays, as the claims that they make."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ....kernel.terms import MEANS, Term, subterms
from ....kernel.variables import free_variables
from ....notation.plain import show
from ...errors import StatementError
from ...from_sympy import Reader
from ...statement import Reading, assemble
from ...text.exponents import unstated
from ..formulas.assembly import completed, names_in, restrict_measures
from ..formulas.context import Context
from ..formulas.formula import Formula, read_formulas
from ..formulas.names import WHOLE, Names, Undeclared
from ..formulas.properties import with_words_marked
from ..formulas.ties import refuse_a_definition_at_one_point, refuse_tied_names
from ..source.atoms import Atoms
from ..source.events import Boundary, Directive, Display
from ..source.files import scanner_of
from ..source.tokens import Place, Token
from .declarations import declared
from .undeclared import UndeclaredNames

MOST_CLAIMS, MOST_REFUSALS = 10_000, 20


@dataclass(frozen=True)
class Link:
    """One step of a checked display."""

    reading: Reading
    place: Place
    expected: str
    label: str | None


@dataclass(frozen=True)
class _Hypothesis:
    formula: Formula

    @cached_property
    def names(self) -> set[str]:
        return names_in(self.formula.term)


@dataclass(frozen=True)
class _Scope:
    names: Names
    measures: dict[str, str]
    hypotheses: tuple[_Hypothesis, ...] = ()


def read_paper(file: Path, name: str) -> list[Link]:
    """`name` is what to call the file in a message. Raises `StatementError`."""
    paper = _Paper()
    try:
        for event in scanner_of(file, name).events():
            paper.take(event)
    except StatementError as error:
        paper.refuse(error)
    comment = "%% covarify: %s" if file.suffix.lower() == ".tex" else "<!-- covarify: %s -->"
    problems = list(paper.refusals)
    if problems[MOST_REFUSALS:]:
        problems[MOST_REFUSALS:] = [f"and {len(problems) - MOST_REFUSALS} more"]
    if paper.undeclared:
        problems.append(paper.undeclared.message(comment))
    if problems:
        raise StatementError("\n".join(problems))
    if not paper.links:
        Place(name, 1).refuse(f"nothing is checked. Put `{comment % 'check'}` before a display")
    return paper.links


class _Paper:
    def __init__(self) -> None:
        self.links: list[Link] = []
        self.undeclared = UndeclaredNames()
        self._scope = _Scope(Names(), {})
        self._outer: list[_Scope] = []
        self.refusals: dict[str, None] = {}  # An ordered set.

    def refuse(self, error: StatementError) -> None:
        """Reading goes on, to list them all. Those after an undeclared name may be its fault."""
        if not self.undeclared:
            self.refusals[str(error)] = None

    def take(self, event: Directive | Display | Boundary) -> None:
        if isinstance(event, Boundary):
            if event.opens:
                self._outer.append(self._scope)
                self._scope = replace(self._scope, measures=dict(self._scope.measures))
            else:
                self._scope = self._outer.pop()
        elif isinstance(event, Display):
            self._display(event)
        elif event.word == "reset":
            self._scope = _Scope(Names(), {})
        elif event.word == "given" and event.rest:
            text = with_words_marked(event.rest, event.place)
            self._assume(self._read(event.atoms(text), event.place, are_given=True))
        elif not event.awaits_a_display:
            self._declare(event)

    def _declare(self, directive: Directive) -> None:
        names = self._scope.names
        for atoms, new in declared(directive, self._scope.names):
            old = names.declared.get(new.name)
            if old and {old.kind, new.kind} == {"integer", "size"}:
                new = old if old.kind == "size" else new
            elif old and old != new:
                shapes = (
                    x.term or y for x in names.declared.values() for y in (*x.sizes, x.term) if y
                )
                if old.kind == "size" and new.name in names_in(
                    *(x for x in shapes if x is not old.term)
                ):
                    directive.place.refuse(f"{new.name} is a size. Use another name, or `reset`")
                if any(new.name in hypothesis.names for hypothesis in self._scope.hypotheses):
                    directive.place.refuse(
                        f"{new.name} is declared otherwise above, and a `given` uses it. "
                        "Use another name, or `reset`"
                    )
            names = names.adding(atoms, new)
        self._scope = replace(self._scope, names=names)

    def _read(self, atoms: Atoms, place: Place, are_given: bool) -> list[Formula]:
        given = [hypothesis.formula.term for hypothesis in self._scope.hypotheses]
        context = Context(self._scope.names, self._scope.measures, given)
        try:
            return read_formulas(atoms, context, are_given) or place.refuse("this display is empty")
        except Undeclared as error:
            self.undeclared.add(atoms, context.names, error.args[0])
        except StatementError as error:
            self.refuse(error)
        return []

    def _assume(self, formulas: Iterable[Formula]) -> None:
        hypotheses = (*self._scope.hypotheses, *map(_Hypothesis, formulas))
        self._scope = replace(self._scope, hypotheses=hypotheses)

    def _display(self, display: Display) -> None:
        if display.troubles:
            return self.refuse(display.troubles[0])
        is_given = display.asker.word == "given"
        formulas = self._read(display.atoms, display.place, is_given)
        if is_given or self.undeclared:
            return self._assume(formulas if is_given else ())
        if len(self.links) + len(formulas) > MOST_CLAIMS:
            display.place.refuse(f"a paper can have {MOST_CLAIMS:,} claims. Split it")
        expected = "refuted" if display.asker.rest else "proved"
        for goal in formulas:
            hypotheses = _bearing_on(goal.term, self._scope.hypotheses)
            try:
                reading = _reading(goal, hypotheses, self._scope.names)
            except StatementError as error:
                return self.refuse(error)
            self.links.append(Link(reading, goal.place, expected, _label(goal, display.labels)))


def _label(goal: Formula, labels: list[Token]) -> str | None:
    """A display's one label is for all of it. Of several, each is for the rows up to its own."""
    later = (
        x for x in labels if x.place.file == goal.place.file and x.place.line >= goal.place.line
    )
    found = next(later, labels[-1] if labels else None)
    return found.text if found else None


def _bearing_on(goal: Term, hypotheses: Iterable[_Hypothesis]) -> list[Formula]:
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


def _reading(goal: Formula, hypotheses: list[Formula], names: Names) -> Reading:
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
