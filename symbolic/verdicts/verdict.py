"""What the prover answers."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from types import MappingProxyType
from typing import Any, NoReturn

from ..kernel.meaning import Witness
from ..kernel.terms import Statement, Term
from ..kernel.variables import free_variables, functions
from ..notation.measures import Measures
from . import notebook, points, summary, whole
from .scope import merged_scope


class Status(StrEnum):
    """The four verdicts, from the weakest to the strongest.

    >>> import covarify as cv
    >>> cv.Status.PROVED == "proved"
    True
    """

    REFUTED = "refuted"
    UNDECIDED = "undecided"
    CONDITIONAL = "conditional"
    PROVED = "proved"


@dataclass(frozen=True)
class Finding:
    """All that is known about one statement, in the kernel's terms. For use inside the package."""

    statement: Statement
    status: Status
    scope: str
    trust: str | None = None
    certificate: dict[str, Any] | None = None
    conditions: tuple[Term, ...] = ()
    witness: Witness | None = None
    instance: Witness | None = None  # A point that meets the hypotheses and the conditions.
    sides: tuple[str, ...] = ()  # The goal's two sides at the witness.
    steps: Iterable[str] = ()  # The proof in words, or what was tried.
    notes: tuple[str, ...] = ()
    example: Any = None  # For a rule: the model and the map that a witness comes from.
    originals: Mapping[Term | str, Any] = field(default_factory=dict)


class Verdict:
    """The answer to one claim. It is true only when proved, and only the prover makes one.

    >>> import covarify as cv, sympy
    >>> x = sympy.Symbol("x")
    >>> verdict = cv.prove(cv.equal(sympy.sqrt(x**2), x))
    >>> print(verdict.status, verdict.counterexample[x], bool(verdict))
    refuted -1 False
    """

    __slots__ = ("_finding", "_parts")
    _finding: Finding
    _parts: tuple[Finding, ...]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        raise TypeError("only the prover makes verdicts: call cv.prove")

    def __setattr__(self, name: str, value: Any = None) -> NoReturn:
        raise AttributeError("a verdict cannot be changed")

    __delattr__ = __setattr__

    def __copy__(self, memo: Any = None) -> Verdict:
        return self

    __deepcopy__ = __copy__

    def __reduce__(self) -> tuple[Any, ...]:
        return issue, (self._finding, self._parts)

    @property
    def status(self) -> Status:
        """One of "proved", "conditional", "refuted" and "undecided"."""
        return self._finding.status

    @property
    def statement(self) -> Statement:
        """The statement as it was received. It prints whole, and equals a replayed one."""
        return summary.readable(self._finding.statement)

    @property
    def scope(self) -> str:
        """What was covered, such as "all dimensions"."""
        return self._finding.scope

    @property
    def trust(self) -> str | None:
        """ "certificate" if the kernel replayed it, "solver" if it rests on Z3, else None."""
        return self._finding.trust

    @property
    def certificate(self) -> dict[str, Any] | None:
        """A JSON-ready dict that `cv.replay` checks, or None."""
        return copy.deepcopy(self._finding.certificate)

    @property
    def conditions(self) -> tuple[Any, ...]:
        """What a conditional goal needs, beyond the hypotheses, to be defined."""
        from ..statements.to_sympy import to_sympy

        finding = self._finding
        restored = map(Measures(*finding.statement.formulas).condition, finding.conditions)
        return tuple(to_sympy(term, finding.originals) for term in restored)

    @property
    def counterexample(self) -> Mapping[Any, Any] | None:
        """An exact value for each symbol, size and function, if the claim is refuted.

        A measure is a list of `(weight, value)`, under its variable or tuple. If that variable
        is also free in the claim, it keeps its own value, and the measure's key is `(z,)`.
        """
        from ..statements.to_sympy import function_and_lambda, to_sympy

        finding = self._finding
        if finding.witness is None:
            return None
        applications = functions(*finding.statement.formulas)
        values: dict[Any, Any] = {}
        for key, value in points.own_part(finding.statement, finding.witness).items():
            if isinstance(key, str):
                function, body = function_and_lambda(
                    applications[key], finding.witness, finding.originals
                )
                values[function] = body
            else:
                values[to_sympy(key, finding.originals)] = to_sympy(value, {})
        free = free_variables(*finding.statement.formulas)
        for variables, atoms, _ in points.measures(finding.statement, finding.witness):
            symbols = tuple(to_sympy(each, finding.originals) for each in variables)
            part = slice(None) if variables[1:] else 0
            values[symbols if variables[0] in free else symbols[part]] = [
                (to_sympy(weight, {}), tuple(to_sympy(each, {}) for each in place)[part])
                for weight, place in atoms
            ]
        return MappingProxyType(values)

    @property
    def example(self) -> Any:
        """If a rule's covariance is refuted: a `.model` and a `.map` that show it, else None.

        If a claim about a rule from optax or PyTorch is refuted, `.runs` has the real code's runs.
        """
        return self._finding.example

    def explain(self) -> str:
        """The verdict, then its proof as numbered steps, or what was tried and what would help."""
        return "\n\n".join(whole.explanation(part) for part in self._parts)

    def __bool__(self) -> bool:
        return self.status is Status.PROVED

    def __repr__(self) -> str:
        count = len(self._parts)
        others = f"\n  parts   this is the weakest of {count} statements; .explain() shows each"
        return summary.headed(self._finding, summary.rows(self._finding)) + others * (count > 1)

    def _repr_markdown_(self) -> str:
        return notebook.verdict(self._finding, self._parts)


def issue(finding: Finding, parts: tuple[Finding, ...] = ()) -> Verdict:
    verdict = object.__new__(Verdict)
    object.__setattr__(verdict, "_finding", finding)
    object.__setattr__(verdict, "_parts", parts or (finding,))
    return verdict


def finding_of(verdict: Verdict) -> Finding:
    """The finding that the verdict reports: for a combined verdict, its weakest."""
    return verdict._finding


def parts_of(verdict: Verdict) -> tuple[Finding, ...]:
    """Each statement that the verdict rests on, with its own finding."""
    return verdict._parts


def weakest(verdicts: Iterable[Verdict]) -> Verdict:
    """One verdict for "all of these hold": the weakest status, with the weakest trust.

    A counterexample to one part refutes the whole, so it rests on that part alone.
    """
    parts = tuple(part for verdict in verdicts for part in verdict._parts)
    worst = min(parts, key=lambda part: list(Status).index(part.status))
    if len(parts) == 1 or worst.status is Status.REFUTED:
        return issue(worst)
    trusts = [part.trust for part in parts]
    trust = None if None in trusts else "solver" if "solver" in trusts else "certificate"
    certificate = None
    if trust == "certificate":
        certificates: list[Any] = [part.certificate for part in parts]
        certificate = {"format": certificates[0]["format"], "parts": certificates}
    combined = replace(
        worst,
        scope=merged_scope([part.scope for part in parts]),
        trust=trust,
        certificate=certificate,
        conditions=tuple(dict.fromkeys(term for part in parts for term in part.conditions)),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        originals={key: value for part in parts for key, value in part.originals.items()},
    )
    return issue(combined, parts)
