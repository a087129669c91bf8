"""Universal claims: over a variable's values, over an interval, or over a range of integers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ....kernel.errors import Rejected
from ....kernel.terms import ONE, TRUE, ZERO, Shape, Term, all_of, conjuncts, make, sized, variable
from ....kernel.variables import free_variables
from ...symbols import assumptions_of
from ...text import binders, shapes
from ..source.atoms import Atom, Atoms, outermost, spelled, split
from ..source.commands import RELATIONS
from ..source.tokens import Place
from . import ranges
from .names import WHOLE, Undeclared, can_be_a_name

if TYPE_CHECKING:
    from .parser import Parser

_FORMS = "write \\forall y: ..., \\forall y > 0: ..., or \\forall t \\in [0, T-1]: ..."


class Link(NamedTuple):
    """One step of a chain, at the place of its relation. Inside a bracket it may be a value."""

    formula: Term
    place: Place
    subject: Term | None = None  # The left side, if a name or its entry starts a chain with =.


def guard(parser: Parser, name: Term, *conditions: Term) -> Term:
    """The conditions, and what the variable is declared to be."""
    declared = (each for each in parser.names.declared.values() if each.term is name)
    assumed = [x for each in declared for x in assumptions_of(each.original, name)]
    return all_of([*assumed, *(each for formula in conditions for each in conjuncts(formula))])


def space(parser: Parser, atom: Atom) -> Shape | None:
    """The shape of a point of ℝ, ℝⁿ or ℝ^{m×n}."""
    if not atom.is_letter("R") or not atom.font or atom.below:
        raise Rejected(f"the set {spelled([atom])} is not known. Write inequalities")
    sizes = [parser.scalar(part) for part in split(atom.above, "×")] if atom.above else []
    if sizes[2:]:
        raise Rejected("an array has two sizes at most")
    return sized(*[*sizes, ONE][:2]) if sizes else None


def quantified(parser: Parser) -> list[Link]:
    """It covers all that follows it, and each link of that alone."""
    parser.take()
    rest = parser.atoms[parser.position :]
    colon = next((at for at, atom in outermost(rest) if atom.is_sign(":")), 0)
    if not colon:
        raise Rejected(_FORMS)
    parser.take(colon + 1)
    headers = [x[:-1] if x and x[-1].is_sign(",") else x for x in split(rest[:colon], "∀")]
    return _under(parser, [single for header in headers for single in _one_by_one(header)])


def _one_by_one(header: Atoms) -> list[tuple[Atoms, Atoms]]:
    """Each name, and what is said of it. In `x, y > 0` that is said of both."""
    ends = (at for at, x in outermost(header) if x.is_sign("∈", *RELATIONS) or x.text == "with")
    end = next(ends, len(header))
    names = split(header[:end], ",")
    if not all(name and can_be_a_name(name) for name in names):
        raise Rejected(_FORMS)
    return [(name, header[end:]) for name in names]


def _under(parser: Parser, headers: Sequence[tuple[Atoms, Atoms]]) -> list[Link]:
    if not headers:
        # A formula that comes alone is one claim, so its links are not wanted apart.
        return (
            [Link(parser.formula(), parser.last.place)] if parser.names.are_open else parser.links()
        )
    (name, said), spelling = headers[0], spelled(headers[0][0])
    words = (at for at, atom in outermost(said) if atom.kind == "word" and atom.text == "with")
    cut = next(words, len(said))
    said, extra = said[:cut], said[cut + 1 :]
    declared = parser.names.declared.get(spelling)
    if declared and declared.term is None:
        raise Rejected(
            f"{spelling} was last declared as a {declared.kind}, so it cannot vary here. "
            "Use another letter, or declare it again first"
        )
    term = declared.term if declared and declared.term else variable(spelling)
    is_whole = any(each.operator == "integer" for each in conjuncts(guard(parser, term)))
    is_real = declared is not None and not is_whole
    limits, conditions = None, list[Term]()
    if said[1:] and said[0].is_sign("∈") and said[1].is_name and not said[2:]:
        is_whole |= said[1].is_letter("Z")
        shape = None if said[1].is_letter("Z") and said[1].font else space(parser, said[1])
        if said[1].is_letter("Z") and said[1].has_scripts:
            raise Rejected(_FORMS)
        if declared and shape != term.shape and not parser.names.are_open:
            raise Rejected(f"{spelling} is declared as {shapes.describe(term)}")
        term = make("matrix_variable", *shape, data=term.data) if shape else variable(term.data)
        is_real = not is_whole
    elif said and (said[0].is_sign("∈") or len(split(said, ",")) > 1):
        limits, conditions = _in_a_set(parser, term, said, is_real, declared is not None)
        is_real = limits is None
    with parser.binding({spelling: term}, are_indices=not is_real), parser.nested():
        if said and said[0].is_sign(*RELATIONS) and not limits:
            conditions.append(parser.inside((*name, *said), lambda inner: inner.formula()))
        conditions += [parser.inside(extra, lambda inner: inner.formula())] if extra else []
        links = _under(parser, headers[1:])
        uses = parser.indices.get(term, set())
    if limits and not (uses or declared or parser.names.are_open):
        _require_whole_limits(parser, spelling, said, limits)
    if not (limits or is_real):
        if not (uses or is_whole or parser.names.are_open):
            raise Undeclared(name[0])
        if uses - {None}:
            limits = ranges.limits_from_shapes(parser, term, uses)
        conditions[:0] = [make("integer", term)] * bool((uses or is_whole) and not limits)
    return [
        link._replace(formula=_closed(parser, link.formula, term, limits, conditions))
        for link in links
    ]


def _require_whole_limits(parser: Parser, name: str, said: Atoms, limits: ranges.Limits) -> None:
    """For a name that indexes nothing, only those show that [a, b] is no interval."""
    wholes, ends = {*parser.names.of_kind(*WHOLE), *parser.indices}, free_variables(*limits)
    is_interval = said[1].is_sign("[") and len(split(said[2:-1], ",")) == 2
    if is_interval and not (ends and wholes.issuperset(ends)):
        raise Rejected(f"declare {name} as a scalar or an integer, to say what it runs over")


def _in_a_set(
    parser: Parser, name: Term, said: Atoms, is_real: bool, is_declared: bool
) -> tuple[ranges.Limits | None, list[Term]]:
    """[a, b] is an interval for a real number, and otherwise a range of integers."""
    members = said[1:]
    ends = split(members[1:-1], ",")
    is_interval = len(ends) == 2 and members[0].is_sign("[", "(") and members[-1].is_sign("]", ")")
    if is_interval and (is_real or (parser.names.are_open and spelled(members[1:-1]) == "0,1")):
        low, high = map(parser.scalar, ends)
        after = shapes.relation("greater" + "_equal" * (members[0].text == "["), name, low)
        return None, [
            after,
            shapes.relation("less" + "_equal" * (members[-1].text == "]"), name, high),
        ]
    limits = ranges.limits_of_a_set(parser, members) if said[0].is_sign("∈", "=") else None
    if limits is None or name.shape:
        raise Rejected(_FORMS)
    is_unclear = limits == (ZERO, ONE) or any(
        end.operator == "number" and end.data.q != 1 for end in limits
    )
    if is_interval and is_unclear and not is_declared:
        raise Rejected(f"declare {name.data} as a scalar or an integer, to say what it runs over")
    return limits, []


def _closed(
    parser: Parser, formula: Term, name: Term, limits: ranges.Limits | None, conditions: list[Term]
) -> Term:
    if limits is None:
        return make(
            "forall", formula, binders.bound(name, formula), guard(parser, name, *conditions)
        )
    if all_of(conditions) is not TRUE:
        formula = make("implies", all_of(conditions), formula)
    return ranges.ranged("for_range", formula, name, limits)
