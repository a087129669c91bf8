"""`cv.replay`: the kernel's check of a stored certificate. It loads no SymPy and no search."""

from dataclasses import dataclass, replace
from typing import Any

from ..kernel.certificate import FORMATS
from ..kernel.errors import InvalidCertificate
from ..kernel.meaning import failure, holding
from ..kernel.replay import check
from ..kernel.terms import Statement
from ..kernel.variables import free_variables, functions
from .points import point
from .summary import UNCONFIRMED, needs, readable
from .verdict import Status


@dataclass(frozen=True)
class Replay:
    """What a certificate establishes. With several `parts`, the rest describes the weakest.

    `point` is the counterexample, or a point that meets the hypotheses and the conditions. If a
    conditional certificate has none, `notes` says so.
    """

    status: Status
    statement: Statement
    conditions: tuple[str, ...]
    parts: tuple["Replay", ...] = ()
    point: str | None = None
    notes: tuple[str, ...] = ()


def replay(certificate: Any) -> Replay:
    """Check a certificate with the kernel alone, or raise `InvalidCertificate`.

    >>> import covarify as cv, sympy
    >>> x = sympy.Symbol("x")
    >>> replayed = cv.replay(cv.prove(x**2 + 1 >= 2 * x).certificate)
    >>> print(replayed.status, replayed.statement)
    proved 1 + x² ≥ 2·x
    """
    combined = isinstance(certificate, dict) and certificate.get("format") in FORMATS
    if not combined or "parts" not in certificate:
        return _replay_one(certificate)
    if not isinstance(certificate["parts"], list) or not certificate["parts"]:
        raise InvalidCertificate("the certificate has no parts")
    parts = tuple(_replay_one(part) for part in certificate["parts"])
    worst = min(parts, key=lambda part: list(Status).index(part.status))
    notes = tuple(dict.fromkeys(note for part in parts for note in part.notes))
    return replace(worst, parts=parts, notes=notes)


def _replay_one(certificate: Any) -> Replay:
    status, statement, conditions, witness, instance = check(certificate)
    if status == "contradictory":
        raise InvalidCertificate("the certificate only shows that its hypotheses cannot hold")
    values = witness or instance or {}
    # The kernel checks no value for what a derivative drops.
    checked = [failure(statement)] if witness else [*holding(statement), *conditions]
    named = {*free_variables(*checked), *functions(*checked)} if values else set()
    return Replay(
        Status(status),
        readable(statement),
        tuple(needs(statement, conditions)),
        point=point(statement, {key: values[key] for key in values if key in named}) or None,
        notes=(UNCONFIRMED,) if conditions and instance is None else (),
    )
