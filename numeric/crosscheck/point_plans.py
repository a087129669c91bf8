"""How to reach points that meet some formulas: what to define, what to solve for, what to draw.

A plan only steers. Every point is still tested against all the hypotheses.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from ...symbolic.kernel.terms import (
    HALF,
    VARIABLES,
    ZERO,
    Term,
    all_of,
    equal,
    fold,
    make,
    product,
    rebuild,
    subterms,
    total,
    variable,
)
from .interpreter import DEFINITE, ORDERS, RANKS, children_through, high_and_low

_OPPOSITES = {"equal": "unequal", "greater": "less_equal", "less": "greater_equal"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_MOST_CANDIDATES = 16
FUNCTION_VALUE = "#value"  # Starts the name of each variable that `free_jets` makes.


@dataclass(frozen=True)
class Plan:
    """Draw the variables by their `traits`, compute those with `definitions`, solve `equations`."""

    definitions: dict[Term, Term] = field(default_factory=dict)
    equations: list[tuple[Term, Term]] = field(default_factory=list)
    traits: set[tuple[Term, str]] = field(default_factory=set)

    def below(self, *roots: Term) -> list[Term]:
        """The subterms, and those of the definitions that they use."""
        seen: dict[Term, None] = {}
        for root in roots:
            fold(root, lambda *_: None, seen, lambda term: children_through(self.definitions, term))
        return list(seen)

    def free(self, *roots: Term) -> list[Term]:
        terms = self.below(*roots)
        return [x for x in terms if x.operator in VARIABLES and x not in self.definitions]


def free_jets(formulas: Sequence[Term]) -> tuple[list[Term], list[Term], dict[Term, Term]]:
    """The formulas with a variable for each value and derivative of an undefined function.

    Some smooth function takes any such values at finitely many points, so the only constraint is
    that equal points get equal values. Also returns the signs to assume, and what each variable is.
    """
    earlier: dict[object, list[tuple[list[Term], Term]]] = {}
    signs: list[Term] = []
    labels: dict[Term, Term] = {}

    def visit(term: Term, arguments: list[Term]) -> Term:
        if term.operator != "apply":
            return rebuild(term, arguments)
        value = own = variable(f"{FUNCTION_VALUE}{len(labels)}")
        labels[own] = term
        _, orders, sign = term.data
        if sign != "real" and not any(orders):
            signs.append(make("greater", own, ZERO))
        for point, other in reversed(earlier.setdefault(term.data, [])):
            pairs = zip(arguments, point, strict=True)
            if not any(a is not b and a.operator == b.operator == "number" for a, b in pairs):
                value = make("if", all_of(map(equal, arguments, point)), other, value)
        earlier[term.data].append((arguments, own))
        if compound := [argument for argument in arguments if argument.arguments]:
            value = make("if", make("defined", total(compound)), value, make("undefined"))
        return value

    memo: dict[Term, Term] = {}
    # The goal comes last, so that no hypothesis has to be solved through the goal's points.
    for formula in formulas[1:]:
        fold(formula, visit, memo)
    return [fold(formula, visit, memo) for formula in formulas], signs, labels


def branch(formulas: Sequence[Term], random: np.random.Generator) -> list[Term]:
    """Relations and predicates that make the formulas true, with a random choice at each `or`."""
    literals, seen = [], set()
    stack = [(formula, True) for formula in reversed(formulas)]
    while stack:
        term, wanted = entry = stack.pop()
        if entry in seen:
            continue
        seen.add(entry)
        operator, parts = term.operator, term.arguments
        if operator == "not":
            stack.append((parts[0], not wanted))
        elif operator in ("iff", "implies"):
            first = bool(random.integers(2)) or (operator == "implies" and not wanted)
            stack.append((parts[0], first))
            if first or operator == "iff":
                stack.append((parts[1], first == wanted))
        elif operator in ("and", "or"):
            if parts and (operator == "or") == wanted:
                parts = (parts[random.integers(len(parts))],)
            stack += [(part, wanted) for part in reversed(parts)]
        elif wanted:
            literals.append(term)
        elif operator in _OPPOSITES:
            literals.append(make(_OPPOSITES[operator], *parts))
    return literals


def make_plan(
    literals: Sequence[Term],
    random: np.random.Generator,
    *,
    rearrange: bool,
    slack: bool,
) -> Plan:
    """`rearrange` solves for symbols deep inside a side. `slack` reads a > b as a = b + s²."""
    plan = Plan()
    equations: list[tuple[Term, Term]] = []
    inequalities: list[tuple[Term, Term]] = []
    for literal in literals:
        operator, sides = literal.operator, literal.arguments
        if operator == "equal":
            equations.append((sides[0], sides[1]))
        elif operator in ORDERS:
            high, low = high_and_low(literal)
            if ZERO in sides and "variable" in (high.operator, low.operator):
                plan.traits.add((high, "positive") if low is ZERO else (low, "negative"))
            elif slack:
                inequalities.append((high, low + variable(f"#slack{len(inequalities)}") ** 2))
        elif operator == "integer":
            plan.traits.update((term, "integer") for term in subterms(*sides))
        elif operator in (*RANKS, "positive_definite"):
            plan.traits.add((sides[0], "full_rank"))
        elif operator == "orthogonal":
            plan.traits.add((sides[0], "orthogonal"))
            plan.equations.append((sides[0].T * sides[0], make("identity", sides[0].rows)))
    equations = [sides for sides in equations if not _define(plan, sides, random, inside=False)]
    for sides in (*equations, *inequalities):
        if not (rearrange and _define(plan, sides, random, inside=True)):
            plan.equations.append(sides)
    for operator in (*DEFINITE, "symmetric"):
        matrices = [literal.arguments[0] for literal in literals if literal.operator == operator]
        for matrix in sorted(matrices, key=lambda each: each.operator != "matrix_variable"):
            _make_symmetric(plan, matrix, operator, random)
    return plan


def _make_symmetric(plan: Plan, matrix: Term, predicate: str, random: np.random.Generator) -> None:
    part = make("matrix_variable", matrix.rows, matrix.rows, data=f"#part{len(plan.definitions)}")
    form = part * part.T if predicate in DEFINITE else HALF * (part + part.T)
    if not _define(plan, (matrix, form), random, inside=True):
        plan.equations.append((matrix, matrix.T))
        return
    if (matrix, "full_rank") in plan.traits:
        plan.traits.add((part, "full_rank"))
    if predicate == "symmetric":
        plan.traits.add((part, "symmetric"))


def _define(
    plan: Plan, sides: tuple[Term, Term], random: np.random.Generator, *, inside: bool
) -> bool:
    """Record a variable that the equation gives in terms of the others, if there is one."""
    candidates = [
        candidate
        for side, other in (sides, sides[::-1])
        for candidate in islice(_isolated(plan, side, other, inside), _MOST_CANDIDATES)
    ]
    for index in random.permutation(len(candidates)) if inside else range(len(candidates)):
        unknown, value = candidates[index]
        fixed = inside and (unknown, "integer") in plan.traits
        if not fixed and not unknown.data.startswith("#slack") and unknown not in plan.free(value):
            plan.definitions[unknown] = value
            return True
    return False


def _isolated(plan: Plan, side: Term, other: Term, inside: bool) -> Iterator[tuple[Term, Term]]:
    """Variables in `side`, each with what it equals if the rest is moved across."""
    stack, seen = [(side, other)], set()
    while stack:
        term, value = stack.pop()
        if term in seen:
            continue
        seen.add(term)
        operator, parts = term.operator, term.arguments
        if term in plan.definitions:
            stack.append((plan.definitions[term], value))
        elif operator in VARIABLES:
            yield term, value
        elif operator == "if" and (inside or parts[0].operator == "defined"):
            stack.append((parts[1] if parts[0].operator == "defined" else parts[2], value))
        elif operator == "matrix" and len(parts) == 1:
            stack.append((parts[0], make("entry", value, data=(0, 0))))
        elif operator == "transpose":
            stack.append((parts[0], value.T))
        elif inside and operator in ("add", "multiply"):
            for index, part in enumerate(parts[:_MOST_CANDIDATES]):
                rest = parts[:index] + parts[index + 1 :]
                if not rest:
                    stack.append((part, value))
                elif operator == "add":
                    stack.append((part, value - total(rest)))
                elif all(factor.sort == "s" and factor is not ZERO for factor in rest):
                    stack.append((part, value / product(rest)))
