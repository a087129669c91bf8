"""pytest's nodes for claims.

The claims of a test module run in pytest's process, like its tests. Other files run in a child
process, as under `covarify check`.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from .claims import ClaimError, claims_in
from .reports.plain import failure
from .runner.files import TOOL_FILES, is_document, papers_under, show_command
from .runner.parent import TIMEOUT, Runner
from .runner.results import Entry, LoadFailure, Result, settle
from .runner.run_claim import Catalogue, describe, evaluate

_RUNNER = pytest.StashKey[Runner]()
_PAPERS = pytest.StashKey[set[Path]]()
_KNOWN = pytest.StashKey[dict[tuple[str, str], Result]]()


class ClaimItem(pytest.Item):
    def __init__(self, *, check: Callable[[], Result], **options: Any) -> None:
        super().__init__(**options)
        self._check = check

    def runtest(self) -> None:
        result = self._check()
        if not result.passed:
            pytest.fail(failure(result, show_command(result.entry)), pytrace=False)

    def repr_failure(self, excinfo: Any, style: Any = None) -> Any:
        if isinstance(excinfo.value, pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class ClaimFile(pytest.File):
    def collect(self) -> Iterator[ClaimItem]:
        if _RUNNER not in self.config.stash:
            timeout, cache = map(self.config.getoption, ("claims_timeout", "claims_cache"))
            self.config.stash[_RUNNER] = Runner(timeout or TIMEOUT, cache, explains=False)
            self.config.add_cleanup(self.config.stash[_RUNNER].close)
        runner, file = self.config.stash[_RUNNER], self.path.resolve()
        loaded = runner.load(file)
        if isinstance(loaded, LoadFailure):
            raise self.CollectError(loaded.message)
        for entry in loaded:
            check = partial(runner.check, file, entry)
            yield ClaimItem.from_parent(self, name=entry.name, check=check)


def file_collectors(path: Path, parent: pytest.Collector, others: list[Any]) -> list[Any]:
    """pytest's own collectors for the file, and ours if it is a paper, or Python and no test."""
    if is_document(path):
        is_ours = parent.session.isinitpath(path) or path.resolve() in _papers(parent.config)
    else:
        is_a_test = any(type(other) is pytest.Module for other in others)
        is_ours = path.suffix == ".py" and path.name not in TOOL_FILES and not is_a_test
    return [*others, ClaimFile.from_parent(parent, path=path)] if is_ours else others


def _papers(config: pytest.Config) -> set[Path]:
    """Those in the folders that pytest was given. Only a whole folder shows which are parts."""
    if _PAPERS not in config.stash:
        folders = (config.invocation_params.dir / each for each in config.args)
        config.stash[_PAPERS] = {x for each in folders if each.is_dir() for x in papers_under(each)}
    return config.stash[_PAPERS]


def module_items(module: pytest.Module) -> list[ClaimItem]:
    catalogue: Catalogue = {}
    known = module.config.stash.setdefault(_KNOWN, {})
    try:
        entries = describe(claims_in(vars(module.obj)), catalogue)
    except ClaimError as error:
        raise module.CollectError(str(error)) from None

    def run(entry: Entry) -> Result:
        return evaluate(*catalogue[entry.key], explains=False)

    return [
        ClaimItem.from_parent(module, name=entry.name, check=partial(settle, entry, run, known))
        for entry in entries
    ]
