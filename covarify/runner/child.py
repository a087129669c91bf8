"""What the runner's child process does. Users' code runs here, where it can be stopped.

SymPy and the kernel are imported late, so that the prover's process starts meanwhile.
"""

from __future__ import annotations

import contextlib
import gc
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ..claims import VERDICTS, claims_in
from ..symbolic.prover.process import WORKER
from ..symbolic.statements.errors import StatementError
from .covariance_table import FIRST_ONLY, FIRST_STEPS, RuleEntry, RuleFailure, RuleOfOtherKind
from .files import import_file, is_document
from .folders import CleanState
from .results import Entry, LoadFailure, Result, grounds_first
from .tracebacks import explain

if TYPE_CHECKING:
    from .run_claim import Catalogue

_clean: CleanState | None = None
_explains = True
_catalogue: Catalogue = {}
_folders: dict[Path, str] = {}
_rules: dict[Path, dict[str, Any]] = {}


def prepare(cache_folder: Path | None, explains: bool) -> Iterator[None]:
    """Start the prover and load the libraries, so that no claim pays for that out of its time."""
    global _clean, _explains
    WORKER.start()
    gc.disable()
    from ..symbolic.prover import cache, prove
    from ..symbolic.statements import hints  # noqa: F401
    from . import run_claim  # noqa: F401

    if cache_folder is None:  # With a cache, no claim may need it.
        from ..numeric.crosscheck import check  # noqa: F401
    gc.freeze()
    gc.enable()
    cache.use(cache_folder)
    if not explains:
        prove.narrate_on_demand()
    # Cached bytecode is matched by size and whole seconds, so it can outlive an edit to a claim.
    sys.dont_write_bytecode = True
    VERDICTS.set({})
    _clean, _explains = CleanState(), explains
    yield None


def move(folder: Path) -> Iterator[bool]:
    """Forget the last folder's files. False if this one needs a new process."""
    for kept in (_catalogue, _folders, _rules):
        kept.clear()
    VERDICTS.set({})
    yield _clean is not None and _clean.restore_for(folder)


def _import(file: Path) -> ModuleType:
    """Import a file. If that changes the working folder, only the file's own claims see it."""
    with contextlib.chdir(_folders.get(file, os.getcwd())):
        module = import_file(file)
        _folders[file] = os.getcwd()
    return module


def _namespace(file: Path) -> dict[str, Any]:
    if not is_document(file):
        return vars(_import(file))
    from .documents import namespace_of  # Most runs need none of its modules.

    _folders[file] = os.getcwd()
    return namespace_of(file)


def load(file: Path) -> Iterator[tuple[list[Entry], list[Entry]] | LoadFailure]:
    """All entries, grounds first so that pickle need not recurse, and then the file's own."""
    from .run_claim import describe

    try:
        found = describe(claims_in(_namespace(file)), _catalogue)
    except BaseException as error:
        yield LoadFailure(str(file), explain(error))
    else:
        yield grounds_first(found), found


def run(file: Path, key: tuple[str, str]) -> Iterator[Result]:
    """The result of a claim that the file defines or uses. Its entry comes without its `uses`."""
    from .run_claim import evaluate

    entry, claim = _catalogue[key]
    entry = replace(entry, uses=())
    try:
        with contextlib.chdir(_folders[file]):
            result = evaluate(entry, claim, _explains)
    except BaseException as error:
        result = Result(entry, problems=(explain(error),))
    yield result


def load_rules(file: Path) -> Iterator[list[RuleEntry] | LoadFailure]:
    from ..symbolic.learning.rules.rule import Rule
    from .find_rules import rules_in

    try:
        _rules[file] = rules_in(_import(file))
    except BaseException as error:
        yield LoadFailure(str(file), explain(error))
    else:
        yield [RuleEntry(name, isinstance(rule, Rule)) for name, rule in _rules[file].items()]


def judge(
    file: Path, name: str, under: Any, on: str, steps: int | str | None
) -> Iterator[str | RuleFailure]:
    from ..symbolic.learning.rules.rule import OtherKind

    try:
        with contextlib.chdir(_folders[file]):
            status = _status(_rules[file][name], under, on, steps)
    except BaseException as error:
        yield (RuleOfOtherKind if isinstance(error, OtherKind) else RuleFailure)(explain(error))
    else:
        yield status


def _status(rule: Any, under: Any, on: str, steps: Any) -> str:
    """With no `steps`, all of them. Where those cannot be settled, the first few may be."""
    from ..symbolic.learning.rules.covariance import covariance

    def status(count: Any) -> str:
        return str(covariance(rule, under, on=on, steps=count).status)

    if steps is not None:
        return status(steps)
    # Some rules can only be unrolled, such as one that tests its state with Python's `if`.
    with contextlib.suppress(StatementError):
        if (found := status("all")) != "undecided":
            return found
    return {"proved": FIRST_ONLY, "refuted": "refuted"}.get(status(FIRST_STEPS), "undecided")
