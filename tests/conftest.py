import importlib
import os

import pytest

from covarify.symbolic.worker import Worker

OUR_FAULTS = ("the search failed with", "the kernel rejected")


@pytest.fixture(autouse=True)
def no_error_in_the_search(monkeypatch):
    """A user sees such an error as "undecided", or not at all. In a test it is a failure."""
    said, run = [], Worker.run

    def watched(self, *arguments, **options):
        results, stopped = run(self, *arguments, **options)
        reports = [each for each in results if isinstance(each, dict)]
        said.extend([stopped or "", *(text for each in reports for text in each["remarks"])])
        return results, stopped

    monkeypatch.setattr(Worker, "run", watched)
    yield
    assert not [text for text in said if text.startswith(OUR_FAULTS)]


@pytest.fixture(scope="session")
def extra():
    """Imports optax or torch. Without it a test is skipped, but in CI it fails."""
    required = os.environ.get("COVARIFY_REQUIRE_OPTIMISERS")
    return importlib.import_module if required else pytest.importorskip


@pytest.fixture
def optax(extra):
    return extra("optax")


@pytest.fixture
def torch(extra):
    return extra("torch")
