"""The theorems' own statements are refuted when they are spoiled."""

import json
from functools import cache

import pytest
import sympy
from sympy import exp

import covarify as cv
from covarify.proofs import decoupling_appendix_d, foliated_maml
from covarify.proofs.decoupling_appendix_b import theorem_1, theorem_1_under_range_conditions
from covarify.proofs.decoupling_appendix_c import theorem_2_pooled_metric
from covarify.proofs.foliated_maml import k, m, path, t, theorem_20

pytestmark = pytest.mark.long

SECONDS = 60
HYPOTHESES = {theorem_1: 3, theorem_2_pooled_metric: 2, theorem_20: 2}


@cache
def asked_by(claim):
    """The goal, hypotheses, lemmas and verdict of its last proof. Those before are its lemmas'."""
    asked, prove = [], cv.prove

    def recording(goal, given=(), using=(), **options):
        verdict = prove(goal, given, using=using, **options | {"timeout": SECONDS})
        asked.append((goal, list(given), using, verdict))
        return verdict

    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(vars(cv), "prove", recording)
        claim()
    return asked[-1]


def assert_refuted(goal, given, using=()):
    verdict = cv.prove(goal, given=given, using=using, timeout=SECONDS)
    assert verdict.status == "refuted"
    assert cv.replay(json.loads(json.dumps(verdict.certificate))).status == "refuted"


@pytest.mark.parametrize(
    ("claim", "scope"),
    [
        (theorem_1, "all dimensions"),
        (theorem_2_pooled_metric, "all dimensions"),
        (decoupling_appendix_d.theorem_3, "any smooth f"),
        (theorem_20, "all dimensions"),
    ],
)
def test_the_theorem_as_it_stands_is_proved_and_has_an_instance(claim, scope):
    *_, verdict = asked_by(claim)
    assert (verdict.status, verdict.trust) == ("proved", "certificate")
    assert scope in verdict.scope
    assert "contradictory" not in str(verdict)


@pytest.mark.parametrize(
    ("claim", "dropped"),
    [
        pytest.param(claim, place, id=f"{claim.function.__name__}-{place}")
        for claim, count in HYPOTHESES.items()
        for place in range(count)
    ],
)
def test_each_hypothesis_is_needed(claim, dropped):
    goal, given, using, _ = asked_by(claim)
    assert len(given) == HYPOTHESES[claim]
    assert_refuted(goal, given[:dropped] + given[dropped + 1 :], using)


def test_a_singular_metric_needs_the_gradient_in_its_range():
    goal, given, using, _ = asked_by(theorem_1_under_range_conditions)
    submersion, _, other_range = given
    assert_refuted(goal, [submersion, other_range], using)


# Each determinant is a multiple of the other, so one can go only with the other.
@pytest.mark.parametrize(
    "needed",
    [
        pytest.param(lambda each: isinstance(each, sympy.Ne), id="non-collinearity"),
        pytest.param(lambda each: each.has(decoupling_appendix_d.b), id="first map"),
        pytest.param(lambda each: each.has(decoupling_appendix_d.c), id="second map"),
    ],
)
def test_theorem_3_needs_each_hypothesis(needed):
    goal, given, _, _ = asked_by(decoupling_appendix_d.theorem_3)
    kept = [each for each in given if not needed(each)]
    assert len(kept) == len(given) - 2
    # Even a = 0 alone fails, so this does not pass just because b or c is left free.
    [no_step] = [part for part in goal.args if part.has(decoupling_appendix_d.a)]
    assert_refuted(no_step, kept)


@pytest.mark.parametrize("rate", [-4, 4], ids=["of the loss", "of the radius"])
def test_theorem_20_needs_the_rates_in_its_goal(rate):
    goal, given, using, _ = asked_by(theorem_20)
    spoiled = goal.xreplace({exp(rate * k): exp(rate * k * 3 / 4)})
    assert spoiled != goal
    assert_refuted(spoiled, given, using)


@pytest.mark.parametrize(
    ("scale", "start"),
    [(2, foliated_maml.origin), (-1, foliated_maml.origin), (1, -t)],
    ids=["twice as fast", "uphill", "from another start"],
)
def test_theorem_20_needs_its_own_flow(scale, start):
    goal, _, using, _ = asked_by(theorem_20)
    other = cv.Adaptation(scale * foliated_maml.loss(t, m), task=t, model=m, start=start)
    assert_refuted(goal, other.equations(path(k), k), using)
