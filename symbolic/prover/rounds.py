"""The worker's job: alternate between counterexample and proof, with more work each round."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, repeat
from typing import Any, TypeVar

from flint import ctx

from ..kernel.certificate import read_statement, read_table, read_witness
from ..kernel.errors import InvalidCertificate, Rejected
from ..kernel.logic import negate
from ..kernel.meaning import Witness, meaning
from ..kernel.terms import (
    ONE,
    TRUE,
    ZERO,
    Statement,
    Term,
    all_of,
    dimensions,
    make,
    normal_size,
    replace,
    subterms,
)
from ..kernel.variables import free_variables, functions
from ..verdicts import witness_values
from ..verdicts.scope import listed
from ..verdicts.summary import UNCONFIRMED
from ..verdicts.table_writer import TableWriter
from . import attempt, stored
from .base.effort import Budget, Effort, Exhausted, PausingBudget
from .base.samples import Samples
from .base.steps import Step
from .certify import Confirmed, certify, laws_of
from .proof_text import narrate
from .refute.contradictions import deny_a_hypothesis
from .refute.exceptions import where_it_fails
from .refute.plain import Refuter
from .refute.quantified import QuantifiedRefuter, is_quantified, quantifiers
from .settings import Setting, settings
from .transport.derive import derive
from .transport.plan import Plan
from .undecided import what_was_tried

Result = TypeVar("Result")
Report = dict[str, Any]

# The work allowed to each round at the default time limit. A longer limit allows more.
_PROOF_WORK = (120_000, 100_000, 200_000, 40_000)
_SEARCH_WORK = (1_500, 4_000, 25_000, 120_000)
_QUANTIFIED_SEARCH_WORK = (3_000, 4_000, 8_000, 120_000)
_WORK_PER_MATRIX = 60  # So that each round has a few draws, however many matrices there are.
# Most proofs are quicker than a quantified search, so part of its first round comes after theirs.
_PUT_OFF = (-2_000, 2_000, 0, 0)
_OTHER_SEARCH_WORK = (0, 2_000, 4_000, 25_000)
# A proof of a quantified statement can take seconds to fail, so the search has turns within it.
_WORK_BETWEEN_TURNS = 20_000
_WORK_OF_TURNS = (14_000, 10_000, 3_000)  # The last is repeated.
_PLANNED_WORK = 300_000
_ALGEBRAIC_WORK = 150_000
_USUAL_SECONDS = 10


def decide(request: dict[str, Any], seconds: float) -> Iterator[Report]:
    """Reports, each of which replaces the last, so that a time-out keeps the best so far."""
    sys.setrecursionlimit(6_000)
    table = read_table(request["terms"])
    statement = read_statement(request, table)
    hint = read_witness(request["hint"], table)
    try:
        for formula in statement.formulas:
            meaning(formula)
    except Rejected as error:
        yield {"status": "unreadable", "reason": str(error)}
        return
    with ctx.workprec(_precision(statement)):
        # More work can send a search astray, so the usual amount is always tried first.
        for patience in dict.fromkeys((1, max(1, seconds / _USUAL_SECONDS))):
            decision = _Decision(
                statement, patience, request["lemmas"], request.get("narrated", True)
            )
            plan, own = request.get("plan"), hint if patience == 1 else {}
            for report in decision.planned(plan) if plan else decision.reports(own):
                yield {**report, "remarks": decision.remarks}
            if report["status"] != "undecided" or plan:
                return


def recall(request: dict[str, Any], seconds: float) -> Iterator[Report]:
    """The report that an entry of the cache earns, if any."""
    sys.setrecursionlimit(6_000)
    statement = read_statement(request, read_table(request["terms"]))
    report = None
    with contextlib.suppress(Exception):  # A bad entry must not cost a new worker.
        entry = stored.recalled(request["entry"], statement)
        with ctx.workprec(_precision(statement)):
            report = _Decision(statement, 1).recalled(entry, request["efforts"])
    if report:
        yield {**report, "remarks": []}


def tell(certificate: dict[str, Any], seconds: float) -> Iterator[Report]:
    """The proof in a certificate, in words."""
    sys.setrecursionlimit(6_000)
    steps = narrate.proof(*stored.last_step(certificate), certificate["status"])
    yield {"steps": steps, "remarks": []}


def _precision(statement: Statement) -> int:
    numbers = [term.data for term in subterms(*statement.formulas) if term.operator == "number"]
    bits = max((int(value.height_bits()) for value in numbers), default=0)
    return min(192 + 3 * bits, 8192)


def induct(process: Any, seconds: float) -> Iterator[Report]:
    """The job for a claim about every step. Most workers never need its modules."""
    from .recurrences import search

    for report in search.induct(process, max(1, seconds / _USUAL_SECONDS)):
        yield {**report, "remarks": []}


def look_for_a_difference(process: Any, seconds: float) -> Iterator[Report]:
    from .recurrences.differences import first_difference

    if step := first_difference(process):
        yield {"step": step, "remarks": []}


class _RefutedMeanwhile(Exception):
    """Ends an attempt at a proof. Its argument is the report."""


class _Decision:
    """The rounds for one statement. `patience` multiplies the work that each is allowed."""

    def __init__(
        self,
        statement: Statement,
        patience: float,
        lemmas: Sequence[Any] = (),
        narrated: bool = True,
    ) -> None:
        self.narrated = narrated
        self.statement, self.patience, self.budget = statement, patience, Budget()
        self.laws = tuple(laws_of(lemmas))
        self.certify = partial(certify, statement, lemmas=lemmas)
        self.remarks: list[str] = []
        self.turns = chain(_WORK_OF_TURNS, repeat(_WORK_OF_TURNS[-1]))
        self.credit = 0.0  # A turn finishes the layout that it is at, and later turns pay for that.
        self.is_quantified = is_quantified(statement)
        usual = _QUANTIFIED_SEARCH_WORK if self.is_quantified else _SEARCH_WORK
        matrices = sum(x.operator == "matrix_variable" for x in subterms(*statement.formulas))
        self.search_work = [max(units, _WORK_PER_MATRIX * matrices) for units in usual]

    @cached_property
    def settings(self) -> list[Setting]:
        return settings(self.statement, self.laws)

    @cached_property
    def refuter(self) -> Refuter | QuantifiedRefuter:
        return (QuantifiedRefuter if self.is_quantified else Refuter)(self.statement, self.budget)

    @cached_property
    def other_refuter(self) -> Refuter | QuantifiedRefuter | None:
        """For a statement that either can search: they draw quite different functions."""
        if self.is_quantified:
            is_evaluable = all(
                x.operator in ("sum", "for_range") for x in quantifiers(self.statement)
            )
            return Refuter(self.statement, self.budget) if is_evaluable else None
        constrains = any(term.operator == "mapping" for term in subterms(*self.statement.given))
        return QuantifiedRefuter(self.statement, self.budget) if constrains else None

    def _allowed(self, units: float, work: Callable[..., Result], *arguments: Any) -> Result | None:
        self.budget.units = units * self.patience
        try:
            return work(*arguments)
        except Exhausted:
            return None
        except RecursionError:
            self._remark("the statement is too deep")
        except Rejected as error:
            self._remark(str(error))
        except InvalidCertificate as error:
            self._remark(f"the kernel rejected what the search found: {error}")
        return None

    def _remark(self, text: str) -> None:
        if text not in self.remarks:
            self.remarks.append(text)

    def reports(self, hint: Witness) -> Iterator[Report]:
        if hint:
            if report := self._from_hint(hint):
                yield report
                return
            yield {
                "status": "remark",
                "note": "the hint is no counterexample that can be confirmed",
            }
        goal = meaning(self.statement.goal)
        # A goal that comes with lemmas is hardly plain algebra, and may be long to multiply out.
        plain = not self.settings[0].lemmas and self._allowed(
            _PROOF_WORK[0], attempt.multiplies_out, goal.value, self.budget, self.settings[0]
        )
        best: Report | None = None
        for effort in Effort:
            report = None
            if not best and not plain:
                units = self.search_work[effort] + (_PUT_OFF[effort] if self.is_quantified else 0)
                report = self._allowed(units, self._refute, effort)
            if report := report or self._contradict(effort):
                yield report
                return
            # Z3's word stands meanwhile, but sums of squares may still give a certificate.
            final = _is_proved(best) and (effort is Effort.SOLVER or _is_certified(best))
            if not final:
                sampled = bool(self.statement.given) or not plain or goal.defined is not TRUE
                try:
                    report, final = self._prove(effort, sampled, not best and not plain)
                    if effort is Effort.LINEAR and not final:
                        best = _better(best, report)
                        report, final = self._prove_algebraic(not best)
                except _RefutedMeanwhile as refuted:
                    yield refuted.args[0]
                    return
                best = _better(best, report)
            if best and not best["instance"] and self.statement.given and self.refuter.has_instance:
                best["instance"] = _stored(self._instance(TRUE, effort))
            steps = what_was_tried(self.statement, effort, self.remarks)
            yield best or {"status": "undecided", "steps": steps}
            if best and final and (best["instance"] or not self.statement.given):
                return

    def planned(self, plan: Plan) -> Iterator[Report]:
        """A proof by the plan alone, and then a point that meets the hypotheses."""

        def work() -> Report | None:
            if not (found := derive(self.statement, plan, self.budget)):
                return None
            return self._report("proved", self.certify("proved", found.last), found.account)

        if not (proved := self._allowed(_PLANNED_WORK, work)):
            yield {"status": "undecided", "steps": self.remarks}
            return
        yield proved
        # A contradiction is sought last: to multiply these hypotheses out may cost much.
        efforts = (Effort.ALGEBRA, Effort.LINEAR, Effort.SQUARES) if self.statement.given else ()
        if instance := next(filter(None, (self._instance(TRUE, each) for each in efforts)), None):
            yield {**proved, "instance": _stored(instance)}
        elif report := next(filter(None, map(self._contradict, efforts)), None):
            yield report

    def recalled(self, entry: stored.Recalled, efforts: int) -> Report | None:
        """A valid certificate is not enough: the search would not settle for a weak one.

        So each condition must be needed, and hypotheses must not be found to contradict each
        other at the first `efforts`.
        """
        status, _, conditions, witness, instance = entry.shown
        report = self._report(status, entry.certificate, None, conditions)
        if witness is not None:
            return report | self._counterexample(witness, entry.places)
        if not self._are_needed(conditions, Effort.SQUARES):
            return None
        if instance is None and self.statement.given and efforts:
            instance = stored.confirmed_point(entry.point, self.statement)
            for effort in list(Effort)[:efforts] if instance is None else ():
                if (instance := self._instance(TRUE, effort)) is not None:
                    break
                if self._contradict(effort):
                    return None
        return {**report, "instance": _stored(instance)}

    def _instance(self, target: Term, effort: Effort) -> Witness | None:
        # One that takes a quantified search long is seldom found at all, and a proof waits for it.
        units = self.search_work[min(effort, Effort.LINEAR) if self.is_quantified else effort]
        return self._allowed(units, self.refuter.instance, target, effort)

    def _refute(self, effort: Effort) -> Report | None:
        if report := self._refuted(self.refuter.refute(effort)):
            return report
        if effort < Effort.LINEAR or not self.other_refuter:
            return None
        self.budget.units = _OTHER_SEARCH_WORK[effort] * self.patience
        return self._refuted(self.other_refuter.refute(Effort(effort - 1)))

    def _refuted(self, found: Confirmed | None) -> Report | None:
        if not found:
            return None
        witness = {**_unused_values(self.statement, found.witness), **found.witness}
        certificate = self.certify("refuted", found.last, witness=witness)
        report = self._report("refuted", certificate, [])
        return report | self._counterexample(witness, self.refuter.exceptions)

    def _counterexample(self, witness: Witness, exceptions: Sequence[Term]) -> Report:
        return {
            "witness": _stored(witness),
            "sides": witness_values.sides(self.statement.goal, witness),
            "notes": where_it_fails(self.statement.goal, witness, exceptions)
            if self.is_quantified
            else [],
            "places": _stored({str(place): each for place, each in enumerate(exceptions)}),
        }

    def _contradict(self, effort: Effort) -> Report | None:
        if not self.statement.given or self.refuter.has_instance:
            return None
        if self._instance(TRUE, effort) is not None:
            return None

        def work() -> Report | None:
            setting = self.settings[0]._replace(opaque=())
            arguments, last = (self.statement, self.budget, effort, setting), None
            with self.budget.share(0.5 if self.is_quantified else 1):
                last = attempt.contradict(*arguments)
            if not last and self.is_quantified:
                last = deny_a_hypothesis(*arguments)
            if not last:
                return None
            self.certify("contradictory", last)
            return self._report("contradictory", None, last)

        return self._allowed(_PROOF_WORK[effort] / 5, work)

    def _prove(self, effort: Effort, sampled: bool, doubted: bool) -> tuple[Report | None, bool]:
        """A report, and whether more effort could not improve on it."""

        def search() -> None:
            self.credit += next(self.turns)
            if self.credit <= 0:
                return
            if report := self._allowed(self.credit, self._refute, Effort.ALGEBRA):
                raise _RefutedMeanwhile(report)
            self.credit = min(self.budget.units / self.patience, 0)

        def work(setting: Setting) -> attempt.Proof | None:
            samples, budget = self.refuter.samples() if sampled else Samples(), self.budget
            # The methods for a differential equation end sooner than a turn of the search.
            if doubted and self.is_quantified and not setting.by_flows:
                budget = PausingBudget(budget.units, _WORK_BETWEEN_TURNS, search)
            return attempt.attempt(self.statement, samples, budget, effort, setting)

        for setting in self.settings:
            proof = self._allowed(_PROOF_WORK[effort], work, setting)
            if proof and (judged := self._allowed(_PROOF_WORK[effort], self._judge, proof, effort)):
                return judged
        return None, False

    def _prove_algebraic(self, doubted: bool) -> tuple[Report | None, bool]:
        """Like `_prove`. It comes before the costly round, which can use up all the time."""
        from .algebraic import stage

        if not stage.applies(self.statement):
            return None, False
        statement, budget, best = self.statement, self.budget, None
        doubts: list[Witness] = []
        for work in (
            lambda: stage.with_a_certificate(statement, self.refuter.samples(), budget),
            lambda: stage.by_solver(statement, budget, self.patience, doubts),
        ):
            proof = self._allowed(_ALGEBRAIC_WORK, work)
            judged = proof and self._allowed(_ALGEBRAIC_WORK, self._judge, proof, Effort.LINEAR)
            report, final = judged or (None, False)
            if final and _is_certified(report):
                return report, True
            best = _better(best, report)
        if doubted and (report := next(filter(None, map(self._from_hint, doubts)), None)):
            raise _RefutedMeanwhile(report)
        return best, False

    def _from_hint(self, hint: Witness) -> Report | None:
        return self._allowed(_PROOF_WORK[0], lambda: self._refuted(self.refuter.from_hint(hint)))

    def _judge(self, proof: attempt.Proof, effort: Effort) -> tuple[Report | None, bool]:
        last, conditions, opaque = proof
        if not conditions:
            certificate = self.certify("proved", last, opaque=opaque)
            return self._report("proved", certificate, last), True
        confirmed, units = None, self.search_work[Effort.SQUARES]
        # The kernel has no value for an unknown function, so it could confirm no point.
        if all(term.operator != "unknown" for term in subterms(*conditions, *self.statement.given)):
            confirmed = self._allowed(units, self.refuter.confirmed_instance, conditions)
        target = all_of(conditions)
        instance = confirmed.witness if confirmed else self._instance(target, Effort.SQUARES)
        if instance is None:
            self._remark(f"the goal needs {listed(conditions)}, but no such point was found")
            return None, False
        certificate = self.certify(
            "conditional", last, conditions, opaque=opaque, instance=confirmed
        )
        needed = self._are_needed(conditions, Effort(min(effort + 1, Effort.SQUARES)))
        report = self._report("conditional", certificate, last, conditions)
        notes = [] if confirmed else [UNCONFIRMED]
        return {**report, "instance": _stored(instance), "notes": notes}, needed

    def _are_needed(self, conditions: Sequence[Term], effort: Effort) -> bool:
        return all(
            self._instance(all_of([*conditions[:index], negate(condition)]), effort) is not None
            for index, condition in enumerate(conditions)
        )

    def _report(
        self,
        status: str,
        certificate: Any,
        proof: Step | list[str] | None,
        conditions: tuple[Term, ...] = (),
    ) -> Report:
        """`proof` is the last step, or is in words already, or is None: left to the certificate."""
        if isinstance(proof, Step):
            can_wait = certificate and not self.narrated
            proof = None if can_wait else narrate.proof(self.statement, proof, status)
        table = TableWriter()
        return {
            "status": status,
            "certificate": certificate,
            "conditions": [table.index(condition) for condition in conditions],
            "terms": table.rows,
            "witness": None,
            "instance": None,
            "steps": proof,
        }


def _is_proved(report: Report | None) -> bool:
    return bool(report and report["status"] == "proved")


def _is_certified(report: Report | None) -> bool:
    return bool(report and report["certificate"])


def _better(old: Report | None, new: Report | None) -> Report | None:
    """The one with fewer conditions, or else with a certificate, or else the old one."""
    reports = filter(None, (old, new))
    return min(reports, key=lambda x: (len(x["conditions"]), not x["certificate"]), default=None)


def _stored(witness: Witness | None) -> tuple[list[Any], list[Any]] | None:
    table = TableWriter()
    return None if witness is None else (table.rows, table.witness(witness))


def _unused_values(statement: Statement, witness: Witness) -> dict[Term | str, Term]:
    """A value for everything that the statement names, since some of it may drop out."""
    values: dict[Term | str, Term] = {}
    sizes = {size: witness.get(size, ONE) for size in dimensions(*statement.formulas)}

    def plain(term: Term) -> Term:
        if not term.shape:
            return ONE
        rows, columns = (int(normal_size(replace(size, sizes)).data) for size in term.shape)
        return make("matrix", *[ZERO] * (rows * columns), data=(rows, columns))

    values |= {each: plain(each) for each in free_variables(*statement.formulas)}
    return values | {name: plain(each) for name, each in functions(*statement.formulas).items()}
