"""Each case in benchmarks/cases gets its labelled verdict. The labels are model-labelled."""

import json
import runpy
from pathlib import Path

import pytest

import covarify as cv

pytestmark = pytest.mark.long

load = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/prover/cases.py"))["load"]
CASES = [*load("scalars"), *load("matrices")]
# These rest on Z3, and may have no certificate.
BY_SOLVER = {"system-real-radical"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case_gets_its_labelled_verdict(case):
    goal, given = case.claim.statement()
    try:
        verdict = cv.prove(goal, given=given, timeout=120)
    except cv.ContradictoryHypotheses:
        assert case.expected == "contradictory"
        return
    assert verdict.status == case.expected, verdict.explain()
    if verdict.trust == "solver":
        assert case.name in BY_SOLVER
    else:
        replayed = cv.replay(json.loads(json.dumps(verdict.certificate)))
        assert (replayed.status, replayed.statement) == (verdict.status, verdict.statement)


def test_exceptions_name_cases():
    assert {case.name for case in CASES} >= BY_SOLVER
