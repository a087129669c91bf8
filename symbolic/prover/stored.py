"""What an entry of the cache is good for. Anyone may have written it, so all of it is checked.

An entry is a certificate with two more keys. `point` may meet the hypotheses, and `places` are
values at which a "for all" may fail. An entry that is of no use raises an error of any kind.
"""

import contextlib
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..kernel.axioms import require
from ..kernel.certificate import FORMAT, earlier, read_table, read_witness
from ..kernel.errors import Rejected
from ..kernel.inference import RULES, Rule, Theorem, holds_on
from ..kernel.lemmas import applied
from ..kernel.meaning import Witness, failure, meaning, satisfaction, shape_at
from ..kernel.replay import Established, check
from ..kernel.terms import FUNCTIONS, VARIABLES, Statement, Term, subterms, whole_number
from ..kernel.variables import free_variables, functions
from .base.effort import Budget
from .base.steps import Step
from .certify import laws_of
from .confirm.closed import establish_closed, establish_quantified
from .refute.quantified import is_quantified

_KEYS = (
    *("format", "status", "goal", "hypotheses", "assumptions", "conditions", "witness"),
    *("opaque", "instance", "steps", "terms", "lemmas"),
)
_CONFIRMING_WORK = 100_000


class Recalled(NamedTuple):
    certificate: dict[str, Any]
    shown: Established
    point: Any
    places: list[Term]


def recalled(content: bytes, statement: Statement) -> Recalled:
    """The entry, if the kernel replays its certificate to a verdict on this very statement."""
    entry = json.loads(content)
    certificate = _bare(entry)
    shown = check(certificate)
    require(shown.statement == statement, "it is about another statement")
    require(shown.status != "contradictory", "it gives no verdict")
    require(_names(*shown.conditions) <= _names(*statement.formulas), "a condition is padded")
    require(len(set(shown.conditions)) == len(shown.conditions), "a condition is repeated")
    require(shown.instance is not None or not shown.conditions, "the conditions may never hold")
    if shown.witness is not None:
        shown = shown._replace(witness=_own_values(shown.witness, statement))
        named = {*free_variables(*statement.formulas), *functions(*statement.formulas)}
        require(named <= set(shown.witness or ()), "a value is missing")
    if shown.instance is not None:
        shown = shown._replace(instance=_own_values(shown.instance, statement))
    rows, pairs = entry.get("places") or ([], [])
    places = [each for each in read_witness(pairs, read_table(rows)).values() if _is_value(each)]
    return Recalled(certificate, shown, entry.get("point"), places)


def _bare(entry: dict[str, Any]) -> dict[str, Any]:
    """Only what the kernel reads. A key such as `parts` would change what `cv.replay` says."""
    require(entry["format"] == FORMAT, "it is of another format")
    certificate = {key: value for key, value in entry.items() if key in _KEYS}
    if entry["status"] != "refuted":
        certificate.pop("witness", None)
    if "instance" in entry:
        certificate["instance"] = {key: entry["instance"][key] for key in ("point", "steps")}
    if "lemmas" in entry:
        certificate["lemmas"] = [_bare(each) for each in entry["lemmas"]]
    return certificate


def _names(*terms: Term) -> set[str]:
    named = (each for each in subterms(*terms) if each.operator in (*VARIABLES, *FUNCTIONS))
    return {each.data if each.operator in VARIABLES else each.data[0] for each in named}


def _is_value(term: Term) -> bool:
    is_closed = term.is_core and term.sort != "f" and not term.loose and not _names(term)
    return is_closed and holds_on(meaning(term).defined, {})


def _own_values(point: Witness, statement: Statement) -> Witness:
    """Those for the statement's names. What drops out is printed, but the kernel skips it."""
    meant = failure(statement)
    checked = {*free_variables(meant), *functions(meant)}
    own = {*free_variables(*statement.formulas), *functions(*statement.formulas)}
    sizes = {key: value for key, value in point.items() if isinstance(key, Term)}

    def fits(key: Term | str, value: Term) -> bool:
        if isinstance(key, str):
            is_closed = all(name.startswith("#") for name in _names(value))
            return is_closed and value.is_core and value.sort != "f" and not value.loose
        is_value = not _names(value) if key in checked else _is_value(value)
        return is_value and value.sort == key.sort and value.shape == shape_at(key, sizes)

    return {key: x for key, x in point.items() if key in own | checked and fits(key, x)}


def confirmed_point(stored: Any, statement: Statement) -> Witness | None:
    """The stored point, if it is shown anew to meet the hypotheses."""
    if not stored:
        return None
    point = _own_values(read_witness(stored[1], read_table(stored[0])), statement)
    budget = Budget(_CONFIRMING_WORK)
    with budget.share(1), contextlib.suppress(Rejected):
        formula = satisfaction(statement, (), point)
        if is_quantified(statement):
            return point if establish_quantified(formula, (), budget) else None
        return point if establish_closed(formula, budget) else None
    return None


def last_step(certificate: dict[str, Any]) -> tuple[Statement, Step]:
    """The statement and the proof of a certificate, as the search would have built them."""
    derived: list[Theorem] = []

    def recording(rule: Rule) -> Rule:
        def record(algebra: Any, terms: Sequence[Term], premises: Sequence[Theorem]) -> Theorem:
            derived.append(rule(algebra, terms, premises))
            return derived[-1]

        return record

    shown = check(certificate, {name: recording(rule) for name, rule in RULES.items()})
    laws = laws_of(certificate.get("lemmas", []))
    table, theorems = read_table(certificate["terms"]), iter(derived)
    steps: list[Step] = []
    for rule, used, premises in certificate["steps"]:
        terms = tuple(table[index] for index in used)
        if rule == "lemma":
            formula = applied(earlier(laws, whole_number(terms[0])), terms[1:]).conclusion
        else:
            formula = next(theorems).formula
        steps.append(Step(formula, rule, terms, tuple(steps[index] for index in premises)))
    return shown.statement, steps[-1]
