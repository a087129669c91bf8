import importlib
from pathlib import Path

import pytest

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("optax")]


def test_the_page_is_current(optax, torch):
    builder = importlib.import_module("docs.build_comparison")
    stored = Path(builder.__file__).with_name("comparison.md").read_text(encoding="utf-8")
    # The page is about the versions that it names, which `make optimisers` installs.
    if builder.versions() not in stored:
        pytest.skip(f"the page is not about {builder.versions()}")
    assert stored.splitlines() == builder.page().splitlines(), "run `make comparison`"


def test_the_page_is_about_the_versions_that_ci_installs():
    root = Path(__file__).parents[2]
    pins = dict(x.split("==") for x in (root / "Makefile").read_text("utf-8").split() if "==" in x)
    stored = (root / "docs" / "comparison.md").read_text(encoding="utf-8")
    assert f"optax {pins['optax']} and PyTorch {pins['torch']}" in stored
