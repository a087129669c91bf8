"""What the scope of a verdict must say about where its rules came from."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from ...verdicts.verdict import Status, Verdict, issue, parts_of, weakest
from .recurrence import is_traced


def with_remarks(verdict: Verdict, rules: Sequence[Any]) -> Verdict:
    """The kernel checks the equations that were read from code, and not the reading."""
    remarks = [*dict.fromkeys(rule.remark for rule in rules if is_traced(rule))]
    if not remarks or verdict.status is Status.UNDECIDED:
        return verdict
    return weakest(
        issue(dataclasses.replace(part, scope="; ".join([part.scope, *remarks])))
        for part in parts_of(verdict)
    )
