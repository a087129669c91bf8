"""What one claim does, or what lies beside it, has no effect on the others."""

import os
import sys
import time

import psutil
import pytest

pytestmark = pytest.mark.long

GOOD = "@cv.claim\ndef good(): return true()\n"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_claim_that_forks_is_reported_once(project):
    forks = "@cv.claim\ndef forks():\n    if os.fork(): os.wait()\n    return true()\n"
    racing = "@cv.claim\ndef races():\n    os.fork()\n    return true()\n"
    project.write("mine.py", racing + forks + "@cv.claim\ndef wrong(): return false()")
    run = project.check("mine.py", "-j", "1", "--timeout", "20")
    assert [(name, run.claims[name]["status"]) for name in run.names] == [
        ("races", "proved"),
        ("forks", "proved"),
        ("wrong", "refuted"),
    ]
    assert run.returncode == 1


@pytest.mark.parametrize("folder", [".", "claims"])
def test_a_file_beside_the_claims_never_stands_in_for_our_imports(project, folder):
    slow = (
        "@cv.claim(expect='undecided')\ndef slow(): return cv.prove(x**4 + 1 > x, timeout=1e-9)\n"
    )
    squares = "@cv.claim\ndef squares(): return cv.prove('x^4 + y^4 + 2 >= 4*x*y')\n"
    project.write(f"{folder}/mine.py", slow + GOOD + squares)
    for name in ("random", "fractions", "queue", "signal", "clarabel", "scipy"):
        (project.folder / folder / f"{name}.py").write_text("raise ImportError('the wrong file')")
    run = project.check(f"{folder}/mine.py", "-j", "1")
    assert run.returncode == 0, run.stderr
    assert run.claims["squares"]["trust"] == "certificate"


def test_a_change_of_folder_stays_in_its_claim_or_its_file(project):
    here = f"assert os.path.samefile('.', {str(project.folder)!r})"
    moves = "@cv.claim\ndef moves():\n    os.chdir('..')\n    return true()\n"
    stays = f"@cv.claim\ndef stays():\n    {here}\n    return true()\n"
    inside = "@cv.claim\ndef inside():\n    assert os.path.exists('mark')\n    return true()\n"
    project.write("data/mark", "")
    project.write("a.py", "os.chdir('data')\n" + inside)
    project.write("b.py", moves + stays)
    run = project.check("a.py", "b.py", "-j", "1")
    assert run.returncode == 0, run.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_a_file_is_loaded_again_if_its_process_died_between_claims(project):
    from covarify.runner.parent import Runner

    first = "@cv.claim\ndef first():\n    open(__file__ + '.pid', 'w').write(str(os.getpid()))\n"
    file = project.write("mine.py", first + "    return true()\n" + GOOD)
    runner = Runner()
    try:
        entries = runner.load(file)
        assert runner.check(file, entries[0]).passed
        child = psutil.Process(int((project.folder / "mine.py.pid").read_text()))
        child.kill()
        while child.status() != psutil.STATUS_ZOMBIE or child.num_threads() > 1:
            time.sleep(0.01)
        assert runner.check(file, entries[1]).passed
    finally:
        runner.close()


@pytest.mark.parametrize("step", [1, -1], ids=["users first", "users last"])
def test_a_long_chain_of_uses(project, step):
    count = 1200
    lines = [
        f"@cv.claim(uses={[f'c{index + 1}'] * (index + 1 < count)})\ndef c{index}(): return known"
        for index in range(count)
    ]
    project.write("mine.py", "known = cv.prove('1 > 0')\n" + "\n".join(lines[::step]))
    run = project.check("mine.py", "--html", "report.html")
    assert (run.returncode, len(run.names)) == (0, count), run.stderr[-500:]
