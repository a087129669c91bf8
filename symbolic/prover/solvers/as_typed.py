"""Formulas for Z3 just as they were typed. Multiplying out can turn an easy question hard."""

from collections.abc import Sequence
from typing import Any

from ...kernel.normal_form import MOST_DEGREE
from ...kernel.terms import Term, fold
from ..base.polynomials import MOST_MULTIPLE
from .smt import SYMBOLS, ask_z3, smt_number

WORK_OF_A_SECOND = 4_000_000
_OPERATORS = {
    **SYMBOLS,
    "add": "+",
    "multiply": "*",
    "if": "ite",
    "not": "not",
    "integer": "is_int",
}


def is_algebraic(term: Term) -> bool:
    """Whether Z3 has the term's own operator. Its arguments are another matter."""
    if term.operator == "power":
        exponent = term.arguments[1]
        if exponent.operator != "number" or term.shape:
            return False
        return bool(abs(exponent.data.p) <= MOST_DEGREE and exponent.data.q <= MOST_MULTIPLE)
    return not term.shape and term.operator in (*_OPERATORS, "and", "or", "number", "variable")


def _power(base: str, count: int) -> str:
    return f"(* 1.0 1.0 {' '.join([base] * count)})"


def solve_as_typed(formulas: Sequence[Term], seconds: float) -> tuple[str, dict[Term, Any]]:
    """Z3's answer for formulas whose terms are all algebraic, and its values for the variables.

    It may do about the work of that many `seconds`. Outside its domain a root may be any number,
    and so may 1/0.
    """
    lines: list[str] = []
    variables: dict[str, Term] = {}
    whole = {each.arguments[0] for each in formulas if each.operator == "integer"}

    def declared(sort: str = "Real") -> str:
        name = f"t{len(lines)}"
        lines.append(f"(declare-const {name} {sort})")
        return name

    def text(term: Term, parts: list[str]) -> str:
        if term.operator in ("and", "or"):
            unit = "true" if term.operator == "and" else "false"
            return f"({term.operator} {unit} {' '.join(parts)})"
        if term.operator != "power":
            return f"({_OPERATORS[term.operator]} {' '.join(parts)})"
        base, exponent = parts[0], term.arguments[1].data
        if exponent.q > 1:
            root = declared()
            law = f"(and (>= {root} 0.0) (= {_power(root, int(exponent.q))} {base}))"
            lines.append(f"(assert (or (< {base} 0.0) {law}))")
            base = root
        return _power(f"(/ 1.0 {base})" if exponent < 0 else base, abs(int(exponent.p)))

    def visit(term: Term, parts: list[str]) -> str:
        if term.operator == "number":
            return smt_number(term.data)
        if term.operator == "variable":
            name = declared("Int" if term in whole else "Real")
            variables[name] = term
            return f"(to_real {name})" if term in whole else name
        body, name = text(term, parts), f"d{len(lines)}"
        lines.append(f"(define-fun {name} () {'Bool' if term.sort == 'f' else 'Real'} {body})")
        return name

    names: dict[Term, str] = {}
    claims = [f"(assert {fold(formula, visit, names)})" for formula in formulas]
    logic = "ALL" if any(term.operator == "integer" for term in names) else "QF_NRA"
    answer, model = ask_z3(lines + claims, int(seconds * WORK_OF_A_SECOND), logic, 1.5 * seconds)
    return answer, {term: model[name] for name, term in variables.items() if name in model}
