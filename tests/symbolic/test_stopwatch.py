"""Waiting for a core is not counted. Computing is, and so is sleep in users' code."""

import time

import pytest

from covarify.symbolic import stopwatch
from covarify.symbolic.worker import Worker

JOBS = """import time
def wait(seconds):
    time.sleep(seconds)
    yield
def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
    yield
"""


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    (tmp_path / "timed_jobs.py").write_text(JOBS)
    monkeypatch.syspath_prepend(tmp_path)
    return "timed_jobs"


def test_a_workers_processor_time_is_charged_and_its_waiting_is_not(jobs):
    worker, start = Worker(jobs), stopwatch.spent()
    worker.run("wait", 0.5, seconds=30)
    assert stopwatch.spent() - start < 0.2
    worker.run("spin", 0.2, seconds=30)
    assert stopwatch.spent() - start >= 0.2
    assert worker.run("spin", 30, seconds=0.2)[1]
    assert stopwatch.spent() - start >= 0.4


@pytest.mark.parametrize("job", ["wait", "spin"])
def test_users_code_is_stopped_asleep_or_awake(jobs, job):
    assert "time limit" in Worker(jobs, user_code=True).run(job, 5, seconds=0.3)[1]


@pytest.mark.parametrize(
    ("share", "is_runnable", "looks"), [(1, True, 11), (0.125, True, 81), (0, False, 10)]
)
def test_a_session_is_charged_for_its_share_of_a_core(monkeypatch, share, is_runnable, looks):
    now = 0
    monkeypatch.setattr(time, "monotonic", lambda: now)
    monkeypatch.setattr(stopwatch, "_members", lambda _: [(1, now * share, is_runnable)])
    timer = stopwatch.SessionTimer(1, 10)
    now += 1
    while not timer.has_run_out():
        now += 1
    assert now == looks
