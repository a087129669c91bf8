"""A formula from others that differ only in how "and", "or" and "for all" are nested.

A hypothesis carries its domain beside each relation, and a goal has it all in front. Nothing here
multiplies out, so the cost follows the number of distinct subterms.
"""

from collections.abc import Iterable, Sequence

from ...kernel.inference import holds_on
from ...kernel.scopes import between, instantiate
from ...kernel.terms import TRUE, VARIABLES, Term, conjuncts, subterms, variable
from ..base.quantifiers import for_all, generalised
from ..base.steps import Step, all_proved, assume, axiom, cases, evaluated, restate


class Known:
    """Steps, by each of their conjuncts."""

    def __init__(self, steps: Iterable[Step] = (), depth: int = 0) -> None:
        self.steps = {part: step for step in steps for part in conjuncts(step.formula)}
        self.depth = depth  # How many indices are open.

    def add(self, step: Step) -> Step:
        for part in conjuncts(step.formula):
            self.steps.setdefault(part, step)
        return step

    def get(self, formula: Term) -> Step | None:
        return restate(formula, self.steps[formula]) if formula in self.steps else None

    def with_(self, *steps: Step) -> "Known":
        more = Known(depth=self.depth)
        more.steps = dict(self.steps)
        for step in steps:
            more.add(step)
        return more

    def opened(self, low: Term, high: Term) -> tuple["Known", Term]:
        """With an arbitrary index in this range, at which each "for all" over it is taken."""
        index = variable(f"i{self.depth + 1}″")
        inside = assume(between(index, low, high))
        inner = self.with_(inside)
        inner.depth += 1
        for formula, step in self.steps.items():
            if formula.operator == "each" and formula.arguments[1:] == (low, high):
                inner.add(axiom("instance", formula, index, using=[step, inside]))
        return inner, index


def for_all_values(names: Sequence[Term], guard: Term, body: Step) -> Step:
    """For all values of these variables that meet the guard, which the body may assume."""
    for name in names:
        body, guard = for_all(name, guard, body), TRUE
    return body


def at_values(general: Step, values: Sequence[Term], facts: Sequence[Step]) -> Step:
    """The instance of a `for_all_values`, with facts that meet its guard there."""
    for place, value in reversed(list(enumerate(values))):
        using = [general] if place else [general, *facts]
        general = axiom("instance", general.formula, value, using=using)
    return general


def matched(goal: Term, known: Known) -> Step | None:
    if step := known.get(goal):
        return step
    if goal.operator == "and":
        steps = all_proved(lambda part: matched(part, known), conjuncts(goal))
        return None if steps is None else restate(goal, *dict.fromkeys(steps))
    if goal.operator == "each":
        inner, index = known.opened(*goal.arguments[1:])
        step = matched(instantiate(goal.arguments[0], index), inner)
        return generalised(goal, index, step) if step else None
    if goal.operator == "or":
        return _either(goal, known)
    is_closed = all(each.operator not in VARIABLES for each in subterms(goal))
    return evaluated(goal) if is_closed and holds_on(goal, {}) else None


def _either(goal: Term, known: Known) -> Step | None:
    for case in goal.arguments:
        if step := matched(case, known):
            return restate(goal, step)
    wanted = {part for case in goal.arguments for part in conjuncts(case)}
    for formula in (each for each in known.steps if each.operator == "or"):
        if all(wanted.isdisjoint(conjuncts(case)) for case in formula.arguments):
            continue
        rest = known.with_()
        split = restate(formula, rest.steps.pop(formula))
        branches = []
        for case in formula.arguments:
            if not (step := _either(goal, rest.with_(assume(case)))):
                break
            branches.append(step)
        else:
            return cases(goal, split, branches)
    return None
