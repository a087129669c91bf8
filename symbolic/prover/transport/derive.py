"""A statement's proof from its plan, and a short account of it."""

from typing import NamedTuple

from ...kernel.meaning import meaning
from ...kernel.terms import Statement, Term, all_of, conjuncts, equal, make, replace, subterms
from ...notation.plain import show
from ...verdicts.passages import joined, passage
from ..base.effort import Budget
from ..base.steps import Step, restate
from .domains import Domains
from .facts import Facts
from .laws import Laws
from .plan import Motions, Plan, Target
from .schemas import NoLaw, letters, rewritten

_MOST_EXAMPLES = 3


class Derivation(NamedTuple):
    last: Step
    account: list[str]


def derive(statement: Statement, plan: Plan, budget: Budget) -> Derivation | None:
    cores = (x._replace(matrix=meaning(x.matrix).value) for x in plan.motions.of.values())
    motions = Motions(*cores, offset=plan.motions.offset)
    facts = Facts(statement, motions, budget)
    laws, claim = Laws(plan, motions, facts), meaning(statement.goal)
    domains = Domains(laws)
    targets = {meaning(target.formula).value: target for target in plan.targets}
    roots = [*(target.root for target in plan.targets), *plan.others]
    sources = {laws.in_f(x): x for root in roots for x in conjuncts(meaning(root).defined)}

    def holds(goal: Term) -> Step:
        if goal.operator == "equal" and goal.arguments[0] is goal.arguments[1]:
            return laws.schemas.same(goal.arguments[0])
        return _reached(laws, goal, targets[goal]) if goal in targets else facts.shown(goal)

    def defined(need: Term) -> Step:
        source = sources.get(need)
        if source is None or laws.in_g(source) is need:
            return facts.shown(need)
        return domains.carried(source, facts.shown(laws.in_g(source)))

    try:
        proofs = [*map(holds, conjuncts(claim.value)), *map(defined, conjuncts(claim.defined))]
    except NoLaw:
        return None
    return Derivation(restate(all_of([claim.defined, claim.value]), *proofs), _account(laws))


def _reached(laws: Laws, goal: Term, target: Target) -> Step:
    root = meaning(target.root).value
    law = laws.of(root, target.kind)
    if law.formula is goal:
        return law
    own, [letter] = laws.in_g(root), letters([root])
    if laws.in_f(root) is own:
        return laws.facts.shown(goal)

    def finish(rest: Term) -> Step:
        plain = replace(rest, {own: letter})
        return laws.schemas.instance(plain, [own], laws.facts.by_algebra)

    return rewritten(goal, [law], finish)


def _account(laws: Laws) -> list[str]:
    """Each law that was used, with the smallest parts that have it."""
    taken = {x.data for x in subterms(*(step.formula for step in laws.proved.values()))}
    name = next(x for x in ("X", "Y", "Z", "X′") if x not in taken)
    parts: dict[Term, list[Term]] = {}
    forms: dict[str, Term] = {}  # Those that differ only in size print alike.
    for (term, kind), step in laws.proved.items():
        if step.formula is not equal(*[laws.in_g(term)] * 2):
            letter = make(letters([term])[0].operator, *term.shape or (), data=name)
            moved = laws.motions.moved(letter, kind)
            parts.setdefault(forms.setdefault(show(moved), moved), []).append(laws.in_g(term))
    lines = [
        "Each part of the rule follows its operands, and so does the condition that it is defined.",
        f"A part that is {name} in g's chart is, in f's:",
    ]
    for form, terms in parts.items():
        examples = joined((x,) for x in terms[:_MOST_EXAMPLES])
        more = f", and {len(terms) - _MOST_EXAMPLES} more" if terms[_MOST_EXAMPLES:] else ""
        lines.append(passage(form, "   for ", *examples, more, indent=2))
    return lines if parts else ["The rule reads nothing that the change of chart alters."]
