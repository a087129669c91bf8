"""Certificates that users have stored must replay for ever. Add rows, and never regenerate one."""

import json
from pathlib import Path

import pytest

import covarify as cv
from covarify.symbolic.kernel.inference import RULES
from covarify.symbolic.kernel.operators import OPERATORS
from covarify.symbolic.kernel.terms import WRITTEN_OUT

STORED = [
    json.loads(line)
    for file in sorted(Path(__file__).parent.glob("format_*.jsonl"))
    for line in file.read_text().splitlines()
]
PARTS = [part for row in STORED for part in row["certificate"].get("parts", [row["certificate"]])]


@pytest.mark.parametrize("stored", STORED, ids=lambda stored: stored["name"])
def test_a_stored_certificate_replays(stored):
    assert cv.replay(stored["certificate"]).status == stored["status"]


def test_each_rule_is_in_a_stored_certificate():
    assert {step[0] for part in PARTS for step in part["steps"]} == {*RULES, "lemma"}


def test_each_operator_is_in_a_stored_certificate():
    assert {row[0] for part in PARTS for row in part["terms"]} == {*WRITTEN_OUT, *OPERATORS}
