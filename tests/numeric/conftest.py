import pytest

import covarify as cv


@pytest.fixture(params=["numpy", "jit"])
def backend(request, monkeypatch):
    """Runs a test twice, with each back end as the default of `compile`."""
    monkeypatch.setattr(cv.Model.compile, "__defaults__", (request.param,))
