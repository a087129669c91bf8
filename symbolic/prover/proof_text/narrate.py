"""A proof for people: how much of it to show, and in which sections."""

from __future__ import annotations

from collections import Counter

from ...kernel.errors import Rejected
from ...kernel.meaning import meaning
from ...kernel.replay import granted
from ...kernel.terms import FALSE, Statement, Term, conjuncts, subterms
from ...verdicts.passages import passage
from ..base.steps import Step, ordered
from .ideas import ideas
from .outline import Line, Outline
from .page import Page
from .reasons import BOOKKEEPING, PRODUCT_SIGNS, reason_for

MOST_STEPS = 5_000
MOST_LINES = 150
_COMFORTABLE_LINES = 30


def narrate(statement: Statement, last: Step, contradictory: bool) -> list[str]:
    """In as much detail as fits on a page, and failing that by the facts that it rests on."""
    if len(ordered(last)) > MOST_STEPS:
        return summarise(statement, last)
    outline = Outline(statement, last)
    sections = _sections(statement, last, outline, contradictory)
    uses = _uses([line for ends in sections.values() for line in ends])
    algebra = [line for line in uses if not line.reason and not line.concludes]
    once = {line for line in algebra if uses[line] == 1}
    dull = {line for line in once if _is_scalar_equation(line.formula)}
    dull |= {line for line in algebra if len(subterms(line.formula)) > 45}
    limits = (_COMFORTABLE_LINES, _COMFORTABLE_LINES, MOST_LINES)
    for skipped, most in zip((dull, dull | once, set(algebra)), limits, strict=True):
        if len(uses) - len(skipped) <= most:
            return Page(statement, outline, skipped).write(sections)
    return summarise(statement, last)


def summarise(statement: Statement, last: Step) -> list[str]:
    steps = ordered(last)
    assumed = {step.formula for step in steps if step.rule == "assume"}
    pairs = zip(reversed(statement.given), reversed(granted(statement)), strict=False)
    used = [stated for stated, taken in pairs if taken in assumed][::-1]
    lines = [f"The proof has {len(steps):,} steps, too many to show. Besides algebra, it uses:"]
    lines += [passage("the hypothesis ", each, indent=2) for each in used[:MOST_LINES]]
    facts = Counter(
        "a case split" if step.rule == "cases" else reason_for(step)
        for step in steps
        if step.rule not in (*BOOKKEEPING, *PRODUCT_SIGNS, "if_true", "if_false")
    )
    return lines + [
        f"  {fact}" + (f"  (×{n})" if n > 1 else "") for fact, n in facts.items() if fact
    ]


def _is_scalar_equation(formula: Term) -> bool:
    return formula.operator == "equal" and not formula.arguments[0].shape


def _sections(
    statement: Statement, last: Step, outline: Outline, contradictory: bool
) -> dict[str, list[Line]]:
    if contradictory:
        return {"They cannot all hold:": [outline.conclusion(FALSE, [last])]}
    claim = meaning(statement.goal)
    asked = conjuncts(claim.defined)[: MOST_LINES + 1]
    needs = [outline.conclusion(need, [last]) for need in asked if not outline.is_implicit(need)]
    needs = [line for line in needs if line.cites or line.reason]
    goal = outline.conclusion(claim.value, [last])
    if goal.formula is claim.value:
        goal.wording = statement.goal
    if len(conjuncts(claim.defined)) > MOST_LINES:
        needs = [outline.conclusion(claim.defined, [last])]
    if not needs or needs == [goal]:
        return {"Proof:": [goal]}
    return {"The goal is defined:": needs, "The goal holds:": [goal]}


def _uses(ends: list[Line]) -> Counter[Line]:
    """How often each line that leads to these is cited."""
    uses: Counter[Line] = Counter()
    pending = list(ends)
    while pending:
        line = pending.pop()
        uses[line] += 1
        if uses[line] == 1:
            pending += [*line.cites, *(branch.conclusion for branch in line.branches)]
    return uses


def proof(statement: Statement, last: Step, status: str) -> list[str]:
    if status == "refuted":
        return []  # Its values say more than its steps, and are worked out on request.
    try:
        return [*ideas(statement, last), *narrate(statement, last, status == "contradictory")]
    except (Rejected, RecursionError):  # Too large to lay out, which must not cost the verdict.
        return summarise(statement, last)
