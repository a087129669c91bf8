"""A claim about every step of some rules, as one statement that is proved by induction."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from ...kernel.errors import InvalidCertificate, Rejected
from ...kernel.terms import TRUE, Statement, Term, all_of, equal
from ...prover.recurrences import scaffold
from ...prover.recurrences.process import Process
from ...prover.told_later import ToldLater
from ...statements.from_sympy import Reader
from ...statements.statement import Reading, assemble, read_formula
from ...statements.symbols import Symbols
from ...verdicts.passages import passage
from ...verdicts.scope import scope
from ...verdicts.verdict import Finding, Status, Verdict, finding_of, issue
from .recurrence import Recurrence, quantities, recurrences_of
from .rule import is_taken, require_kind, symbolic_point, with_our_sizes
from .symbolic_steps import refuse_binders, stated_at


class OneStep(NamedTuple):
    """Any one step of some rules."""

    reader: Reader
    at: Any  # With terms for fields.
    recurrences: list[list[Recurrence]]  # For each rule, one for each outcome of its sizes.
    given: list[Term]


def read(rules: Sequence[Any], given: Any, layer: bool = False) -> OneStep:
    for rule in rules:
        require_kind(rule, layer)
    reader = Reader(Symbols(partial(is_taken, layer=layer)))
    symbols = symbolic_point(layer=layer)
    at = type(symbols)(*map(reader.read, quantities(symbols)))
    recurrences = [recurrences_of(rule, reader, at) for rule in rules]
    stated = with_our_sizes(*stated_at(symbols, given), layer=layer, symbols=reader.symbols)
    hypotheses = [read_formula(reader, each, "a hypothesis") for each in stated]
    roots = (root for outcomes in recurrences for each in outcomes for root in each.roots)
    refuse_binders([at], *hypotheses, *roots)
    return OneStep(reader, at, recurrences, hypotheses)


def goal_with_states(process: Process) -> Term:
    """With x = x for each formula of a state, so that its symbols and sizes are counted too."""
    return all_of([process.goal, *(equal(x, x) for x in (*process.first, *process.following))])


def with_assumptions(reader: Reader, process: Process) -> Process:
    """With what the symbols say of its constants."""
    whole = assemble(reader, goal_with_states(process), process.given).statement
    return dataclasses.replace(process, given=whole.hypotheses, assumptions=whole.assumptions)


def by_induction(
    reader: Reader,
    process: Process,
    invariant: Sequence[Term],
    prove: Callable[[Reading], Verdict],
) -> Verdict:
    """The verdict on all steps. `prove` is asked for the base and the step, in plain variables."""
    process = with_assumptions(reader, process)
    lemmas: list[Any] = []
    notes: list[str] = []
    for name, statement in (("base", process.base(invariant)), ("step", process.step(invariant))):
        if statement.goal is TRUE:
            lemmas.append(None)
            continue
        finding = finding_of(prove(Reading(statement, reader.symbols.originals)))
        if finding.status is not Status.PROVED or finding.certificate is None:
            reason = f"the {name} of the induction was not proved"
            return undecided(process, reason, *finding.notes, steps=finding.steps)
        lemmas.append(finding.certificate)
        notes += finding.notes
    return concluded(reader, process, invariant, lemmas, finding.steps, notes)


def concluded(
    reader: Reader,
    process: Process,
    invariant: Sequence[Term],
    lemmas: Sequence[Any],
    steps: Iterable[str],
    notes: Sequence[str],
) -> Verdict:
    """From the certificates of the base, unless that is empty, and of the step."""
    sequences = scaffold.Sequences(process)
    try:
        certificate = scaffold.certificate(sequences, invariant, *lemmas)
    except (Rejected, InvalidCertificate) as error:
        return undecided(process, f"the kernel did not accept the induction: {error}")
    at_any_step = [sequences.at(each, sequences.index) for each in invariant]
    lines = ["No step depends on an earlier one."] if not process.states else []
    if invariant:
        lines = [f"By induction on the step, from 0 to {sequences.last.data}, this holds:"]
        lines += [passage(each, indent=2) for each in at_any_step]
    told = ToldLater(chain, lines, ["At any one step:"], steps)
    return proved(reader, process, certificate, told, notes)


def proved(
    reader: Reader,
    process: Process,
    certificate: Any,
    steps: Iterable[str],
    notes: Sequence[str],
) -> Verdict:
    finding = Finding(
        scaffold.Sequences(process).statement,
        Status.PROVED,
        f"all steps; {_scope(process)}",
        trust="certificate",
        certificate=certificate,
        steps=steps,
        notes=tuple(dict.fromkeys([*reader.notes, *notes])),
        originals=reader.symbols.originals,
    )
    return issue(finding)


def _scope(process: Process) -> str:
    """That of one step, since the sequences are no smooth functions to the user."""
    return scope(Statement(goal_with_states(process), process.given, process.assumptions))


def undecided(process: Process, *notes: str, steps: Iterable[str] = ()) -> Verdict:
    statement = scaffold.Sequences(process).statement
    return issue(Finding(statement, Status.UNDECIDED, "nothing", steps=tuple(steps), notes=notes))
