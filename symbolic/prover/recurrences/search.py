"""The worker's job: guess an invariant, drop what cannot be proved of it, and prove the rest."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy

from ...kernel.meaning import meaning
from ...kernel.replay import granted
from ...kernel.terms import TRUE, Statement, Term, all_of, conjuncts, subterms
from ...verdicts import verdict  # noqa: F401 (it lets terms be pickled)
from ..base.steps import Step, restate
from ..certify import certify
from .bounds import bounds
from .pieces import Pieces
from .process import Process
from .relations import relations
from .runs import Runs, generic
from .workbench import Workbench

Report = dict[str, Any]


def induct(process: Process, patience: float) -> Iterator[Report]:
    """Reports, each of which replaces the last."""
    sys.setrecursionlimit(6_000)
    with numpy.errstate(all="ignore"):
        runs = generic(process)
        guesses = [*bounds(runs), *([each] for each in relations(runs))] if runs else []
        yield from _Search(process, runs, patience).reports(guesses)


def _parts(formula: Term) -> list[Term]:
    """What it takes to be defined, the smallest first."""
    return sorted(conjuncts(meaning(formula).defined), key=lambda need: len(subterms(need)))


class _Search:
    def __init__(self, process: Process, runs: Runs | None, patience: float) -> None:
        self.process, self.runs, self.pieces = process, runs, Pieces(patience)

    def _bench(self, statement: Statement, runs: Runs | None) -> Workbench:
        return Workbench(self.process, granted(statement), self.pieces, runs)

    def reports(self, guesses: list[list[Term]]) -> Iterator[Report]:
        process = self.process
        start = self._bench(process.base([options[0] for options in guesses]), None)

        def holds_at_first(formula: Term) -> bool:
            claim = meaning(process.at_first(formula))
            return bool(start.show(claim.defined) and start.show(claim.value))

        guesses = [[*filter(holds_at_first, options)] for options in guesses]
        while True:
            invariant = [options[0] for options in guesses if options]
            yield {"invariant": invariant}
            step = process.step(invariant)
            bench = self._bench(step, self.runs)
            if not (lost := self._first_lost(invariant, bench)):
                break
            guesses = [[each for each in options if each is not lost] for options in guesses]
        lemmas = []
        for statement, own in ((process.base(invariant), None), (step, bench)):
            own = own or self._bench(statement, None)
            claim = meaning(statement.goal)
            for part in (*_parts(statement.goal), *conjuncts(claim.value)):
                if not own.show(part):
                    is_need = part not in conjuncts(claim.value)
                    yield {"invariant": invariant, "need" if is_need else "goal": part}
                    return
            last = restate(all_of([claim.defined, claim.value]), *_shown(own, statement))
            lemmas.append(None if statement.goal is TRUE else certify(statement, "proved", last))
        yield {"invariant": invariant, "lemmas": lemmas, "shown": _worth_showing(bench)}

    def _first_lost(self, invariant: Sequence[Term], bench: Workbench) -> Term | None:
        """The first part that does not pass to the next step. Bounds come before equations."""
        for formula in invariant:
            claim = meaning(self.process.afterwards(formula))
            if formula.operator == "equal":
                for need in _parts(self.process.afterwards(formula)):
                    bench.show(need)
            if not bench.show(claim.value):
                return formula
        return None


def _shown(bench: Workbench, statement: Statement) -> list[Step]:
    claim = meaning(statement.goal)
    return [bench.facts[each] for each in conjuncts(all_of([claim.defined, claim.value]))]


def _worth_showing(bench: Workbench) -> list[Term]:
    """Less the steps of bookkeeping, and what a line before it plainly says."""
    shown: dict[frozenset[Term], Term] = {}
    for formula in bench.facts:
        is_bookkeeping = formula.operator in ("and", "or", "integer") or _is_by_entries(formula)
        if formula not in bench.given and not is_bookkeeping:
            shown.setdefault(frozenset(formula.arguments), formula)
    return list(shown.values())


def _is_by_entries(formula: Term) -> bool:
    """Whether it only says of the entries what the next fact says of the matrices."""
    body = formula
    while body.operator == "each":
        body = body.arguments[0]
    return body is not formula and body.operator == "equal"
