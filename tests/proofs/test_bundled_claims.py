"""All the bundled claims, run once. The table of what to expect is model-labelled."""

import csv
from pathlib import Path

import pytest

from covarify.reports.lemmas import checked_uses
from covarify.reports.plain import failure
from covarify.runner.files import show_command
from docs import build_papers

# One process, so that they do run only once.
pytestmark = [pytest.mark.long, pytest.mark.xdist_group("bundled")]

HERE = Path(__file__).parent
TABLE = (HERE / "expected_claims.csv").read_text(encoding="utf-8")
EXPECTED = {row["claim"]: row for row in csv.DictReader(TABLE.splitlines())}


@pytest.fixture(scope="module")
def results():
    return build_papers.bundled_results()


@pytest.fixture(params=EXPECTED)
def result(request, results):
    [found] = [each for each in results if each.entry.name == request.param]
    return found


def test_the_claims_are_those_of_the_table(results):
    assert len(EXPECTED) == 99
    assert sorted(each.entry.name for each in results) == sorted(EXPECTED)


def test_verdict_and_least_scope(result):
    expected = EXPECTED[result.entry.name]
    assert result.passed, failure(result, show_command(result.entry))
    assert result.status == expected["verdict"]
    if expected["scope"] == "all":
        assert "all dimensions" in result.scope or "dimensions with" in result.scope
    elif expected["scope"] == "generic":
        assert set(result.scope.split("; ")) - {"constants", "example"}


def test_no_claim_is_empty(result):
    assert result.parts
    assert not [part.rows for part in result.parts if part.trivial]
    assert not [part.rows for part in result.parts if not part.has_instance]


def test_each_correction_is_proved(results):
    corrections = {each.entry.corrected_by for each in results} - {None}
    assert corrections
    assert corrections <= {each.entry.name for each in results if each.status == "proved"}


def test_each_claim_is_certified_and_cross_checked(result):
    assert result.trust == "certificate"
    assert result.cross_check.samples, result.cross_check.reason


def test_the_kernel_checks_each_use(results):
    declared = {(used.key, each.entry.key) for each in results for used in each.entry.uses}
    assert declared
    assert not [(used[1], user[1]) for used, user in declared - checked_uses(results)]


def test_the_page_on_the_papers_is_current(results):
    stored = (HERE.parents[1] / "docs" / "papers.md").read_text(encoding="utf-8")
    assert stored.splitlines() == build_papers.page(results).splitlines(), "run `make papers`"
