"""A traced rule as the equations that `print` shows."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..symbolic.kernel.terms import TRUE, Term, fold, make, rebuild, replace, subterms, variable
from ..symbolic.kernel.variables import free_variables, functions
from ..symbolic.learning.rules.recurrence import COUNTER, Recurrence
from ..symbolic.notation.plain import Printer
from .operations import COLUMN, ENTRY, ROW
from .sizes import COLUMNS, ROWS

if TYPE_CHECKING:
    from .traced_rule import TracedRule

_SHORT = 12  # A part with no more nodes than this is written out wherever it is used.


def equations(rule: "TracedRule") -> str:
    roots = [x for each in rule.outcomes for x in (each.step, *each.first, *each.following)]
    taken = {key if isinstance(key, str) else key.data for key in rule.originals}
    taken |= functions(*roots).keys()
    letters = {"gradient′": "G", "parameters′": "W", ROWS.data: "m", COLUMNS.data: "n"}
    letters = letters if rule.layer else {"gradient′": "g", "parameters′": "θ", ROWS.data: "n"}
    letters |= {COUNTER.data: "t", ENTRY.data: "ξ", ROW.data: "i", COLUMN.data: "j"}
    names = {ours: _unused(letter, taken) for ours, letter in letters.items()}
    shape = f"{names[ROWS.data]}×{names.get(COLUMNS.data, 1)}"
    lines = [
        rule.source,
        f"for the {shape} parameters {names['parameters′']} with gradient {names['gradient′']}, "
        f"at step {names[COUNTER.data]} = 0, 1, …",
    ]
    for outcome in rule.outcomes:
        lines += _lines(outcome, dict(names), set(taken))
    return "\n".join(lines)


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "_"
    taken.add(name)
    return name


def _named(name: str, like: Term) -> Term:
    return make("matrix_variable", *like.shape, data=name) if like.shape else variable(name)


def _lines(outcome: Recurrence, names: dict[str, str], taken: set[str]) -> Iterator[str]:
    """A state's next value has its name, and a long part that is used twice gets one."""
    labels: dict[Term, str] = {}
    for state, following in zip(outcome.states, outcome.following, strict=True):
        names[state.data] = _unused(state.data.rstrip("′"), taken)
        if following.arguments and following.operator != "matrix_variable":
            labels.setdefault(following, _unused(f"{names[state.data]}_next", taken))
    parts = subterms(*outcome.following, outcome.step)
    uses = Counter(argument for part in parts for argument in part.arguments)

    def rename(term: Term, arguments: list[Term]) -> Term:
        data = names.get(term.data, term.data) if isinstance(term.data, str) else term.data
        return make(term.operator, *arguments, data=data)

    def text(term: Term) -> str:
        term = fold(term, rename)
        return Printer(term).brief(term, 10_000)

    if outcome.sizes is not TRUE:
        yield f"if {text(outcome.sizes)}:"
    for state, first in zip(outcome.states, outcome.first, strict=True):
        yield f"  {names[state.data]} starts at {text(first)}"
    short: dict[Term, Term] = {}
    count = 0
    for part in parts:
        short[part] = written = rebuild(part, [short[argument] for argument in part.arguments])
        if part not in labels and uses[part] > 1 and _is_worth_a_name(written):
            count += 1
            labels[part] = _unused(f"x{count}", taken)
        if part in labels:
            yield f"  {labels[part]} = {text(written)}"
            short[part] = _named(labels[part], part)
    for state, following in zip(outcome.states, outcome.following, strict=True):
        label = f"{names[state.data]}_next"
        if labels.get(following, "").rstrip("_") != label:
            yield f"  {_unused(label, taken)} = {text(replace(following, short))}"
    yield f"  step = {text(short[outcome.step])}"


def _is_worth_a_name(term: Term) -> bool:
    size = fold(term, lambda x, below: 1 if x.operator == "matrix_variable" else 1 + sum(below))
    is_closed = {ENTRY, ROW, COLUMN}.isdisjoint(free_variables(term))
    return term.sort != "f" and size > _SHORT and is_closed
