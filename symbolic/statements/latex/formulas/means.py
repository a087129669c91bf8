"""Expectations, variances and integrals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ....kernel.errors import Rejected
from ....kernel.terms import VARIABLES, Term, fold, make, subterms, variable
from ...text import binders, shapes
from ..source.atoms import Atom, Atoms, spelled, split
from . import operands
from .scripts import is_transposition, scripted

if TYPE_CHECKING:
    from .parser import Parser

# A bare 𝔼 is over all the random variables of the statement jointly, once those are known.
ALL_RANDOM = variable("?random")
_NO_VARIABLE = "nothing here is random. Declare what is, as in `random z` or `random z : n`"
SPREADS = {"var": 1, "\\mathbb{V}": 1, "cov": 2}


def is_a_moment(atom: Atom, following: Atom | None) -> bool:
    if atom.is_letter("E"):
        is_called = following is not None and following.is_sign("[", "(", "\\{")
        return atom.font in ("mathbb", "mathrm", "mathsf") or is_called
    return (atom.text.lower() if atom.kind == "word" else atom.nucleus) in SPREADS


def moment(parser: Parser) -> Term | None:
    if not is_a_moment(parser.atoms[parser.position], parser.peek(1)):
        return None
    return after_its_head(parser, parser.take())


def after_its_head(parser: Parser, head: Atom) -> Term:
    if head.above:
        raise Rejected(f"put the power of {head.nucleus} after its bracket")
    over = _variables(parser, head.below) if head.below else [ALL_RANDOM]
    random = over if head.below else parser.names.of_kind("random")
    if not random:
        raise Rejected(_NO_VARIABLE)

    def mean(body: Term) -> Term:
        return binders.average("mean", shapes.lowered(shapes.value(body)), over)

    def mean_if_random(body: Term) -> Term:
        if not any(each in subterms(body) for each in random):
            raise Rejected(_NO_VARIABLE)
        return mean(body)

    is_mean = head.is_letter("E")
    if not parser.sees("[", "(", "\\{"):
        if not is_mean:
            raise Rejected(f"put [ ] around the argument of {head.nucleus}")
        return operands.applied_to_what_follows(
            parser, "mean", lambda term: _is_random(term, random), mean_if_random
        )
    start, parts = parser.position, list(map(shapes.value, parser.listed()))
    closer = parser.last
    if is_mean and _may_cover_more(parser, head, parser.atoms[start : parser.position], random):
        raise Rejected("how much does this mean cover? Put [ ] around all of it")
    if len(parts) > (1 if is_mean else SPREADS.get(head.text.lower(), 1)):
        raise Rejected(f"{head.nucleus} has too many arguments")
    if is_mean:
        return scripted(parser, mean(parts[0]), closer)
    first, second = (shapes.lowered(x) - mean(x) for x in (parts[0], parts[-1]))
    spread = shapes.multiplied([first, second.T if second.shape else second])
    return scripted(
        parser, mean(first**2 if first is second and not first.shape else spread), closer
    )


def _may_cover_more(parser: Parser, head: Atom, bracket: Atoms, random: Sequence[Term]) -> bool:
    """The bracket may be only the first factor, as in 𝔼(z - a)², or 𝔼(Ax)ᵀy for a random y."""
    closer, content = bracket[-1], bracket[1:-1]
    is_raised = bool(closer.above) and not is_transposition(closer.above)
    if not bracket[0].is_sign("("):
        is_centred = not head.below and len(split(content, "-")) > 1
        return is_centred and (is_raised or parser.sees(bracket[0].text))
    if is_raised:
        return len(content) > 1 or content[0].has_scripts
    rest = parser.term_ahead()
    return rest is not None and _is_random(rest, random)


def _is_random(root: Term, random: Sequence[Term]) -> bool:
    """Whether one of those variables occurs outside a mean over it."""

    def visit(term: Term, inner: list[frozenset[Term]]) -> frozenset[Term]:
        if term.operator != "mean":
            return frozenset([term] if term in random else []).union(*inner)
        is_bare = term.arguments[1] is ALL_RANDOM
        return frozenset() if is_bare else inner[0].difference(term.arguments[1:])

    return bool(fold(root, visit))


def _variables(parser: Parser, below: Atoms) -> list[Term]:
    """z, (x, y), or either with ∼ and the name of its distribution."""
    listed, *laws = split(below, "∼")
    if listed[:1] and listed[0].is_sign("(") and listed[-1].is_sign(")"):
        listed = listed[1:-1]
    variables = [parser.value(part) for part in split(listed, ",")]
    random = parser.names.of_kind("random")
    for each, part in zip(variables, split(listed, ","), strict=True):
        if each.operator not in VARIABLES or not (each in random or parser.names.are_open):
            raise Rejected(f"{spelled(part)} is the variable of a mean, so declare it as random")
    for law in laws:
        _name_a_measure(parser, law, variables)
    return variables


def _name_a_measure(parser: Parser, name: Atoms, variables: Sequence[Term]) -> None:
    """The name is dropped, so it must say no more than the variables do."""
    inner = (each for atom in name for each in (*atom.below, *atom.above))
    if len(name) != 1 or not name[0].is_name or any(parser.names.match((x,), 0) for x in inner):
        raise Rejected(
            f"the distribution {spelled(name)} cannot be stated: a mean is over any distribution. "
            "Name it with one letter, and say in a `given` what is known of it"
        )
    law, own = spelled(name), ", ".join(sorted(each.data for each in variables))
    for key, value in ((f"of {own}", law), (f"for {law}", own)):
        if parser.context.measures.setdefault(key, value) != value:
            raise Rejected(
                f"each variable has a measure of its own, but {law} and {own} were each paired "
                "with another before. Use `reset` between them, or rename one"
            )


def integral(parser: Parser) -> Term:
    """∫ f(z) dμ(z), or ∫_z [f(z)] as it is printed."""
    sign, atoms = parser.take(), parser.atoms
    if sign.below and not sign.above and parser.sees("["):
        listed = sign.below[1:-1] if sign.below[0].is_sign("(") else sign.below
        over = [parser.value(part) for part in split(listed, ",")]
        body, *others = parser.listed()
        if not others and not (
            parser.starts_a_factor() and parser.atoms[parser.position].text == "d"
        ):
            return scripted(parser, binders.average("integral", body, over), parser.last)
    depth, inner = 0, 0
    for at in range(parser.position, len(atoms) - 4 if not sign.has_scripts else 0):
        inner += not depth and atoms[at].is_sign("∫")
        is_measure = (
            atoms[at].is_letter("d") and atoms[at + 1].is_name and atoms[at + 2].is_sign("(")
        )
        if is_measure and not depth and not (inner := inner - 1) >= 0:
            body = parser.value(atoms[parser.position : at])
            parser.take(at + 2 - parser.position)
            over = parser.listed()
            term = binders.average("integral", shapes.lowered(body), over)
            _name_a_measure(parser, atoms[at + 1 : at + 2], over)
            if not parser.last.has_scripts:
                return term
            break
        if (depth := depth + atoms[at].nesting) < 0:
            break
    raise Rejected(
        "an integral is over any signed measure, and has no limits. Write \\int f(z) \\, d\\mu(z), "
        "and say in a `given` what is known of it"
    )


def over_all(term: Term, variables: Sequence[Term]) -> Term:
    """A bare mean, now with its variables."""
    is_bare = term.operator == "mean" and term.arguments[1] is ALL_RANDOM
    if is_bare and not variables:
        raise Rejected(_NO_VARIABLE)
    return make("mean", term.arguments[0], *variables) if is_bare else term
