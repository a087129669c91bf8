"""Tasks on several threads: their order, their errors, and how many exist at a time."""

import itertools
import subprocess
import sys
import threading
from unittest.mock import Mock

import pytest

from covarify.numeric.jit import cores


@pytest.fixture
def three(monkeypatch):
    monkeypatch.setattr(cores, "cores", lambda: 3)


def test_results_come_in_order_and_few_wait_for_a_slow_task(three):
    overtaken, collected = threading.Event(), []

    def work(task):
        if task == 6:
            overtaken.set()
        if task == 0:
            assert overtaken.wait(60)
        assert task - len(collected) < 9
        return -task

    cores.share(iter(range(500)), work, lambda *pair: collected.append(pair))
    assert collected == [(task, -task) for task in range(500)]


@pytest.mark.parametrize("in_main", [True, False])
@pytest.mark.parametrize("error", [KeyboardInterrupt, FloatingPointError])
def test_an_error_stops_endless_tasks_and_leaves_no_thread(three, error, in_main):
    caller, before = threading.current_thread(), threading.active_count()
    failed = threading.Event()

    def work(task):
        if (threading.current_thread() is caller) == in_main:
            failed.set()
            raise error
        assert failed.wait(60)

    with pytest.raises(error):
        cores.share(itertools.count(), work, Mock())
    assert threading.active_count() == before


def test_ctrl_c_is_not_lost_behind_an_overflow(three):
    caller, together = threading.current_thread(), threading.Barrier(3)

    def work(task):
        together.wait(60)
        if threading.current_thread() is not caller:
            raise FloatingPointError
        for thread in threading.enumerate():
            if thread not in before:
                thread.join()
        raise KeyboardInterrupt

    before = threading.enumerate()
    with pytest.raises(KeyboardInterrupt):
        cores.share(itertools.count(), work, Mock())


def test_the_caller_does_the_work_if_no_thread_may_start(three, monkeypatch):
    monkeypatch.setattr(threading.Thread, "start", Mock(side_effect=RuntimeError))
    collected = []
    cores.share(iter(range(20)), abs, lambda task, result: collected.append(result))
    assert collected == list(range(20))


@pytest.mark.parametrize("allowed", ["1", "0", "1,4", " 1"])
def test_the_limit_on_threads_is_kept(allowed, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", allowed)
    assert cores.cores() == 1


def test_a_thread_may_outlive_the_main_one():
    script = """
import threading, numpy, sympy, covarify as cv
x, a = sympy.symbols("x a")
core = cv.Model(a * x, [x], [a]).compile("jit")
def late():
    threading.main_thread().join()
    print(core.metric([1], numpy.broadcast_to(2.0, (4_000_000, 1))))
threading.Thread(target=late).start()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "[[4.]]\n", done.stderr
