"""What the parts of a statement come to at a counterexample."""

from flint import arb, arb_mat, ctx

from ..kernel.evaluation import Value, evaluate, literal_term
from ..kernel.meaning import Witness, meaning, with_functions
from ..kernel.terms import NAMING, SCOPES, Statement, Term, conjuncts, fold, replace, subterms
from ..notation.plain import show
from .exact_values import exact_value
from .passages import Passage, Phrase, joined, passage

MOST_PARTS = 12
_BITS = 4096
_LONGEST_FORM = 80  # The letters of an exact entry that says more than its digits do.


def lines(statement: Statement, witness: Witness) -> list[Passage]:
    held = [part for formula in statement.given for part in conjuncts(formula)]
    text = [passage("At this point the hypotheses hold:")] if held else []
    text += _valued(held, witness, holds=True)
    parts = _atoms(statement.goal)
    heading = "The goal is defined there, and false:"
    if parts == [statement.goal] and (values := _both_sides(statement.goal, witness)):
        return [*text, passage(f"{heading} ", *values, ".")]
    if parts == conjuncts(statement.goal):
        doubtful = (part for part in parts if _truth(part, witness) is not True)
        parts = failing_parts(statement.goal, witness) or list(doubtful)
    return [*text, passage(heading), *_valued(parts, witness)]


def failing_parts(goal: Term, witness: Witness) -> list[Term]:
    """Those parts of a refuted conjunction that are known to be false.

    The whole is false, so a part is too if all the others are true.
    """
    parts = conjuncts(goal)
    truths = {part: _truth(part, witness) for part in parts} if parts[1:] else {}
    doubtful = [part for part, truth in truths.items() if truth is not True]
    return [part for part in doubtful if truths[part] is False] if doubtful[1:] else doubtful


def _atoms(formula: Term) -> list[Term]:
    def below(term: Term) -> list[Term]:
        if term.operator in (*NAMING, *SCOPES):  # Its parts have no one value.
            return []
        return [part for part in term.arguments if part.sort == "f"]

    seen: dict[Term, None] = {}
    fold(formula, lambda term, parts: None, seen, below)
    return [term for term in seen if not below(term)]


def _valued(formulas: list[Term], witness: Witness, holds: bool = False) -> list[Passage]:
    text = []
    for formula in formulas[:MOST_PARTS]:
        truth = holds or _truth(formula, witness)
        remarks: list[Phrase] = [] if truth is None else [("true" if truth else "false",)]
        if values := _both_sides(formula, witness):
            remarks.append(values)
        elif len(formula.arguments) == 1 and formula.arguments[0].sort != "f":
            remarks.append(("it is ", *_shown(*_value(formula.arguments[0], witness), 6)))
        text.append(passage(formula, reason=joined(remarks, ": "), indent=2))
    more = len(formulas) - MOST_PARTS
    return text + ([passage(f"and {more} more", indent=2)] if more > 0 else [])


def _closed(term: Term, witness: Witness) -> Term:
    values = {key: value for key, value in witness.items() if isinstance(key, Term)}
    return with_functions(replace(meaning(term).value, values), witness)


def value_at(term: Term, witness: Witness) -> Value:
    with ctx.workprec(_BITS):
        return evaluate(_closed(term, witness), {})


def _truth(formula: Term, witness: Witness) -> bool | None:
    """Enclosures cannot show that two sides are equal, but their exact values can."""
    truth: bool | None = value_at(formula, witness)
    if truth is None and _is_relation(formula):
        left, right = (_value(side, witness)[1] for side in formula.arguments)
        if left and left is right:
            return formula.operator in ("equal", "greater_equal", "less_equal")
    return truth


def _is_relation(formula: Term) -> bool:
    relations = ("equal", "unequal", "greater", "greater_equal", "less", "less_equal")
    return formula.operator in relations


def _value(term: Term, witness: Witness) -> tuple[Value, Term | None]:
    """The kernel's value or enclosure, and the exact value as a term if one is found."""
    return _evaluated(_closed(term, witness))


def _evaluated(closed: Term) -> tuple[Value, Term | None]:
    values: dict[Term, Value] = {}
    with ctx.workprec(_BITS):
        value = evaluate(closed, values)
        if isinstance(value, arb | arb_mat):
            return value, exact_value(closed, values)
    return value, literal_term(value)


def shortest(closed: Term) -> Term:
    """The term's exact value, unless the term itself is shorter."""
    return min(_evaluated(closed)[1] or closed, closed, key=lambda term: len(subterms(term)))


def sides(formula: Term, witness: Witness) -> list[Passage]:
    """The values of a relation's two sides, with enough digits to tell them apart."""
    if not _is_relation(formula):
        return []
    (left, _), (right, _) = results = [_value(side, witness) for side in formula.arguments]
    are_balls = isinstance(left, arb | arb_mat) or isinstance(right, arb | arb_mat)
    enough = (n for n in (6, 20, 60) if are_balls and _rounded(left, n) != _rounded(right, n))
    digits = 6 if results[0][1] is results[1][1] is not None else next(enough, 6)
    return [passage(*_shown(*result, digits)) for result in results]


def _both_sides(formula: Term, witness: Witness) -> Phrase:
    values = zip(("left ", "right "), sides(formula, witness), strict=False)
    return joined((name, *value.pieces) for name, value in values)


def _shown(value: Value, exact: Term | None, digits: int) -> Phrase:
    if exact and all(x.operator in ("number", "matrix") for x in subterms(exact)):
        return (exact,)
    if value is None:
        return ("?",)
    if exact and _is_short(exact):
        return (exact,) if exact.shape else (exact, f" ≈ {_rounded(value, digits)}")
    return (f"≈{_rounded(value, digits)}",)


def _is_short(exact: Term) -> bool:
    entries = exact.arguments if exact.shape else [exact]
    return all(len(show(entry)) <= _LONGEST_FORM for entry in entries)


def _rounded(value: Value, digits: int) -> str:
    if value is None:
        return "?"
    if hasattr(value, "tolist"):
        rows = [", ".join(_rounded(entry, digits) for entry in row) for row in value.tolist()]
        is_column = value.ncols() == 1 < value.nrows()
        return f"({', '.join(rows)})" if is_column else f"[[{'], ['.join(rows)}]]"
    with ctx.workprec(_BITS):
        ball = arb(value)
    if ball.contains(0):
        return "0" if ball.rad() < 1e-30 else "?"
    return str(ball.str(digits, radius=False))
