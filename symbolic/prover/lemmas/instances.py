"""A lemma at the statement's own terms, and for all values of the variables that it lacks."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from functools import partial
from itertools import chain, islice

from ...kernel.axioms import Law
from ...kernel.errors import Rejected
from ...kernel.lemmas import applied, variables_of
from ...kernel.meaning import shape_at, slots_of
from ...kernel.terms import FUNCTIONS, Term, all_of, conjuncts, dimensions, make, number, subterms
from ...kernel.variables import functions
from ..base.applications import underived
from ..base.effort import Effort
from ..base.quantifiers import for_all_of
from ..base.steps import Step, assume, ordered, parts
from ..context import Context
from ..goals import prove_goal
from ..indices.networks import mentioned
from ..indices.words import has_indices
from ..structured.goals import tidily
from ..structured.weights import ranges_of
from .backwards import Backwards, Show
from .bindings import Binding, Matcher
from .rewriting import has_a_sum

MOST_GENERAL = 4  # Variables of one lemma that range over all values.


def add_lemmas(context: Context, lemmas: Sequence[Law], formulas: Sequence[Term]) -> list[Step]:
    """`formulas` are the goal and the hypotheses. A lemma may meet the next one's hypotheses."""
    added = _from_the_goal(context, lemmas, formulas[0]) if lemmas else []
    is_shown = len(added) == len(conjuncts(formulas[0]))
    if added and is_shown and has_a_sum(formulas[0]):
        return added
    # The others may still be needed for the goal's domain.
    done = {x.terms[0] for step in added if is_shown for x in ordered(step) if x.rule == "lemma"}
    for place, lemma in enumerate(lemmas):
        if number(place) in done:
            continue
        before = len(added)
        with context.ring.budget.share(0.5 / (len(lemmas) - place)):
            bindings = Matcher(lemma, formulas, context.ring.budget).best()
            first = list(islice(bindings, 1))
            general = _general(context, lemma, formulas, first)
            for binding, free in chain(general, ((each, ()) for each in chain(first, bindings))):
                show = partial(_shown, is_likely=len(added) == before)
                with contextlib.suppress(Rejected), context.ring.budget.share(0.5):
                    law = applied(lemma, _values(lemma, binding))
                    is_known = context.ring.algebra.key(law.conclusion) in context.known
                    if is_known or not _has_only(formulas, law):
                        continue
                    if step := _instance(context, place, lemma, binding, show, free):
                        context.add(context.structured.links.tidied(step))
                        added.append(step)
    _without_functions(context, formulas, added)
    return added


def _without_functions(context: Context, formulas: Sequence[Term], added: Sequence[Step]) -> None:
    """If the lemmas have eliminated the unknown functions, try their conclusions alone."""
    goal, said = formulas[0], [step.formula for step in added]
    spent = (x.formula for step in added for x in ordered(step) if x.rule == "assume")
    if not functions(*spent) or functions(goal, *said) or any(map(has_indices, [goal, *said])):
        return
    alone = Context(context.ring, context.samples, context.structured.links.words)
    for step in added:
        alone.add(step)
    with context.ring.budget.share(0.3):
        alone.settle()
        proof = prove_goal(alone, goal, Effort.LINEAR)
        for part in parts(proof) if proof else ():
            context.remember(part)


def _from_the_goal(context: Context, lemmas: Sequence[Law], goal: Term) -> list[Step]:
    """The parts of the goal that follow once the lemmas have rewritten them."""
    backwards, added = Backwards(context, lemmas, _instance), []
    with contextlib.suppress(Rejected), context.ring.budget.share(0.5):
        for part in conjuncts(goal):
            step = None
            if part.operator == "equal" and has_a_sum(part) and ranges_of(context, part):
                step = backwards.concluded(context, part)
            step = step or backwards.rules.under_sums(context, part)
            if step := step or backwards.rules.of_matrices(context, part):
                context.remember(step)
                added.append(step)
    return added


def _general(
    context: Context, lemma: Law, formulas: Sequence[Term], bindings: Sequence[Binding]
) -> list[tuple[Binding, Sequence[Term]]]:
    """An index or a point that only the lemma names is wanted at values that come up later."""
    stated, sizes = set(subterms(*formulas)), dimensions(*lemma.premises, lemma.conclusion)
    if not bindings:
        return []
    values = {x: bindings[0][x] for x in sizes}
    foreign = [x for x in variables_of(lemma) if x not in stated and x not in sizes]
    if not 0 < len(foreign) <= MOST_GENERAL or not stated.issuperset(values.values()):
        return []
    shapes = (shape_at(x, values) for x in foreign)
    free = [
        context.structured.links.arbitrary(make("zero", *x) if x else number(0)) for x in shapes
    ]
    own = bindings[0] | {x: values.get(x, x) for x in variables_of(lemma)}
    return [({**own, **dict(zip(foreign, free, strict=True))}, free)]


def _at_slots(application: Term) -> Term:
    return underived(application, slots_of(application))


def _has_only(formulas: Sequence[Term], instance: Law) -> bool:
    """An instance may keep a function of the lemma's that the statement lacks, or has otherwise."""
    own, used = (
        {_at_slots(term) for term in subterms(*roots) if term.operator in FUNCTIONS}
        for roots in (formulas, [*instance.premises, instance.conclusion])
    )
    return used <= own


def _values(lemma: Law, binding: Binding) -> list[Term]:
    """As the kernel's rule lists them."""
    terms = [binding[each] for each in variables_of(lemma)]
    for name, target in binding.items():
        if isinstance(name, str) and name != target.data[0]:
            body = _at_slots(target)
            terms += [make(body.operator, *body.arguments, data=(name, *body.data[1:])), body]
    return terms


def _shown(context: Context, need: Term, is_likely: bool) -> Step | None:
    """Once a lemma has been used, a further guess at its values is not worth a long search."""
    if not is_likely and has_indices(need):
        return None
    return tidily(context.copy(), need, Effort.LINEAR, prove_goal)


def _instance(
    context: Context,
    place: int,
    lemma: Law,
    binding: Binding,
    show: Show,
    free: Sequence[Term] = (),
) -> Step | None:
    """The lemma's hypotheses are proved, but those about the `free` variables become guards."""
    terms = _values(lemma, binding)
    needed, conclusion = applied(lemma, terms)
    guards: dict[Term, list[Term]] = {each: [] for each in free}
    proofs = []
    for need in conjuncts(all_of(needed)):
        if inside := [each for each in free if mentioned(need, [each])]:
            guards[inside[-1]].append(need)
        elif step := context.lookup(need) or show(context, need):
            proofs.append(step)
        else:
            return None
    wholes = [all_of(each) for each in guards.values()]
    step = Step(conclusion, "lemma", (number(place), *terms), (*proofs, *map(assume, wholes)))
    return for_all_of(free, wholes, step)
