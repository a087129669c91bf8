"""Formulas that are read together, written whole, with a name for each large part that repeats.

A name is a macro. Its parameters are the part's variables that something on the sheet binds, so
S(x) under a sum over x and S(y) under one over y have one definition. So has S(x(k)), at an atom.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, Protocol

from ..kernel.errors import TooLarge
from ..kernel.terms import FUNCTIONS, MEANS, ONE, VARIABLES, Term, fold, named_by, subterms
from ..kernel.variables import free_variables
from .binders import SLOPES, binds
from .conventional import hides_a_size
from .plain import Printer
from .printer import Notation, Text

# The letters of a part that is worth a name: if it has more than two uses, and if it has two.
_SHORTEST, _SHORTEST_PAIR = 18, 28
_PER_PARAMETER = 4
_DEEPEST = 14  # A part that nests deeper is named even if it occurs once.
_LARGEST_RENAMED = 400  # A longer part is the same only as itself, which is quicker to see.
_MOST_CHARACTERS = 200_000
_SHOWS_ITS_SIZE = ("matrix_variable", "mapping", "matrix", "ones", "tabulate")


class Style(Protocol):
    """Plain text or LaTeX."""

    def displayed(self, term: Term) -> Term: ...
    def notation(self, displayed: Sequence[Term]) -> Notation: ...
    def label(self, number: int) -> str: ...


class _Ruler(Printer):
    """Its texts are as long as the formulas look: a name is one letter, and a number one digit."""

    def write(self, term: Term, parts: Sequence[Text]) -> Text:
        is_long = term.operator == "number" and term.data.height_bits() > 4
        return Text("9") if is_long else super().write(term, parts)

    def name(self, term: Term) -> str:
        return "x"


class _Written(NamedTuple):
    text: Text
    measure: Text
    depth: int


class _Definition(NamedTuple):
    label: str
    places: list[int]  # Of its parameters, among the part's bindable variables.


class Sheet:
    """Writes any of `terms`. After each, `new_definitions` has the names that it brought in.

    It raises `Rejected` if a term is too long even with names.
    """

    def __init__(self, style: Style, terms: Iterable[Term]) -> None:
        self._style, self._ruler = style, _Ruler()
        self._displayed = {term: style.displayed(term) for term in dict.fromkeys(terms)}
        self._notation = style.notation([*self._displayed.values()])
        self._notation.digits = None
        everything = subterms(*self._displayed.values())
        binders = [term for term in everything if binds(term)]
        self._bindable = {x for term in binders for x in named_by(term.operator, term.arguments)}
        means = (term for term in binders if term.operator in MEANS)
        self._measured = {x.data for term in means for x in term.arguments[1:]}
        self._differentiated = {x.arguments[0] for x in binders if x.operator in SLOPES}
        self._measures: dict[Term, Text] = {}
        self._keys: dict[Term, Hashable] = {}
        self._uses: dict[Hashable, int] = {}  # Of the parts of long terms.
        self._definitions: dict[Hashable, _Definition] = {}
        self._new: list[tuple[str, str]] = []
        self._texts: dict[Term, str] = {}

    def shorten(self, terms: Iterable[Term], longest: int) -> None:
        """From now on, name the repeated parts of the terms with more than `longest` letters."""
        roots = dict.fromkeys(self._displayed[term] for term in terms)
        long = subterms(*(root for root in roots if self._length(root) > longest))
        distinct = {self._key(term): term for term in subterms(*roots)} if long else {}
        inner = (part for term in distinct.values() for part in term.arguments)
        counts = Counter(map(self._key, (*roots, *inner)))
        self._uses |= {key: counts[key] for key in map(self._key, long) if counts[key] > 1}

    def write(self, term: Term) -> str:
        if term not in self._texts:
            root = self._displayed[term]
            self._notation.shows_sizes = hides_a_size(root)
            self._texts[term] = fold(root, self._visit, children=self._children).text.text
        return self._texts[term]

    def new_definitions(self) -> list[tuple[str, str]]:
        """Each name with what it stands for, after those that it uses."""
        new, self._new = self._new, []
        return new

    def _length(self, term: Term) -> int:
        """With nothing named. It stops counting a little past the largest that matters."""

        def visit(part: Term, below: list[Text]) -> Text:
            text = self._ruler.write(part, below)
            return Text("x" * 2 * _LARGEST_RENAMED) if text.text[2 * _LARGEST_RENAMED :] else text

        return len(fold(term, visit, self._measures).text)

    def _key(self, term: Term) -> Hashable:
        """Shared by parts that differ only in the letters of their bindable variables."""
        if term not in self._keys:
            is_compared = self._bindable and _SHORTEST <= self._length(term) <= _LARGEST_RENAMED
            self._keys[term] = self._without_letters(term) if is_compared else term
        return self._keys[term]

    def _without_letters(self, term: Term) -> Hashable:
        parts = self._parts(term)
        places = {part: place for place, part in enumerate(parts)}
        # The letter under a mean says which measure is meant.
        kept = {x for part in places if part.operator in MEANS for x in part.arguments[1:]}
        return tuple(
            (part.shape, part if part in kept else None)
            if parts[part]
            else (part.operator, repr(part.data), part.shape, *map(places.get, part.arguments))
            for part in places
        )

    def _parts(self, term: Term) -> dict[Term, bool]:
        """Its subterms down to the bindable variables and atoms, with whether each is one."""
        binders = (x for x in subterms(term) if binds(x))
        bound = {each for x in binders for each in named_by(x.operator, x.arguments)}

        def is_variable(part: Term) -> bool:
            if part.operator in FUNCTIONS and part.data[0] in self._measured:
                return bound.isdisjoint(subterms(part))
            return part in self._bindable

        def children(part: Term) -> Sequence[Term]:
            return () if is_variable(part) or part.operator in VARIABLES else part.arguments

        parts: dict[Term, bool] = {}
        fold(term, lambda part, _: is_variable(part), parts, children)
        return parts

    def _variables(self, term: Term) -> list[Term]:
        return [part for part, is_variable in self._parts(term).items() if is_variable]

    def _can_be_named(self, term: Term) -> bool:
        """Not if the form around it depends on its own, as in ∇f(y) or a row of blocks."""
        if term.sort == "f" or term.operator in (*VARIABLES, "number", "beside") or term.loose:
            return False
        self._length(term)
        if term.operator == "power" and self._measures[term].factors:
            return False  # It would stand above the line that it belongs under.
        is_call = self._measures[term].call is not None
        return not (is_call and (term in self._differentiated or term.shape == (ONE, ONE)))

    def _defined(self, term: Term) -> _Definition | None:
        is_possible = self._definitions and self._can_be_named(term)
        return self._definitions.get(self._key(term)) if is_possible else None

    def _children(self, term: Term) -> Sequence[Term]:
        return () if self._defined(term) else term.arguments

    def _visit(self, term: Term, parts: list[_Written]) -> _Written:
        if definition := self._defined(term):
            return self._use(definition, term)
        written = _Written(
            self._notation.write(term, [part.text for part in parts]),
            self._ruler.write(term, [part.measure for part in parts]),
            _nests(term) + max((part.depth for part in parts), default=0),
        )
        if len(written.text.text) > _MOST_CHARACTERS:
            raise TooLarge("the formula is too long to write out")
        length = len(written.measure.text)
        uses = self._uses.get(self._key(term), 1) if length >= _SHORTEST else 0
        is_wanted = uses > 1 or (uses and written.depth > _DEEPEST)
        if not is_wanted or not self._can_be_named(term) or _needs_its_neighbours(term):
            return written
        free = set(free_variables(term))
        variables = enumerate(self._variables(term))
        places = [place for place, x in variables if x in free or x.operator in FUNCTIONS]
        if length < (_SHORTEST_PAIR if uses == 2 else _SHORTEST) + _PER_PARAMETER * len(places):
            return written
        definition = _Definition(self._style.label(len(self._definitions) + 1), places)
        self._definitions[self._key(term)] = definition
        use = self._use(definition, term)
        self._new.append((use.text.text, written.text.text))
        return use

    def _use(self, definition: _Definition, term: Term) -> _Written:
        variables = self._variables(term) if definition.places else []
        names = [fold(variables[place], self._notation.write).text for place in definition.places]
        text = definition.label + (self._notation.brackets % ", ".join(names) if names else "")
        return _Written(Text(text), Text("xx" + "x" * _PER_PARAMETER * len(names)), 1)


def _nests(term: Term) -> bool:
    """Whether it puts brackets, or the like, around an argument."""
    if term.operator == "multiply":
        return any(factor.operator == "add" for factor in term.arguments)
    return term.operator not in ("add", "and", "or")


def _needs_its_neighbours(term: Term) -> bool:
    """As 2·I does, whose size only the matrices beside it show."""
    return bool(term.shape) and all(x.operator not in _SHOWS_ITS_SIZE for x in subterms(term))
