"""A cache saves the search, and nothing that is put in it changes an answer."""

import json
import os
import pickle

import pytest
import sympy

import covarify as cv
from covarify.numeric.crosscheck import check as crosscheck
from covarify.runner.results import Entry
from covarify.runner.run_claim import result_of
from covarify.symbolic.kernel.meaning import meaning
from covarify.symbolic.kernel.terms import all_of
from covarify.symbolic.prover import cache, prove
from covarify.symbolic.prover.base.effort import Budget
from covarify.symbolic.prover.base.steps import assume, combine, restate
from covarify.symbolic.prover.certify import certify
from covarify.symbolic.prover.refute.plain import Refuter
from covarify.symbolic.statements.statement import read_statement
from covarify.symbolic.verdicts.verdict import finding_of

x, y = sympy.symbols("x y", real=True)
f = sympy.Function("f")


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    """The worker's jobs, with a cache in `tmp_path`."""
    asked, run = [], prove.WORKER.run

    def recording(job, *arguments, **options):
        asked.append(job)
        return run(job, *arguments, **options)

    monkeypatch.setattr(prove.WORKER, "run", recording)
    cache.use(tmp_path)
    yield asked
    cache.use(None)


def with_a_lemma():
    lemma = cv.prove(x**2 + y**2 >= 2 * x * y)
    return cv.prove(f(x) ** 2 + f(y) ** 2 >= 2 * f(x) * f(y), using=[lemma])


CLAIMS = {
    "proved": lambda: cv.prove(x + 1 / x >= 2, given=[x > 0]),
    "conditional": lambda: cv.prove("x/x = 1"),
    "refuted": lambda: cv.prove("sqrt(x^2) = x"),
    "hint": lambda: cv.prove(x**2 > x, hint={x: sympy.Rational(1, 7)}),
    "for all": lambda: cv.prove(cv.forall(x, f(x) >= 0), given=[f(0) > 0]),
    "lemma": with_a_lemma,
    "rule": lambda: cv.covariance(cv.rules.momentum, "orthogonal", steps="all"),
    "refuted rule": lambda: cv.covariance(cv.rules.momentum, "linear"),
    "same rule": lambda: cv.same_rule(cv.rules.momentum, cv.rules.momentum, steps="all"),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_the_second_answer_is_the_first_without_a_search(jobs, name):
    first = CLAIMS[name]()
    jobs.clear()
    second = CLAIMS[name]()
    assert "recall" in jobs and not {"decide", "induct", "tell"} & set(jobs)
    assert (repr(second), second.certificate) == (repr(first), first.certificate)
    assert (second.example is None) == (first.example is None)
    told = pickle.loads(pickle.dumps(second)).explain()
    assert "not shown" not in told and len(told) > len(repr(second)) + 20


def test_a_proof_by_a_lemma_is_told_from_its_certificate(jobs):
    lemma = cv.prove(x**4 + y**4 + 2 >= 4 * x * y)
    goal = f(x) ** 4 + f(y) ** 4 + 2 >= 4 * f(x) * f(y)
    first, second = cv.prove(goal, using=[lemma]), cv.prove(goal, using=[lemma])
    assert "lemmas" in second.certificate
    assert second.explain() == first.explain()


def entry_of(verdict):
    return cache.entry_for(finding_of(verdict).statement)


@pytest.mark.parametrize(
    "damage",
    [
        lambda entry: "",
        lambda entry: json.dumps(entry)[:-9],
        lambda entry: "[" * 100_000,
        lambda entry: json.dumps(entry | {"status": "proved"}),
        lambda entry: json.dumps(entry | {"format": 3}),
        lambda entry: json.dumps(entry | {"steps": entry["steps"][:0]}),
        lambda entry: json.dumps(entry | {"witness": []}),
        lambda entry: json.dumps(cv.prove("sqrt(x^2) = x", given="x > 0").certificate),
    ],
)
def test_a_bad_entry_is_replaced(jobs, damage):
    first = CLAIMS["refuted"]()
    stored = entry_of(first).read_text()
    entry_of(first).write_text(damage(json.loads(stored)))
    jobs.clear()
    assert repr(CLAIMS["refuted"]()) == repr(first)
    assert jobs == ["recall", "decide"]
    assert entry_of(first).read_text() == stored


def test_what_the_kernel_does_not_read_is_dropped(jobs):
    first = CLAIMS["proved"]()
    extra = {"parts": [CLAIMS["refuted"]().certificate], "notes": ["<b>"], "scope": "all"}
    entry_of(first).write_text(json.dumps(json.loads(entry_of(first).read_text()) | extra))
    second = CLAIMS["proved"]()
    assert (repr(second), second.certificate) == (repr(first), first.certificate)


def test_a_value_that_the_kernel_skips_is_checked(jobs):
    goal = cv.equal(sympy.Derivative(x + y, x), x)
    first = cv.prove(goal)
    entry = json.loads(entry_of(first).read_text())
    entry["terms"].append(["variable", [], "<forged>"])
    for pair in entry["witness"]:
        pair[1] = len(entry["terms"]) - 1 if entry["terms"][pair[0]][2] == "y" else pair[1]
    entry_of(first).write_text(json.dumps(entry))
    assert repr(cv.prove(goal)) == repr(first)


def test_a_valid_certificate_with_a_needless_condition_does_not_weaken_a_verdict(jobs):
    first = cv.prove("1/(x^2 + 1) = 1/(x^2 + 1)")
    statement = finding_of(first).statement
    claim = meaning(statement.goal)
    last = restate(
        all_of([claim.defined, claim.value]), assume(claim.defined), combine(claim.value)
    )

    budget = Budget(100_000)
    point = Refuter(statement, budget).confirmed_instance([claim.defined])
    weaker = certify(statement, "conditional", last, [claim.defined], instance=point)
    assert cv.replay(weaker).status == "conditional"
    entry_of(first).write_text(json.dumps(weaker))
    assert cv.prove("1/(x^2 + 1) = 1/(x^2 + 1)").status == first.status == "proved"


def test_a_valid_certificate_does_not_hide_a_contradiction(jobs):

    statement = read_statement("x > 1", ["x > 1", "x < 0"]).statement
    vacuous = certify(statement, "proved", assume(meaning(statement.goal).value))
    point = json.loads(entry_of(CLAIMS["proved"]()).read_text())["point"]
    cache.store(cache.entry_for(statement), vacuous | {"point": point})
    with pytest.raises(cv.ContradictoryHypotheses):
        cv.prove("x > 1", ["x > 1", "x < 0"])


@pytest.mark.parametrize("make", [os.mkdir, getattr(os, "mkfifo", os.mkdir)])
def test_an_entry_that_is_no_file_is_passed_over(jobs, tmp_path, make):
    entry = entry_of(CLAIMS["proved"]())
    entry.unlink()
    make(entry)
    assert CLAIMS["proved"]()
    assert os.listdir(tmp_path) == [entry.name]


def test_a_folder_that_cannot_be_made_is_passed_over(jobs, tmp_path):
    (tmp_path / "file").touch()
    cache.use(tmp_path / "file" / "cache")
    assert CLAIMS["proved"]()


def test_a_cross_check_is_skipped_only_after_one_that_agreed(jobs, monkeypatch):
    def result():
        return result_of(Entry("a", "a.py", "proved"), CLAIMS["proved"]())

    with monkeypatch.context() as patch:
        patch.setattr(crosscheck, "cross_check", lambda _: crosscheck.CrossCheck(1, 0, "false"))
        assert not result().passed and not result().passed
    first, second = result(), result()
    assert first.passed and first.cross_check.samples
    assert second.passed and not second.cross_check.samples
    assert "earlier run" in second.cross_check.reason
