"""What the search chose, such as a potential or multipliers, to be read before the proof."""

from ...kernel.terms import VARIABLES, Statement, Term, subterms
from ...verdicts.passages import Passage, passage
from ..base.steps import Step, ordered
from .wording import Wording

MOST_IDEAS = 80


def ideas(statement: Statement, last: Step) -> list[Passage]:
    steps = sorted(ordered(last), key=lambda step: step.rule != "induction")
    found = [idea for step in steps for idea in step.ideas]
    if not found:
        return []
    worded = Wording(statement, with_norms=True)
    terms = subterms(*(term for idea in found for term in idea.terms))
    worded.name((x for x in terms if x.operator in VARIABLES and x.data.startswith("#")), "kjuvw")
    lines = []
    for text, parts, reason in found[:MOST_IDEAS]:
        first, *words = text.lstrip().split("{}")
        pieces: list[str | Term] = [first]
        for term, word in zip(parts, words, strict=True):
            pieces += [worded(term), word]
        indent = 2 + len(text) - len(text.lstrip())
        lines.append(passage(*pieces, reason=(reason,) if reason else (), indent=indent))
    if more := found[MOST_IDEAS:]:
        lines.append(passage(f"and {len(more)} more lines", indent=2))
    return [passage("The idea:"), *lines, passage()]
