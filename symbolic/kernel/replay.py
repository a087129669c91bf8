"""Checking a certificate from end to end."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from .axioms import Law, require
from .certificate import FORMAT, FORMATS, earlier, read_statement, read_table, read_witness
from .errors import InvalidCertificate, Rejected
from .inference import RULES, VARYING, Rule, Theorem, follows, holds_on, rule_of
from .lemmas import applied
from .meaning import Witness, assumed, meaning, refutation, satisfaction, slots_of
from .normal_form import Algebra
from .terms import (
    FALSE,
    FUNCTIONS,
    TRUE,
    VARIABLES,
    Statement,
    Term,
    all_of,
    at_least,
    conjuncts,
    dimensions,
    make,
    subterms,
    whole_number,
)
from .theories.measures import require_measures

# What may be multiplied out: some seconds' worth, and more for each row of a long certificate.
MOST_WORK = 100_000_000
WORK_PER_ROW = 20_000


class Established(NamedTuple):
    """What a certificate shows. `instance` is a point that meets the hypotheses and conditions.

    A value that those do not need is not checked.
    """

    status: str
    statement: Statement
    conditions: tuple[Term, ...]
    witness: Witness | None
    instance: Witness | None


def granted(statement: Statement) -> list[Term]:
    """What a proof may assume: the hypotheses, and that each size is a positive integer."""
    sizes = dimensions(*statement.formulas)
    whole = [all_of([make("integer", size), at_least(size, 1)]) for size in sizes]
    return [*whole, *map(assumed, statement.given)]


def as_a_law(statement: Statement) -> Law:
    """What a proof of the statement shows, for all values of its variables and functions."""
    claim = meaning(statement.goal)
    return Law(granted(statement), all_of([claim.defined, claim.value]))


def _lemma_at(lemmas: list[Law], sizes: Sequence[Term], terms: Sequence[Term]) -> Law:
    """The rule `lemma`. Its first term is the lemma's place in the certificate."""
    law = applied(earlier(lemmas, whole_number(terms[0])), terms[1:])
    used = dimensions(*law.premises, law.conclusion)
    require(set(used) <= set(sizes), "a lemma is used at a size of its own")
    return law


def _lemmas(certificate: dict[str, Any]) -> list[Law]:
    stored = certificate.get("lemmas", []) if certificate["format"] > 1 else []
    checked = [check(each) for each in stored]
    require(all(each.status == "proved" for each in checked), "a lemma is not proved")
    return [as_a_law(each.statement) for each in checked]


def _require_distinct_names(statement: Statement) -> None:
    """Two things with one name would make the statement read as another."""
    owners: dict[str, object] = {}
    for term in subterms(*statement.formulas):
        if term.operator in (*VARIABLES, *FUNCTIONS):
            is_function = term.operator in FUNCTIONS
            name = term.data[0] if is_function else term.data
            owner = (term.shape, slots_of(term), term.data[2:]) if is_function else term
            require(owners.setdefault(name, owner) == owner, f"two things are named {name!r:.40}")


def check(certificate: Any, rules: Mapping[str, Rule] = RULES) -> Established:
    """What the certificate establishes. Raises `InvalidCertificate`, and nothing else."""
    if not isinstance(certificate, dict) or type(certificate.get("format")) is not int:
        raise InvalidCertificate("this is not a covarify certificate: it has no format number")
    if certificate["format"] not in FORMATS:
        raise InvalidCertificate(
            f"this covarify reads certificates up to format {FORMAT} only: upgrade it"
        )
    try:
        return _check(certificate, rules)
    except Rejected as error:
        raise InvalidCertificate(str(error)) from None
    except Exception as error:
        raise InvalidCertificate(f"the certificate is malformed ({error!r:.200})") from None


def _check(certificate: dict[str, Any], rules: Mapping[str, Rule]) -> Established:
    table = read_table(certificate["terms"])

    def terms(indices: list[Any]) -> list[Term]:
        return [earlier(table, index) for index in indices]

    def replayed(rows: list[Any], allowed: Sequence[Term], sizes: Sequence[Term]) -> list[Theorem]:
        steps = [(rule, terms(used), premises) for rule, used, premises in rows]
        lemma = rule_of(partial(_lemma_at, lemmas, sizes))
        theorems = _replay_steps(steps, {**rules, "lemma": lemma}, algebra, sizes)
        assumes = theorems[-1].assumptions
        require(assumes <= set(allowed), "the proof assumes more than the hypotheses")
        return theorems

    statement, status = read_statement(certificate, table), certificate["status"]
    _require_distinct_names(statement)
    require_measures(statement)
    lemmas = _lemmas(certificate)
    conditions = tuple(terms(certificate.get("conditions", [])))
    require(bool(conditions) == (status == "conditional"), "the conditions do not fit the status")
    algebra = Algebra(terms(certificate.get("opaque", [])), MOST_WORK + WORK_PER_ROW * len(table))
    witness = instance = None
    if status == "refuted":
        witness = read_witness(certificate["witness"], table)
        goal, allowed, sizes = refutation(statement, witness), [], []
    else:
        require(status in ("proved", "conditional", "contradictory"), "the status is unknown")
        claim = meaning(statement.goal)
        domain = conjuncts(claim.defined)
        for condition in conditions:
            own = (condition.is_core and not condition.loose) and any(
                condition is part or algebra.key(condition) == algebra.key(part) for part in domain
            )
            require(own, "a condition is not part of the goal's domain")
        goal = FALSE if status == "contradictory" else all_of([claim.defined, claim.value])
        allowed, sizes = [*granted(statement), *conditions], dimensions(*statement.formulas)

    theorems = replayed(certificate["steps"], allowed, sizes)
    if not follows(algebra, goal, theorems[-1:]):
        require(certificate["format"] == 1, "the last step is not the goal")
        known = [theorem for theorem in theorems if theorem.assumptions <= set(allowed)]
        known += [Theorem(formula, frozenset()) for formula in allowed]
        conditions += _left_open(algebra, statement, status, goal, theorems[-1], known)
        status = "conditional" if conditions else status
    if certificate["format"] > 1 and "instance" in certificate:
        instance = read_witness(certificate["instance"]["point"], table)
        last = replayed(certificate["instance"]["steps"], [], [])[-1:]
        met = follows(algebra, satisfaction(statement, conditions, instance), last)
        require(met, "the stored point does not meet the hypotheses and the conditions")
    return Established(status, statement, conditions, witness, instance)


def _replay_steps(
    steps: list[tuple[Any, list[Term], Any]],
    rules: Mapping[str, Rule],
    algebra: Algebra,
    sizes: Sequence[Term],
) -> list[Theorem]:
    mentioned = [term for _, used, _ in steps for term in used]
    require(all(term.is_core for term in mentioned), "a step uses notation")
    require(not any(term.loose for term in mentioned), "a bound variable is outside its binder")
    # Said of a variable, these would pass from one term to another of the same value.
    about = (x.arguments[0] for x in subterms(*mentioned) if x.operator in ("defined", "smooth"))
    require(all(x.operator == "unknown" for x in about), "a condition is on no unknown function")
    # To use a variable as a size is to assume that it is a positive integer.
    require(set(dimensions(*mentioned)) <= set(sizes), "a step uses a size of its own")
    theorems: list[Theorem] = []
    for rule, used, premises in steps:
        try:
            require(rule in rules, "there is no such rule")
            require(rule not in VARYING or used[1] not in sizes, "a size cannot vary")
            theorems.append(rules[rule](algebra, used, [earlier(theorems, i) for i in premises]))
        except Rejected as error:
            raise Rejected(f"step {len(theorems)} ({rule!s:.40}): {error}") from None
    require(theorems, "there are no steps")
    return theorems


def _left_open(
    algebra: Algebra,
    statement: Statement,
    status: str,
    goal: Term,
    last: Theorem,
    known: list[Theorem],
) -> tuple[Term, ...]:
    """Format 1 did not ask for `Meaning.nearby`. What its steps leave of that is a condition.

    A counterexample can have no conditions, so it must meet them all.
    """
    missing = [part for part in conjuncts(goal) if not follows(algebra, part, [last])]
    if status == "refuted":
        excused = any(meaning(formula).nearby is not TRUE for formula in statement.formulas)
        require(excused and holds_on(all_of(missing), {}), "the last step is not the goal")
        return ()
    nearby = conjuncts(meaning(statement.goal).nearby) if status != "contradictory" else []
    require(set(missing) <= set(nearby), "the last step is not the goal")
    return tuple(part for part in missing if not follows(algebra, part, known))
