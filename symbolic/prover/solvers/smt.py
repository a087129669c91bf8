"""Questions for Z3, as SMT-LIB text with limits on work and time. It is imported on first use."""

import contextlib
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ...kernel.logic import operands
from ...kernel.terms import Term, fold
from ..base.polynomials import Ring

# Z3 does some millions of units in a second, so only work that it does not count can run late.
_LEAST_WORK_PER_SECOND = 1_000_000
SYMBOLS = {"equal": "=", "unequal": "distinct", "greater": ">", "greater_equal": ">="}


def smt_number(value: Any) -> str:
    text = f"{abs(value.p)}.0" if value.q == 1 else f"(/ {abs(value.p)}.0 {value.q}.0)"
    return f"(- {text})" if value < 0 else text


def smt_sum(terms: Iterable[str]) -> str:
    return f"(+ 0.0 {' '.join(terms)})"


@contextlib.contextmanager
def _interrupted(context: Any, seconds: float) -> Iterator[threading.Event]:
    """Z3 does not count its work on resultants, so one question could take all the time left.

    Its own time limit goes by the clock. This one goes by processor time, which load leaves alone.
    """
    end, done, late = time.process_time() + seconds, threading.Event(), threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            if time.process_time() > end:
                late.set()
                context.interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield late
    finally:
        done.set()
        watcher.join()


def ask_z3(
    lines: list[str], work: int, logic: str | None, seconds: float | None = None
) -> tuple[str, dict[str, Any]]:
    """The answer, and a model if it is "sat". Unless given, `seconds` follows from the work."""
    import z3

    # A context of its own keeps the answer independent of earlier questions.
    context = z3.Context()
    solver = z3.SolverFor(logic, context) if logic else z3.SimpleSolver(context)
    solver.set("rlimit", work)
    solver.from_string("\n".join(lines))
    try:
        with _interrupted(context, seconds or 1 + work / _LEAST_WORK_PER_SECOND) as late:
            answer = str(solver.check())
        if late.is_set():  # What it says after an interruption is not believed.
            return "unknown", {}
        model = solver.model() if answer == "sat" else ()
    except z3.Z3Exception:  # It ran out of memory, or was interrupted as it finished.
        return "unknown", {}
    return answer, {name.name(): model[name] for name in model}


def solve_real(
    ring: Ring, formulas: Sequence[Term], integers: Sequence[int], work: int
) -> tuple[str, dict[int, Any]]:
    """Z3's answer for `and`s and `or`s of polynomial relations, and its model of the atoms."""
    atoms: dict[int, None] = {}

    def name(atom: int) -> str:
        atoms[atom] = None
        return f"(to_real a{atom})" if atom in integers else f"a{atom}"

    def visit(formula: Term, parts: list[str]) -> str:
        if formula.operator in ("and", "or"):
            unit = "true" if formula.operator == "and" else "false"
            return f"({formula.operator} {unit} {' '.join(parts)})"
        if formula.operator not in SYMBOLS or formula.arguments[0].shape:
            return "true"  # Leaving a fact out is safe, since no negation stands above it.
        terms = ring.of(formula).terms.items()
        products = (f"(* 1.0 {smt_number(value)} {' '.join(map(name, m))})" for m, value in terms)
        return f"({SYMBOLS[formula.operator]} {smt_sum(products)} 0.0)"

    claims = [f"(assert {fold(formula, visit, children=operands)})" for formula in formulas]
    lines = [f"(declare-const a{a} {'Int' if a in integers else 'Real'})" for a in atoms]
    whole = any(atom in integers for atom in atoms)
    answer, model = ask_z3(lines + claims, work, None if whole else "QF_NRA")
    return answer, {atom: model[f"a{atom}"] for atom in atoms if f"a{atom}" in model}
