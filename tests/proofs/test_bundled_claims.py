"""All the bundled claims, run once. The table of what to expect is model-labelled."""

import csv
from pathlib import Path

import pytest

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
    assert len(EXPECTED) == 95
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


def test_nine_in_ten_are_certified(results):
    lacking = [each.entry.name for each in results if each.trust != "certificate"]
    assert len(lacking) <= len(results) / 10, lacking


def test_nine_in_ten_are_cross_checked_and_the_rest_say_why(results):
    checks = {each.entry.name: each.cross_check for each in results}
    lacking = {name: check for name, check in checks.items() if not (check and check.samples)}
    assert len(lacking) <= len(results) / 10, lacking
    assert all(check and check.reason for check in lacking.values())


def test_the_page_on_the_papers_is_current(results):
    stored = (HERE.parents[1] / "docs" / "papers.md").read_text(encoding="utf-8")
    assert stored.splitlines() == build_papers.page(results).splitlines(), "run `make papers`"
