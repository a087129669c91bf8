"""Each printed link is true, by an evaluation that shares nothing with the kernel."""

import re
from functools import cache
from itertools import pairwise

import pytest
import sympy

import covarify as cv
from covarify.numeric.crosscheck.check import cross_check
from covarify.symbolic.kernel.errors import Rejected
from covarify.symbolic.kernel.terms import ONE, Statement, equal, variable
from covarify.symbolic.prover import stored
from covarify.symbolic.prover.base.steps import assume, combine
from covarify.symbolic.prover.proof_text import chains, narrate
from covarify.symbolic.verdicts.passages import as_passage
from covarify.symbolic.verdicts.verdict import Finding, Status, finding_of

m, n = sympy.symbols("m n", integer=True, positive=True)
P, G = sympy.MatrixSymbol("P", m, n), sympy.MatrixSymbol("G", m, m)
u, v = sympy.MatrixSymbol("u", m, 1), sympy.MatrixSymbol("v", m, 1)
c = sympy.Symbol("c", positive=True)
RANKS = [cv.full_row_rank(P), cv.invertible(G)]
CLAIMS = {
    "Theorem 1": (u.T * P * cv.pinv(P.T * G * P) * P.T * v, u.T * cv.pinv(G) * v, RANKS),
    "pulled back": (cv.pinv(P.T * G * P), cv.pinv(P) * cv.inv(G) * cv.pinv(P.T), RANKS),
    "least squares": (cv.pinv(P.T * P) * P.T, cv.pinv(P), []),
    "scaled": (cv.pinv(c * P), cv.pinv(P) / c, []),
    "traced": (sympy.Trace(cv.inv(G) * P * cv.pinv(P) * G * G), sympy.Trace(G), RANKS),
}


@cache
def proved(name):
    left, right, given = CLAIMS[name]
    verdict = cv.prove(cv.equal(left, right), given)
    assert verdict
    return finding_of(verdict)


def links(lines):
    """Each as an equation between the sides that are printed, with its reason."""
    lines = [*map(as_passage, lines)]
    return [
        (equal(before.pieces[-1], line.pieces[-1]), line.reason[0])
        for before, line in pairwise(lines)
        if line.pieces[:1] == ("= ",)
    ]


@pytest.mark.parametrize("name", CLAIMS)
def test_each_link_is_true_and_has_one_reason(name):
    finding = proved(name)
    found, stated = links(finding.steps), finding.statement
    assert len(found) > 1
    assert not re.search(r"rewriting with \(\d+\), ", "\n".join(finding.steps))
    for link, reason in found:
        assert re.fullmatch(r"by \(\d+\)", reason)
        statement = Statement(link, stated.hypotheses, stated.assumptions)
        check = cross_check(Finding(statement, Status.PROVED, ""))
        assert check.samples and not check.disagreement


def test_a_link_that_is_wrong_is_never_printed(monkeypatch):
    statement, last = stored.last_step(proved("least squares").certificate)
    good = {link for link, _ in links(narrate.narrate(statement, last, False))}
    written = chains.Chains._written
    monkeypatch.setattr(chains.Chains, "_written", lambda *given: 7 * written(*given))
    lines = narrate.narrate(statement, last, False)
    assert {link for link, _ in links(lines)} < good
    assert "7·" not in "\n".join(lines) and "by rewriting with" in "\n".join(lines)


def test_the_check_refuses_a_gap_a_false_link_and_a_step_from_nowhere():
    a, b, d = map(variable, "abd")
    first, second = assume(equal(a, b)), assume(equal(b, d))
    both = [chains.Link(first, ()), chains.Link(second, ())]
    chains.check(a, d, both, {first, second})
    doubled = chains.Link(combine(equal(b, d), (second, ONE + ONE)), ())
    for wrong, certified in (
        (both[:1], {first}),
        (both[1:], {second}),
        (both, {first}),
        ([both[0], doubled], {first, second}),
    ):
        with pytest.raises(Rejected):
            chains.check(a, d, wrong, certified)
