"""A statement at given sizes and limits, in which nothing is bound and functions are of scalars."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import count

from ...symbolic.kernel.meaning import Witness, slot, slots_of
from ...symbolic.kernel.terms import (
    CLASSES,
    FUNCTIONS,
    VARIABLES,
    Statement,
    Term,
    conjuncts,
    dimensions,
    entries_moved,
    fold,
    make,
    named_by,
    number,
    rebuild,
    subterms,
)
from ...symbolic.kernel.variables import free_variables, functions
from ..binders import RANGES, entry_name, places, shaped_like, work_out
from ..derivatives import with_bodies

_MOST_WORK = 20_000
# How many of an operator's last arguments must be whole.
_WHOLE_ARGUMENTS = {
    **dict.fromkeys((*RANGES, "element"), 2),
    **dict.fromkeys(("power_of", "whole_power"), 1),
}


def counts_in(formulas: Sequence[Term]) -> list[Term]:
    """The variables in sizes, limits, indices and the powers of matrices.

    Where a "for all" may give a recurrence, an integer in a function's argument is an index too.
    """
    terms = subterms(*formulas)
    whole: list[Term] = []
    for term in terms:
        if term.operator in _WHOLE_ARGUMENTS:
            whole += term.arguments[-_WHOLE_ARGUMENTS[term.operator] :]
        elif term.operator == "mapping":
            whole += [index for _, *place in entries_moved(term) for index in place]
    if any(term.operator in ("for_range", "forall") for term in terms):
        facts = (part for formula in formulas[1:] for part in conjuncts(formula))
        applied = {*subterms(*(term for term in terms if term.operator in FUNCTIONS))}
        integers = (fact.arguments[0] for fact in facts if fact.operator == "integer")
        whole += [each for each in integers if each in applied and not each.arguments]
    inside = set(subterms(*whole))
    for term in reversed(terms):
        if term.operator == "substitute":
            pairs = zip(named_by(term.operator, term.arguments), term.arguments[2::2], strict=True)
            inside.update(subterms(*(point for name, point in pairs if name in inside)))
    scalars = (x for x in free_variables(*formulas) if x in inside and not x.shape)
    return list(dict.fromkeys([*dimensions(*formulas), *scalars]))


def written_out(statement: Statement, counts: Mapping[Term, Term]) -> Statement:
    """An unbounded "for all" becomes one instance, so see `unbounded_claims` first."""
    whole = make("and", *statement.formulas)
    goal, *given = work_out(whole, counts, keep_domains=True, most_work=_MOST_WORK).arguments
    return Statement(goal, tuple(given))


def is_instance(term: Term) -> bool:
    """Whether it is the variable of such an instance: its old name, and a `fresh` one."""
    return term.operator in VARIABLES and bool(re.fullmatch(r".+#[0-9a-f]{32}", term.data))


def instances_in(*roots: Term) -> list[Term]:
    return [term for term in subterms(*roots) if is_instance(term)]


def within(formula: Term, reach: int, spared: Collection[Term] = ()) -> Term:
    """With each unbounded "for all" over integers cut down to those from −reach to reach."""

    def visit(term: Term, parts: list[Term]) -> Term:
        if term.operator == "forall" and parts[1] not in spared and not parts[1].shape:
            body, index, guard = parts
            if make("integer", index) in conjuncts(guard):
                limits = number(-reach), number(reach)
                return make("for_range", make("implies", guard, body), index, *limits)
        return rebuild(term, parts)

    return fold(formula, visit)


def unbounded_claims(*formulas: Term) -> set[bool]:
    """True if the formulas assert an unbounded "for all", and False if they deny one."""

    def visit(term: Term, below: list[set[bool]]) -> set[bool]:
        found = set().union(*below)
        if term.operator in ("forall", "always"):
            return {True, *below[0], *(not side for side in below[-1])}
        if term.operator in CLASSES:
            return {True, False} if found else {True}
        if term.operator in ("not", "implies"):
            return {not side for side in below[0]}.union(*below[1:])
        return (
            found
            if term.operator in ("and", "or", "for_range", "each") or not found
            else {True, False}
        )

    return fold(make("and", *formulas), visit)


def at_witness(statement: Statement, witness: Witness) -> tuple[Statement, dict[Term, Term]]:
    """The statement with the witness's sizes and functions, and the values of its variables."""
    counts = {x: work_out(witness[x]) for x in counts_in(statement.formulas) if x in witness}
    bodies: dict[str, Term] = {}
    for name, application in functions(*statement.formulas).items():
        if name in witness and application.operator == "apply":
            bodies[name] = work_out(witness[name])
        elif name in witness:
            bodies.update(_entry_bodies(application, witness[name], counts))
    written = written_out(statement, counts).formulas
    goal, *given = (with_bodies(x, lambda term: bodies.get(term.data[0])) for x in written)
    values = {
        work_out(key, counts): work_out(value)
        for key, value in witness.items()
        if isinstance(key, Term) and key not in counts
    }
    return Statement(goal, tuple(given)), values


def _entry_bodies(mapping: Term, body: Term, counts: Mapping[Term, Term]) -> dict[str, Term]:
    """The body of each entry of a mapping, with a slot for each entry of its inputs."""
    scalars, inputs = map(slot, count()), (work_out(each, counts) for each in slots_of(mapping))
    values = {each: shaped_like(each, scalars) for each in inputs}
    whole = work_out(body, values)
    return {
        entry_name(mapping, *at): make("entry", whole, data=at)
        for at in places(whole.rows, whole.columns)
    }
