"""Run every tool on one set of cases, and print the table."""

import resource
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import covarify as cv
from covarify.symbolic.prover.process import WORKER
from covarify.symbolic.worker import Worker

from .cases import Case, Claim, load

SECONDS = 10
MOST_BYTES = 10**9
PEERS = {"SymPy": "with_sympy", "Z3": "with_z3", "random floats": "with_floats"}
WARM_UP = Claim("x**2 + 1 > x", [], {"x": "real"})
# These answers are true, but leave out what the label says.
WEAKER = {("proved", "conditional"), ("contradictory", "proved"), ("contradictory", "conditional")}


@dataclass(frozen=True)
class Result:
    grade: str
    seconds: float
    certified: bool = False


def grade(case: Case, answer: str) -> str:
    if answer == case.expected:
        return "right"
    if answer == "undecided" or (case.expected, answer) in WEAKER:
        return "open"
    return "unguarded" if (case.expected, answer) == ("conditional", "proved") else "wrong"


def run_covarify(case: Case) -> Result:
    cv.prove(*WARM_UP.statement())  # After a time-out, this starts the next worker off the clock.
    goal, given = case.claim.statement()
    start = time.perf_counter()
    try:
        verdict = cv.prove(goal, given=given, timeout=SECONDS)
        answer, certified = verdict.status.value, verdict.certificate is not None
    except cv.ContradictoryHypotheses:
        answer, certified = "contradictory", False
    return Result(grade(case, answer), time.perf_counter() - start, certified)


def run_peer(worker: Worker, case: Case) -> Result:
    worker.run("decide", WARM_UP, seconds=SECONDS)
    start = time.perf_counter()
    answers, stopped = worker.run("decide", case.claim, seconds=SECONDS)
    seconds, answer = time.perf_counter() - start, answers[-1] if answers else "undecided"
    if stopped or grade(case, answer) == "wrong":
        print(f"  {case.name}: {stopped or f'{answer}, which is wrong'}", file=sys.stderr)
    return Result(grade(case, answer), seconds)


def row(tool: str, results: list[Result]) -> str:
    grades = Counter(result.grade for result in results)
    certified = sum(result.certified for result in results if result.grade == "right")
    seconds = [result.seconds for result in results]
    cells = [
        tool,
        *(str(grades[name]) for name in ("right", "wrong", "unguarded", "open")),
        f"{certified / max(grades['right'], 1):.0%}",
        f"{sum(seconds):.1f} s",
        f"{statistics.median(seconds) * 1000:.0f} ms",
    ]
    return f"| {' | '.join(cells)} |"


def peak_bytes() -> int:
    """The largest resident size of covarify's workers, as the system reports it once they end."""
    WORKER.stop()
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


def measure_covarify(cases: list[Case]) -> Iterator[tuple[list[Result], int]]:
    """Runs in a process of its own, so that no peer counts among its children."""
    yield [run_covarify(case) for case in cases], peak_bytes()


def compare(kind: str, only: str, share_of_sympy: float | None = None) -> bool:
    cases = [case for case in load(kind) if only in case.name]
    if not cases:
        print(f"No case of the {kind} has {only!r} in its id.\n")
        return False
    worker = Worker(__name__, user_code=True)
    reports, stopped = worker.run("measure_covarify", cases, seconds=3 * SECONDS * len(cases))
    worker.stop()
    if stopped:
        raise RuntimeError(stopped)
    [(ours, peak)] = reports
    print(f"| {kind}, of {len(cases)} | right | wrong | unguarded | open | certified |", end="")
    print(" total | median |\n|---" + "|--:" * 7 + "|\n" + row("covarify", ours), flush=True)
    totals = {}
    for tool, module in PEERS.items():
        worker = Worker(f"{__package__}.{module}")
        results = [run_peer(worker, case) for case in cases]
        worker.stop()
        totals[tool] = sum(result.seconds for result in results)
        label = "Z3, at 2×2 only" if (tool, kind) == ("Z3", "matrices") else tool
        print(row(label, results), flush=True)
    targets = {
        "No verdict of covarify is wrong": all(r.grade in ("right", "open") for r in ours),
        f"Its worker peaks at {peak / 1e6:.0f} MB, for a target under 1 GB": peak < MOST_BYTES,
    }
    if share_of_sympy:
        share = sum(result.seconds for result in ours) / totals["SymPy"]
        text = f"It takes {share:.2f} of SymPy's time, for a target of {share_of_sympy:.2f}"
        targets[text] = share <= share_of_sympy
    print("", *(f"- {t}: {'met' if met else 'MISSED'}." for t, met in targets.items()), sep="\n")
    print()
    return all(targets.values())
