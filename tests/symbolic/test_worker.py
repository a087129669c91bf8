"""A worker stops on time, and the next call finds a new one."""

import os
import signal
import sys
import threading

import pytest

from covarify.symbolic.worker import Worker

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@pytest.fixture
def worker(tmp_path, monkeypatch):
    jobs = "import os\ndef pid():\n yield os.getpid()\ndef spin():\n while True: pass\n"
    jobs += "import time\ndef wait(seconds):\n time.sleep(seconds)\n yield 'woke'\n"
    (tmp_path / "jobs.py").write_text(jobs + "def grow():\n yield len(bytearray(2**31))\n")
    monkeypatch.syspath_prepend(tmp_path)
    started = Worker("jobs")
    yield started
    started.stop()


@posix
@pytest.mark.parametrize("ending", ["time limit", "died", "interrupt"])
def test_a_stopped_worker_is_gone_and_the_next_call_works(worker, ending):
    (pid,), _ = worker.run("pid", seconds=30)
    if ending == "interrupt":
        threading.Timer(0.3, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        with pytest.raises(KeyboardInterrupt):
            worker.run("spin", seconds=30)
        signal.signal(signal.SIGINT, previous)
    else:
        if ending == "died":
            threading.Timer(0.3, os.kill, (pid, signal.SIGKILL)).start()
        assert ending in worker.run("spin", seconds=30 if ending == "died" else 0.2)[1]
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    (successor,), stopped = worker.run("pid", seconds=30)
    assert (successor != pid, stopped) == (True, None)


@pytest.mark.skipif(sys.platform != "linux", reason="memory is capped on Linux only")
def test_memory_is_capped(worker):
    assert worker.run("grow", seconds=30) == ([], "the memory limit was reached")


@posix
def test_waiting_for_the_processor_does_not_count(worker):
    assert worker.run("wait", 0.6, seconds=0.3) == (["woke"], None)


def test_the_clock_is_a_backstop(worker):
    assert worker.run("wait", 100, seconds=0.02) == ([], "the time limit of 0.02 s was reached")
