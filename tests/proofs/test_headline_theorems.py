"""The theorems' own statements are refuted when they are spoiled."""

import pytest
import sympy
from sympy import exp

import covarify as cv
from covarify.proofs import decoupling_appendix_b, decoupling_appendix_d, foliated_maml

pytestmark = pytest.mark.long

SECONDS = 60


def statements(claim):
    """The goals and hypotheses that a claim gives to the prover."""
    asked = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(vars(cv), "prove", lambda goal, given=(), **_: asked.append((goal, given)))
        list(claim.function() or ())
    return asked


def assert_refuted(goal, given):
    assert cv.prove(goal, given=given, timeout=SECONDS).status == "refuted"


@pytest.mark.parametrize(
    ("claim", "scope"),
    [
        (decoupling_appendix_b.theorem_1, "all dimensions"),
        (decoupling_appendix_d.theorem_3, "any smooth f"),
        (foliated_maml.theorem_20, "all dimensions"),
    ],
)
def test_the_theorem_as_it_stands_is_proved(claim, scope):
    verdict = claim()
    assert (verdict.status, verdict.trust, verdict.scope) == ("proved", "certificate", scope)


@pytest.mark.parametrize("dropped", range(5))
def test_theorem_1_needs_each_hypothesis(dropped):
    [(goal, given)] = statements(decoupling_appendix_b.theorem_1)
    assert len(given) == 5
    assert_refuted(goal, given[:dropped] + given[dropped + 1 :])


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
    [(goal, given)] = statements(decoupling_appendix_d.theorem_3)
    kept = [each for each in given if not needed(each)]
    assert len(kept) == len(given) - 2
    # Even a = 0 alone fails, so this does not pass just because b or c is left free.
    [no_step] = [part for part in goal.args if part.has(decoupling_appendix_d.a)]
    assert_refuted(no_step, kept)


@pytest.mark.parametrize("part", range(2))
@pytest.mark.parametrize("rate", [4, 2], ids=["in the goal", "in the flow"])
def test_theorem_20_needs_its_constants(part, rate):
    statement = statements(foliated_maml.theorem_20)[part]
    k = foliated_maml.k
    changed = {exp(sign * rate * k): exp(sign * 3 * k) for sign in (1, -1)}
    goal, given = statement[0].xreplace(changed), [each.xreplace(changed) for each in statement[1]]
    assert (goal, given) != statement
    assert_refuted(goal, given)
