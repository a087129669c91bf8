"""What would help with a statement that is undecided."""

from collections.abc import Sequence

from ..kernel.meaning import domain
from ..kernel.terms import Statement, Term, conjuncts, dimensions, subterms, written_as_defined
from ..kernel.variables import free_variables
from ..notation.escape import printable
from ..notation.plain import show

_LARGE = 150
_HIGH_POWER = 30


def advice(statement: Statement, reports: Sequence[str]) -> list[str]:
    """`reports` is what the search said of its own failure."""
    terms, said = subterms(*statement.formulas), " ".join(reports)
    tips = []
    if unknown := dict.fromkeys(term.data[0] for term in terms if term.operator == "unknown"):
        tips.append(
            f"Nothing is known about {printable(', '.join(unknown))}. Rewrite with exp, log and "
            "their kin, or use a symbol and state what you need of it in `given`."
        )
    if "no such point" in said:
        tips.append("Check that the goal is defined somewhere that the hypotheses hold.")
    elif needs := _unstated(statement):
        tips.append(f"The goal is defined only where {_some(needs)}. If you know so, give it.")
    ranked = {term.arguments[0] for term in terms if term.sort == "f" and term.arguments}
    inverted = [term.arguments[0] for term in terms if term.operator == "pseudoinverse"]
    if loose := [x for x in free_variables(*inverted) if x.shape and x not in ranked]:
        tips.append(f"Many laws of the pseudo-inverse need full rank. Has {_some(loose)} got it?")
    exponents = [term.arguments[1] for term in terms if term.operator == "power"]
    if any(each.operator == "number" and abs(each.data) > _HIGH_POWER for each in exponents):
        tips.append("High powers are costly to multiply out. Name the base with a symbol.")
    if len(terms) > _LARGE or any(word in said for word in ("memory", "too deep", "too large")):
        tips.append(
            f"The statement has {len(terms):,} distinct subterms. Name its large parts with "
            "symbols, or prove one step of it for any input."
        )
    elif len(conjuncts(statement.goal)) > 1:
        tips.append("Prove each part of the goal by itself, to see which one is hard.")
    else:
        tips.append("Prove an intermediate step first, then pass its verdict in `using`.")
    if dimensions(*statement.formulas):
        tips.append("Try a fixed size such as 2×2, where entries can be used.")
    if free_variables(*statement.formulas):
        tips.append("If you suspect a counterexample, state the claim at that point alone.")
    tips.append(
        "Raise `timeout`: the search was cut short."
        if "time limit" in said
        else "A longer `timeout` may help: beyond the default, it allows each method more work."
    )
    return ["What may help:", *(f"  - {tip}" for tip in tips)]


def _unstated(statement: Statement) -> list[Term]:
    """What the goal's operators need of their arguments, unless a hypothesis is about those."""
    covered = {side for formula in statement.given for side in formula.arguments}
    terms = [
        x
        for x in subterms(statement.goal)
        if x.operator != "unknown" and written_as_defined(x) is x
    ]
    needs = dict.fromkeys(domain(term) for term in terms if covered.isdisjoint(term.arguments[:1]))
    free = set(free_variables(*statement.formulas))
    # A need of a bound variable could not be given as it stands.
    return [x for x in list(needs)[:20] if not x.loose and set() < set(free_variables(x)) <= free]


def _some(terms: list[Term]) -> str:
    return ", ".join([show(term, 80) for term in terms[:3]] + (["…"] if len(terms) > 3 else []))
