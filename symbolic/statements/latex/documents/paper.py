"""A paper's directives and displays, as the claims that they make."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...errors import StatementError
from ...limits import seconds
from ...statement import Reading
from ..formulas.context import Context, Use, names_in
from ..formulas.formula import Formula, read_formulas
from ..formulas.names import Names, Undeclared
from ..formulas.properties import with_words_marked
from ..source.atoms import Atoms
from ..source.events import Boundary, Directive, Display
from ..source.files import scanner_of
from ..source.tokens import Place, Token
from .declarations import declared
from .definitions import Definitions
from .links import Hypothesis, bearing_on, reading_of
from .undeclared import UndeclaredNames

MOST_CLAIMS, MOST_REFUSALS = 10_000, 20
_SECONDS = 10.0


@dataclass(frozen=True)
class Link:
    """One step of a checked display."""

    reading: Reading
    place: Place
    expected: str
    label: str | None
    seconds: float  # For its search.


@dataclass(frozen=True)
class _Scope:
    names: Names
    measures: dict[str, str]
    hypotheses: tuple[Hypothesis, ...] = ()
    uses: dict[str, frozenset[Use]] = field(default_factory=dict)
    definitions: Definitions = field(default_factory=Definitions)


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
        self._seconds = _SECONDS  # A `reset` keeps it.
        self._outer: list[tuple[_Scope, float]] = []
        self.refusals: dict[str, None] = {}  # An ordered set.

    def refuse(self, error: StatementError) -> None:
        """Reading goes on, to list them all. Those after an undeclared name may be its fault."""
        if not self.undeclared:
            self.refusals[str(error)] = None

    def take(self, event: Directive | Display | Boundary) -> None:
        if isinstance(event, Boundary):
            if event.opens:
                self._outer.append((self._scope, self._seconds))
                measures, uses = dict(self._scope.measures), dict(self._scope.uses)
                self._scope = replace(self._scope, measures=measures, uses=uses)
            else:
                self._scope, self._seconds = self._outer.pop()
        elif isinstance(event, Display):
            self._display(event)
        elif event.word == "reset":
            self._scope = _Scope(Names(), {})
        elif event.word == "timeout":
            self._seconds = _seconds_in(event)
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
        context = Context(self._scope.names, self._scope.measures, given, self._scope.uses)
        try:
            return read_formulas(atoms, context, are_given) or place.refuse("this display is empty")
        except Undeclared as error:
            self.undeclared.add(atoms, context.names, error.args[0])
        except StatementError as error:
            self.refuse(error)
            if self.undeclared:
                self.undeclared.add(atoms, context.names, None)
        return []

    def _assume(self, formulas: Iterable[Formula]) -> None:
        for formula in formulas:
            hypotheses = (*self._scope.hypotheses, Hypothesis(formula))
            definitions = self._scope.definitions.adding(formula, self._scope.names)
            self._scope = replace(self._scope, hypotheses=hypotheses, definitions=definitions)

    def _define(self, link: Formula) -> Formula | None:
        """Assume the link. If its name is defined already, give it back as a claim."""
        if place := self._scope.definitions.earlier(link):
            note = f"the left side is defined at {place}, so this link is a claim"
            return replace(link, notes=(*link.notes, note))
        self._scope.definitions.require_a_definition(link, self._scope.names)
        self._assume([link])
        return None

    def _display(self, display: Display) -> None:
        if display.troubles:
            return self.refuse(display.troubles[0])
        is_given = display.asker.word == "given"
        defines = display.asker.word == "define"
        formulas = self._read(display.atoms, display.place, is_given or defines)
        if is_given or self.undeclared:
            return self._assume(formulas if is_given else ())
        if len(self.links) + len(formulas) > MOST_CLAIMS:
            display.place.refuse(f"a paper can have {MOST_CLAIMS:,} claims. Split it")
        if defines and formulas and not any(each.subject for each in formulas):
            display.place.refuse(
                "no chain here starts with a name and =, so nothing is defined. Use `check`, and "
                "state the first link in a `given`"
            )
        expected = "refuted" if display.asker.rest.startswith("refuted") else "proved"
        for formula in formulas:
            try:
                goal = self._define(formula) if defines and formula.subject else formula
                if goal is None:
                    continue
                hypotheses = bearing_on(goal.term, self._scope.hypotheses)
                reading = reading_of(goal, hypotheses, self._scope.names)
            except StatementError as error:
                return self.refuse(error)
            label = _label(goal, display.labels)
            self.links.append(Link(reading, goal.place, expected, label, self._seconds))


def _seconds_in(directive: Directive) -> float:
    try:
        return seconds(float(directive.rest.removesuffix(".").removesuffix("s")))
    except ValueError:
        directive.place.refuse("write `timeout 60`, with the seconds for each link's search")


def _label(goal: Formula, labels: list[Token]) -> str | None:
    """A display's one label is for all of it. Of several, each is for the rows up to its own."""
    later = (
        x for x in labels if x.place.file == goal.place.file and x.place.line >= goal.place.line
    )
    found = next(later, labels[-1] if labels else None)
    return found.text if found else None
