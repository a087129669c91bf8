"""A folder of certificates from earlier runs. Nothing in it is believed: see `stored`.

It is only an aid, so what cannot be read or written is passed over. A file is replaced whole, and
so runs may share the folder.
"""

import contextlib
import hashlib
import json
import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..kernel.certificate import read_statement, read_table
from ..kernel.meaning import Witness
from ..kernel.terms import Statement, Term
from ..verdicts.table_writer import TableWriter
from ..verdicts.verdict import Finding

_MOST_BYTES = 2**27
_folder: Path | None = None


def use(chosen: Path | None) -> None:
    """Have this process keep its certificates there, or nowhere."""
    global _folder
    _folder = chosen and chosen.absolute()


def folder() -> Path | None:
    return _folder


def entry_for(
    statement: Statement, hint: Witness | None = None, lemmas: Iterable[Any] = ()
) -> Path | None:
    """Where its certificate belongs, if there is a cache.

    A hint and lemmas count, so that a claim without them fares alike whichever runs first.
    """
    if _folder is None:
        return None
    used = [read_statement(each, read_table(each["terms"])) for each in lemmas]
    return _folder / f"{_digest([statement, *used], hint)}.json"


def store(entry: Path, content: dict[str, Any]) -> None:
    _write(entry, json.dumps(content, separators=(",", ":")).encode())


def was_cross_checked(finding: Finding) -> bool:
    """Whether the cache says that a cross-check of this very finding found no disagreement."""
    mark = _mark_of(finding)
    return mark is not None and read(mark) == mark.stem.encode()


def note_cross_check(finding: Finding) -> None:
    if mark := _mark_of(finding):
        _write(mark, mark.stem.encode())


def _mark_of(finding: Finding) -> Path | None:
    """What rests on Z3 has none, since it needs the second opinion most."""
    if _folder is None or finding.certificate is None:
        return None
    digest = _digest([finding.statement], finding.witness, finding.conditions)
    return _folder / f"{digest}.{finding.status}"


def _digest(
    statements: Iterable[Statement], point: Witness | None, conditions: Iterable[Term] = ()
) -> str:
    table = TableWriter()
    stated = [table.statement(each) for each in statements]
    # A point's order may be that of a set, so it goes by the statements' rows and by name.
    keys = sorted(point or {}, key=lambda x: x if isinstance(x, str) else f" {table.index(x)}")
    values = table.witness({key: (point or {})[key] for key in keys})
    whole = [stated, values, [table.index(each) for each in conditions], table.rows]
    return hashlib.sha256(json.dumps(whole).encode()).hexdigest()


def read(path: Path) -> bytes | None:
    with contextlib.suppress(OSError):
        found = path.lstat()  # A pipe would block, and a link may lead anywhere.
        if stat.S_ISREG(found.st_mode) and found.st_size <= _MOST_BYTES:
            return path.read_bytes()
    return None


def _write(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{os.urandom(8).hex()}.draft")
    try:
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(content)
            draft.replace(path)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
