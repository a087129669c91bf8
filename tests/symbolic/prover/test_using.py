"""`using=`: proved verdicts as lemmas, with certificates that replay alone."""

import json

import pytest
from sympy import MatrixSymbol, Trace, exp, log, symbols

import covarify as cv

m, n, T = symbols("m n T", integer=True, positive=True)
t = symbols("t", integer=True)
u, a, b = symbols("u a b", real=True)
L, K = symbols("L K", positive=True)
f, h, e = map(cv.function, "fhe")


def used(goal, given, *lemmas):
    """The certificate, which must rest on a lemma and replay from JSON."""
    certificate = json.loads(json.dumps(cv.prove(goal, given, 60, using=lemmas).certificate))
    assert "lemma" in {rule for rule, _, _ in certificate["steps"]}
    assert cv.replay(certificate).status == "proved"
    return certificate


@pytest.fixture(scope="module")
def reciprocal():
    return cv.prove(u + 1 / u >= 2, [u > 0])


def test_a_lemma_is_used_at_other_values(reciprocal):
    certificate = used(exp(a) + L + 1 / (exp(a) + L) >= 2, [], reciprocal)
    assert certificate["lemmas"] == [reciprocal.certificate]


def test_a_lemma_is_not_used_outside_its_hypotheses(reciprocal):
    assert cv.prove(a + 1 / a >= 2, [a < 0], using=[reciprocal]).status == "refuted"


def test_a_lemma_is_used_at_other_sizes():
    A, B = MatrixSymbol("A", n, n), MatrixSymbol("B", m, n)
    bound = cv.prove(Trace(A * A) <= Trace(A) ** 2, [cv.positive_semidefinite(A)], timeout=60)
    gram = B * B.T
    used(Trace(gram * gram) <= Trace(gram) ** 2, [], bound)


def test_a_lemma_is_used_for_another_function():
    def bound(function, point, constant):
        smooth = cv.lipschitz_gradient(function(u), u, constant)
        goal = cv.diff(function(point), point) ** 2 <= 2 * constant * function(point)
        return goal, [smooth, cv.forall(u, function(u) >= 0)]

    used(*bound(h, b, K), cv.prove(*bound(f, a, L), timeout=60))


def test_a_lemma_about_one_step_serves_an_induction():
    steps = cv.forall((t, 0, T - 1), cv.equal(e(t + 1), log(1 + e(t) ** 2) / 2))
    one = cv.prove(e(t + 1) >= 0, [steps, t >= 0, t <= T - 1], timeout=60)
    used(cv.sum(e(t + 1), (t, 0, T - 1)) >= 0, [steps], one)


def test_lemmas_nest(reciprocal):
    middle = cv.prove(L + 1 / L >= 2, using=reciprocal)
    outer = used(K**2 + 1 / K**2 >= 2, [], middle)
    assert outer["lemmas"][0]["lemmas"] == [reciprocal.certificate]


def test_a_certificate_with_another_lemma_is_rejected(reciprocal):
    certificate = used(L + 1 / L >= 2, [], reciprocal)
    certificate["lemmas"] = [cv.prove(u + 1 / u >= 1, [u > 0]).certificate]
    with pytest.raises(cv.InvalidCertificate):
        cv.replay(certificate)


@pytest.mark.parametrize(
    ("lemma", "message"),
    [
        (lambda: cv.prove(u >= 0), "lemma 1 of `using`, u ≥ 0, is refuted, not proved"),
        (lambda: cv.prove("u/u = 1"), "is conditional, not proved. Add what it needs"),
        (lambda: u**2 >= u, "Pass it to cv.prove first"),
        (lambda: lambda: None, "Call the claim first"),
    ],
)
def test_only_a_proved_verdict_is_a_lemma(lemma, message):
    with pytest.raises(cv.StatementError, match=message):
        cv.prove(a**2 + 1 >= a, using=[lemma()])
