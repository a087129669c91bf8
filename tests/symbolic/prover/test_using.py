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


def test_a_lemma_rewrites_the_terms_of_an_integral():
    A, w = cv.function("A", n, n), cv.function("w", n)
    M, S = MatrixSymbol("M", n, n), MatrixSymbol("S", n, n)
    scaled = cv.prove(
        cv.equal(cv.pinv(S * M), cv.pinv(M) * cv.inv(S)), [cv.invertible(S), cv.full_row_rank(M)]
    )
    goal = cv.equal(
        cv.integral(cv.pinv(S * A(a)) * S * w(a), a), cv.integral(cv.pinv(A(a)) * w(a), a)
    )
    used(goal, [cv.invertible(S), cv.forall(a, cv.full_row_rank(A(a)))], scaled)
    assert cv.prove(goal, [cv.invertible(S)], 60, using=[scaled]).status != "proved"


def places_used(certificate):
    return len({terms[0] for rule, terms, _ in certificate["steps"] if rule == "lemma"})


def test_one_lemma_shows_a_hypothesis_of_the_next():
    A, S, R = MatrixSymbol("A", m, n), MatrixSymbol("S", m, m), MatrixSymbol("R", m, m)
    ranks = [cv.invertible(S), cv.full_row_rank(A)]
    keeps_rank = cv.prove(cv.full_row_rank(S * A), ranks)
    moves_out = cv.prove(cv.equal(cv.pinv(S * A), cv.pinv(A) * cv.inv(S)), ranks)
    goal = cv.equal(cv.pinv(R * S * A), cv.pinv(S * A) * cv.inv(R))
    assert places_used(used(goal, [*ranks, cv.invertible(R)], moves_out, keeps_rank)) == 2


def test_lemmas_that_are_converses_do_not_show_each_other():
    v, w = MatrixSymbol("v", n, 1), MatrixSymbol("w", n, 1)
    same, doubled = cv.equal(v, w), cv.equal(2 * v, 2 * w)
    lemmas = [cv.prove(same, [doubled]), cv.prove(doubled, [same])]
    goal = cv.equal(cv.integral(cv.function("c", n)(a), a), w)
    assert cv.prove(goal, using=lemmas).status == "refuted"


def test_a_lemma_eliminates_an_unknown_function():
    given = [cv.equal(u * f(a), b * f(a)), f(a) > 0]
    used(cv.equal(u**3 + 1, b**3 + 1), given, cv.prove(cv.equal(u, b), given))
