"""One attempt at a statement, at one effort: its domain first, then its goal."""

from collections.abc import Sequence
from typing import NamedTuple

from ..kernel.meaning import assumed, meaning
from ..kernel.terms import FALSE, Statement, Term, all_of, conjuncts, dimensions, make, subterms
from . import rates
from .base.effort import Budget, Effort
from .base.polynomials import Polynomial, Ring
from .base.samples import Samples
from .base.steps import Step, assume, difference, is_scalar_relation, ordered, parts, restate
from .context import Context
from .convexity import derivatives
from .flows import search as flows
from .flows.equations import equations_in
from .flows.intervals import Flow
from .flows.opening import opened
from .goals import prove_goal, within
from .indices.words import Words, has_indices
from .lemmas.instances import add_lemmas
from .scalar import signs_as_typed
from .sequences import search, signs
from .sequences.directly import Search
from .sequences.scope import scope_of
from .settings import Setting, granted_once
from .structured import equivariance, identities, ranges


class Proof(NamedTuple):
    """The last step, and the parts of the goal's domain that it had to assume."""

    last: Step
    conditions: tuple[Term, ...]
    opaque: tuple[Term, ...]


def opening_context(
    statement: Statement, samples: Samples, budget: Budget, setting: Setting
) -> Context:
    facts = [assume(fact) for fact in granted_once(statement)]
    context = knowing(statement, facts, samples, budget, setting)
    stated = [meaning(statement.goal).value, *(step.formula for step in facts)]
    shown = add_lemmas(context, setting.lemmas, stated)
    if not setting.after_lemmas:
        return context
    spent = {x.formula for step in shown for x in ordered(step) if x.rule == "assume"}
    spent &= {x for x in map(assumed, statement.hypotheses) if has_indices(x)}
    kept = [step for step in facts if step.formula not in spent]
    return knowing(statement, [*kept, *shown], samples, budget, setting)


def _opening_flow(
    statement: Statement, samples: Samples, budget: Budget, effort: Effort, setting: Setting
) -> tuple[Context, Flow]:
    """The differential equations are kept out of the context, which gets their solutions."""
    facts = [part for fact in granted_once(statement) for part in parts(assume(fact))]
    equations = equations_in(facts)
    others = [step for step in facts if all(step is not each.step for each in equations)]
    context = knowing(statement, others, samples, budget, setting)
    stated = [meaning(statement.goal).value, *(step.formula for step in others)]
    return context, opened(context, equations, stated, setting.lemmas, effort, _add_instances)


def _add_instances(context: Context, stated: Sequence[Term]) -> None:
    identities.add_instances(context, [x for x in stated if x.operator != "always"], prove_goal)
    derivatives.add_facts(context, stated, prove_goal)


def knowing(
    statement: Statement, steps: list[Step], samples: Samples, budget: Budget, setting: Setting
) -> Context:
    facts, sizes = [step.formula for step in steps], dimensions(*statement.formulas)
    context = Context(
        Ring(budget, setting.opaque), samples, Words(budget, sizes, setting.keeps_tables)
    )
    context.matrices.by_entries = setting.by_entries
    context.matrices.stated = frozenset(subterms(*facts))
    plain = [step for step in steps if not has_indices(step.formula)]
    for step in plain:
        context.add(step)
    stated = [meaning(statement.goal).value, *facts]
    if any(map(has_indices, stated)):
        ranges.admit_indices(context, *stated)
        for step in (each for each in steps if each not in plain):
            context.add(context.structured.links.tidied(step))
        _add_instances(context, stated)
    return context


def tidy_condition(ring: Ring, condition: Term) -> Term:
    """x − 1 ≠ 0 as x ≠ 1, and 2 − x > 0 as 2 > x."""
    if not is_scalar_relation(condition) or len(subterms(condition)) > 12:
        return condition
    polynomial = ring.of(condition)
    if condition.operator == "unequal" and polynomial and polynomial.content() < 0:
        polynomial = -polynomial
    if polynomial.degree > 1 and len(polynomial.terms) > 2:
        return condition
    right = Polynomial((monomial, -c) for monomial, c in polynomial.terms.items() if c < 0)
    if not right and condition.operator == "unequal":
        right = Polynomial.of(times=-polynomial.constant)
    return make(condition.operator, ring.term(polynomial + right), ring.term(right))


def _simplest_first(needs: Sequence[Term]) -> list[Term]:
    """Of very many, only those on a bare matrix are moved: the others may all be large."""
    if len(needs) < 50:
        return sorted(needs, key=lambda need: len(subterms(need)))
    return sorted(needs, key=lambda x: any(y.operator != "matrix_variable" for y in x.arguments))


def _is_free(need: Term, statement: Statement, earlier: Sequence[Step]) -> bool:
    """Whether it asks for the inverse of a bare matrix of which nothing is known."""
    if need.operator != "invertible" or need.arguments[0].operator != "matrix_variable":
        return False
    known = (*statement.given, *(step.formula for step in earlier))
    return need.arguments[0] not in subterms(*known)


def attempt(
    statement: Statement, samples: Samples, budget: Budget, effort: Effort, setting: Setting
) -> Proof | None:
    """Prove each part of the goal's domain, or keep it as a condition. Then prove the goal."""
    claim = meaning(statement.goal)
    flow = None
    if setting.by_flows:
        context, flow = _opening_flow(statement, samples, budget, effort, setting)
    else:
        context = opening_context(statement, samples, budget, setting)
    followed = [claim.value] if setting.keeps_tables else []
    follower = equivariance.Follower(context, followed, effort, prove_goal)
    may_count = any(scope_of(statement))
    facts = (
        [part for fact in granted_once(statement) for part in conjuncts(fact)] if may_count else []
    )
    sequences = Search(effort, tuple(x for x in facts if x.operator not in ("each", "always")))
    if setting.by_sequences:
        context.settle()
    if setting.by_sequences and effort >= Effort.LINEAR:
        with budget.share(0.2):
            signs.add_lasting_signs(context)
    proofs, conditions = [], []
    needs = conjuncts(claim.defined)
    for need in _simplest_first(needs):
        step = context.lookup(need)
        if (
            not step
            and is_scalar_relation(need)
            and not has_indices(need)
            and (step := signs_as_typed.prove(context, need, False))
        ):
            proofs.append(step)
            context.remember(step)
            continue
        if not step and not context.samples.refute(need) and not _is_free(need, statement, proofs):
            # One hard condition must not use up the work that the goal needs.
            with budget.share(0.5):
                if flow:
                    step = flows.prove(context, need, flow)
                elif not setting.by_sequences:
                    step = follower.prepare(need) or within(context, need, effort)
                if may_count and not step:
                    step = search.prove(context, need, sequences)
        if not step:
            conditions.append(tidy_condition(context.ring, need))
            context.system.samples = context.samples.where(need)
            step = restate(need, assume(conditions[-1]))
        proofs.append(step)
        context.add(context.structured.links.tidied(step))
    if conditions:
        ranges.admit_indices(context, claim.value)
    goals = [claim.value] if setting.by_sequences else conjuncts(claim.value)
    if statement.hypotheses and goals[1:]:
        context.settle()
    for goal in goals:
        # A lone goal without conditions has already failed at each lower effort.
        least = effort if len(goals) == 1 and not needs else 0
        if flow:
            step = flows.prove(context, goal, flow)
        elif setting.by_sequences:
            step = rates.prove(context, goal) if effort is Effort.ALGEBRA else None
            step = step or search.prove(context, goal, sequences)
        else:
            step = follower.prepare(goal) or within(context, goal, effort, least)
        if not step:
            return None
        proofs.append(step)
        if goal.operator != "equal" and goal is not goals[-1]:
            context.add(context.structured.links.tidied(step))
    last = restate(all_of([claim.defined, claim.value]), *proofs)
    return Proof(last, tuple(conditions), setting.opaque)


def multiplies_out(goal: Term, budget: Budget, setting: Setting) -> bool:
    """Whether the goal is plain algebra, so that no counterexample need be looked for."""
    algebra = Ring(budget, setting.opaque).algebra
    equations = conjuncts(goal)
    if any(part.operator != "equal" for part in equations):
        return False
    tidy = Words(budget, dimensions(goal)).tidy
    return not any(algebra.expand(difference(tidy(part))) for part in equations)


def contradict(
    statement: Statement, budget: Budget, effort: Effort, setting: Setting
) -> Step | None:
    context = opening_context(statement, Samples(), budget, setting)
    return prove_goal(context, FALSE, effort)
