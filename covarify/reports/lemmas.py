"""Which of the claims that a claim `uses` the kernel saw it use."""

from collections.abc import Iterator
from typing import Any

from ..runner.results import Key, Result
from ..symbolic.kernel.certificate import read_statement, read_table
from ..symbolic.kernel.terms import Statement


def checked_uses(results: list[Result]) -> set[tuple[Key, Key]]:
    """Pairs of a claim and one that uses it, where a step of the proof applies its statement."""
    stated = {x.entry.key: {*map(_statement, _parts(x.certificate))} for x in results}
    pairs = set()
    for result in results:
        applied = {*map(_statement, _applied(result.certificate))}
        keys = (used.key for used in result.entry.uses)
        pairs |= {(key, result.entry.key) for key in keys if applied & stated.get(key, set())}
    return pairs


def _parts(certificate: Any) -> list[Any]:
    return certificate.get("parts", [certificate]) if certificate else []


def _statement(certificate: Any) -> Statement:
    return read_statement(certificate, read_table(certificate["terms"]))


def _applied(certificate: Any) -> Iterator[Any]:
    """The lemmas that its steps apply, and theirs."""
    for part in _parts(certificate):
        places = {terms[0] for rule, terms, _ in part["steps"] if rule == "lemma"}
        table = read_table(part["terms"]) if places else []
        for lemma in (part["lemmas"][int(table[place].data)] for place in places):
            yield lemma
            yield from _applied(lemma)
