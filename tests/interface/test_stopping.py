import contextlib
import signal
import subprocess
import sys
import time

import psutil
import pytest

pytestmark = pytest.mark.long

ENDLESS = """
import subprocess
@cv.claim
def endless():
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
    print("looping", flush=True)
    while True: pass
"""


def test_endless_loops_are_stopped_and_the_rest_still_runs(project):
    project.write("a.py", "while True: pass")
    project.write("b.py", ENDLESS + "@cv.claim\ndef good(): return true()")
    run = project.check(".", "--timeout", "2")
    assert run.returncode == 2 and "time limit of 2 s" in run.errors["a.py"]
    assert "time limit of 2 s" in run.claims["endless"]["problems"][0]
    assert run.claims["good"]["passed"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_no_process_outlives_the_command(project, name, code):
    file = project.write("mine.py", ENDLESS)
    with subprocess.Popen(
        [sys.executable, "-m", "covarify", "check", file],
        stderr=subprocess.PIPE,
        text=True,
        # A background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        assert command.stderr.readline() == "looping\n"
        descendants = psutil.Process(command.pid).children(recursive=True)
        command.send_signal(getattr(signal, name))
        # They all hold the pipe, so it closes only when they have ended.
        _, complaints = command.communicate(timeout=30)
    assert command.returncode == code and "Traceback" not in complaints
    assert len(descendants) == 3  # The claim's process, the prover's and the sleeper.
    for process in psutil.wait_procs(descendants, timeout=1)[1]:
        with contextlib.suppress(psutil.NoSuchProcess):
            assert process.status() == psutil.STATUS_ZOMBIE


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere it ends at its time limit")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_child_in_native_code_ends_with_its_parent(project, name):
    busy = "@cv.claim\ndef busy():\n    print('busy', flush=True)\n    return 7 ** 7 ** 11"
    command = [sys.executable, "-m", "covarify", "check", project.write("mine.py", busy)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as parent:
        assert parent.stderr.readline() == "busy\n"
        descendants = psutil.Process(parent.pid).children(recursive=True)
        time.sleep(0.2)
        parent.send_signal(getattr(signal, name))
        try:
            parent.communicate(timeout=20)  # They all hold the pipe.
        finally:
            for process in descendants:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
    assert descendants and parent.returncode == -getattr(signal, name)


INTERRUPTED = """
import runpy, signal
class Interrupting:
    def find_spec(self, name, *rest):
        if name == "rich":
            signal.raise_signal(signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
import sys
sys.meta_path.insert(0, Interrupting())
runpy.run_module("covarify", run_name="__main__")
"""


def test_an_interrupt_while_the_command_starts(project):
    run = project.python("-c", INTERRUPTED, "check")
    assert run.returncode == 130 and "Traceback" not in run.stderr
