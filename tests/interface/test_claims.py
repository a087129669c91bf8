from dataclasses import replace

import pytest

import covarify as cv
from covarify.claims import ClaimError, claims_in
from covarify.numeric.crosscheck import check
from covarify.runner.results import Entry, Result, settle
from covarify.runner.run_claim import describe, evaluate


@pytest.fixture
def module(project):
    def load(body):
        file = project.write("claims.py", body)
        namespace = {"__file__": str(file)}
        exec(file.read_text(), namespace)
        return namespace

    return load


def result_of(namespace):
    (claim,) = claims_in(namespace)
    return evaluate(describe([claim], {})[0], claim)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("return true()", "proved"),
        ("yield true(); yield true()", "proved"),
        ("yield true(); yield false()", "refuted"),
        ("yield true(); return false()", "refuted"),
        ("return [true(), false()]", "refuted"),
    ],
)
def test_a_claim_is_as_weak_as_its_weakest_verdict(module, body, status):
    result = result_of(module(f"@cv.claim\ndef it(): {body}"))
    assert (result.status, result.passed) == (status, status == "proved")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("pass", "gave None"),
        ("return True", "type bool"),
        ("return 'proved'", "type str"),
        ("yield from ()", "no verdict"),
        ("yield true(); yield", "gave None"),
        ("sys.exit(0)", "sys.exit(0)"),
        ("return cv.prove(x > -1, given=[0 < x < 1])", "And(0 < x, x < 1)"),
        ("return cv.prove(x > 0 or x < 1)", "Or(...)"),
        ("return 1 / 0", "line 8"),
    ],
)
def test_a_claim_without_a_verdict_fails_with_the_cause(module, body, words):
    result = result_of(module(f"@cv.claim\ndef it(): {body}"))
    assert result.status == "error" and not result.passed
    assert words in result.problems[0]


def test_a_refutation_is_one_verdict(module):
    result = result_of(module("@cv.claim(expect='refuted')\ndef it(): yield true(); yield false()"))
    assert "one verdict, not 2" in result.problems[0]


@pytest.mark.parametrize(
    "body",
    [
        "@cv.claim\ndef it(): return false()\n@cv.claim\ndef it(): return true()",
        "@cv.claim\ndef it(): return false()\nit = 3",
        "class Group:\n  @cv.claim\n  def it(): return false()",
        "for _ in range(2):\n  @cv.claim\n  def it(): return false()",
    ],
)
def test_a_hidden_claim_is_an_error(module, body):
    with pytest.raises(ClaimError, match=r"it on line \d+ is hidden"):
        claims_in(module(body))


def test_claims_from_a_factory_take_the_names_they_are_given(module):
    namespace = module("make = lambda: cv.claim(true)\none, two = make(), make()\nalias = one")
    assert [claim.name for claim in claims_in(namespace)] == ["one", "two"]


@pytest.mark.parametrize(
    ("options", "words"),
    [("uses='it'", "it uses it"), ("uses=['gone']", "no such"), ("corrected_by='x'", "no such")],
)
def test_a_bad_reference_is_an_error(module, options, words):
    with pytest.raises(ClaimError, match=words):
        result_of(module(f"@cv.claim({options})\ndef it(): return true()"))


@pytest.mark.parametrize("options", [{"expect": "true"}, {"uses": [print]}, {"corrected_by": 3}])
def test_a_bad_option_is_an_error(options):
    with pytest.raises(ClaimError, match=next(iter(options))):
        cv.claim(**options)


@pytest.mark.parametrize(
    ("expected", "status", "trust", "outcome"),
    [
        ("proved", "proved", "certificate", (True, "certificate")),
        ("proved", "proved", "solver", (True, "solver")),
        ("proved", "refuted", "certificate", (False, None)),
        ("undecided", "undecided", None, (False, None)),
    ],
)
def test_a_claim_is_only_as_good_as_all_beneath_it(expected, status, trust, outcome):
    lemma = Entry("lemma", "file", expected)
    middle = Entry("middle", "file", "proved", uses=(lemma,))
    theorem = Entry("theorem", "file", "proved", uses=(middle,))
    own = {lemma: Result(lemma, status, trust=trust)}
    own |= {each: Result(each, "proved", trust="certificate") for each in (middle, theorem)}
    result = settle(theorem, own.pop, {})
    assert (result.passed, result.trust) == outcome


@pytest.mark.parametrize(
    ("change", "passed", "checked"),
    [({"disagreement": "at x = 1"}, False, True), ({"samples": 0, "reason": "none"}, True, False)],
)
def test_every_part_counts_in_the_cross_check(module, monkeypatch, change, passed, checked):
    real, changes = check.cross_check, iter([{}, change])
    monkeypatch.setattr(check, "cross_check", lambda it: replace(real(it), **next(changes)))
    result = result_of(module("@cv.claim\ndef it(): yield true(); yield true()"))
    assert (result.passed, result.cross_check.samples > 0) == (passed, checked)
