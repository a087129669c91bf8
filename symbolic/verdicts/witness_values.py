"""What the parts of a statement come to at a counterexample."""

from flint import arb, arb_mat, ctx

from ..kernel.evaluation import Value, evaluate, literal_term
from ..kernel.meaning import Witness, meaning, with_functions
from ..kernel.terms import NAMING, SCOPES, Statement, Term, conjuncts, fold, replace
from ..notation.plain import show

MOST_PARTS = 12


def lines(statement: Statement, witness: Witness) -> list[str]:
    held = [part for formula in statement.given for part in conjuncts(formula)]
    text = ["At this point the hypotheses hold:", *_valued(held, witness)] if held else []
    parts = _atoms(statement.goal)
    if parts == [statement.goal] and (values := sides(statement.goal, witness)):
        return [*text, "The goal is defined there, and false: left {}, right {}.".format(*values)]
    if parts == conjuncts(statement.goal):
        parts = [part for part in parts if value_at(part, witness) is not True]
    heading = "The goal is defined there, and false:"
    return [*text, heading, *_valued(parts, witness)]


def _atoms(formula: Term) -> list[Term]:
    def below(term: Term) -> list[Term]:
        if term.operator in (*NAMING, *SCOPES):  # Its parts have no one value.
            return []
        return [part for part in term.arguments if part.sort == "f"]

    seen: dict[Term, None] = {}
    fold(formula, lambda term, parts: None, seen, below)
    return [term for term in seen if not below(term)]


def _valued(formulas: list[Term], witness: Witness) -> list[str]:
    text = []
    for formula in formulas[:MOST_PARTS]:
        truth = value_at(formula, witness)
        remarks = ["true" if truth else "false"] if isinstance(truth, bool) else []
        if values := sides(formula, witness):
            remarks.append("left {}, right {}".format(*values))
        elif len(formula.arguments) == 1 and formula.arguments[0].sort != "f":
            remarks.append("it is " + _show_value(value_at(formula.arguments[0], witness), 6))
        text.append(f"  {show(formula, 160)}" + (f"   [{': '.join(remarks)}]" if remarks else ""))
    more = len(formulas) - MOST_PARTS
    return text + ([f"  and {more} more"] if more > 0 else [])


def value_at(term: Term, witness: Witness) -> Value:
    values = {key: value for key, value in witness.items() if isinstance(key, Term)}
    with ctx.workprec(4096):
        return evaluate(with_functions(replace(meaning(term).value, values), witness), {})


def sides(formula: Term, witness: Witness) -> list[str]:
    """The values of a relation's two sides, with enough digits to tell them apart."""
    if len(formula.arguments) != 2 or formula.arguments[0].sort == "f":
        return []
    results = [value_at(side, witness) for side in formula.arguments]
    for digits in (6, 20, 60):
        texts = [_show_value(value, digits) for value in results]
        if texts[0] != texts[1]:
            return texts
    return [_show_value(value, 6) for value in results]


def _show_value(value: Value, digits: int) -> str:
    if exact := literal_term(value):
        return show(exact)
    if isinstance(value, arb_mat):
        rows = (", ".join(_rounded(x, digits) for x in row) for row in value.tolist())
        return "≈[" + ", ".join(f"[{row}]" for row in rows) + "]"
    return "?" if value is None else "≈" + _rounded(value, digits)


def _rounded(value: arb, digits: int) -> str:
    if value.contains(0):
        return "0" if value.rad() < 1e-30 else "?"
    return str(value.str(digits, radius=False))
