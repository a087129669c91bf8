"""Claims as pytest tests. Every pytest run loads this module, so it imports little."""

from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from .claims import MADE, Claim


def seconds(text: str) -> float:
    from .cli import options

    return options.seconds(text)


def folder(text: str) -> Path:
    from .cli import options

    return options.cache_folder(text).absolute()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("covarify")
    group.addoption(
        "--claims",
        action="store_true",
        help="collect claims from every Python file, not only tests, and from papers",
    )
    group.addoption(
        "--claims-timeout",
        type=seconds,
        metavar="S",
        help="seconds allowed for each claim and file that only --claims collects",
    )
    group.addoption(
        "--claims-cache",
        type=folder,
        metavar="DIR",
        help="keep certificates in DIR, and replay them in place of a search",
    )


def pytest_configure(config: pytest.Config) -> None:
    if chosen := config.getoption("claims_cache"):
        from .symbolic.prover import cache

        config.add_cleanup(partial(cache.use, cache.folder()))
        cache.use(chosen)


def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: Any) -> Any:
    if name == MADE and isinstance(collector, pytest.Module):
        from .pytest_items import module_items

        return module_items(collector)
    # A claim called test_… is not a test function too. `type`, since `obj` may be a lazy proxy.
    return [] if type(obj) is Claim else None


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Generator[None, Any, Any]:
    collectors = yield
    if parent.config.getoption("claims"):
        from .pytest_items import file_collectors

        return file_collectors(file_path, parent, collectors)
    return collectors
