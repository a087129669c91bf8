"""What the scope of a verdict must say about where its rules came from."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from ...verdicts.verdict import Status, Verdict, finding_of, issue, parts_of
from .recurrence import is_traced


def with_remarks(verdict: Verdict, rules: Sequence[Any]) -> Verdict:
    """The kernel checks the equations that were read from code, and not the reading."""
    remarks = [*dict.fromkeys(rule.remark for rule in rules if is_traced(rule))]
    if not remarks or verdict.status is Status.UNDECIDED:
        return verdict
    whole, *parts = (
        dataclasses.replace(each, scope="; ".join([*_side_by_side(each.scope), *remarks]))
        for each in (finding_of(verdict), *parts_of(verdict))
    )
    return issue(whole, tuple(parts))


def _side_by_side(scope: str) -> list[str]:
    """The outcomes of a comparison of sizes are alternatives. In a row they would read as one."""
    pieces = scope.split("; ")
    first, *others = [each for each in pieces if each.startswith("dimensions with ")] or [""]
    joined = ", and those ".join([first, *(each.removeprefix("dimensions ") for each in others)])
    return [joined if each == first else each for each in pieces if each not in others]
