import json
import os
import shlex
import subprocess
import sys

import pytest

pytestmark = pytest.mark.long

GOOD = "@cv.claim\ndef good(): return cv.prove(x**2 >= 0 * x - 1 + x)\n"
OTHER = "@cv.claim\ndef other(): return true()\n"


@pytest.mark.parametrize(
    "broken", ["@cv.claim\ndef good(): return 1 / 0\n", "@cv.claim\ndef good(): return (\n"]
)
def test_a_claim_that_breaks_loses_its_certificate(project, broken):
    project.write("mine.py", GOOD)
    project.write("rest.py", OTHER)
    assert project.covarify("check", ".", "--certificates", "out").returncode == 0
    project.write("mine.py", broken)
    (project.folder / "out" / "x.json").write_text('{"the user\'s": "own"}')
    assert project.covarify("check", "mine.py", "--certificates", "out").returncode != 0
    assert sorted(os.listdir(project.folder / "out")) == ["other.json", "x.json"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes")
@pytest.mark.parametrize("more", [[], ["--json", "-"]])
def test_reports_are_written_though_nobody_reads_the_output(project, more):
    project.write("mine.py", GOOD)
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "covarify", "check", "mine.py", "--html", "r.html", *more]
    run = subprocess.run(command, cwd=project.folder, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert run.returncode == 0, run.stderr
    assert "good" in (project.folder / "r.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("option", ["--markdown", "--html"])
def test_a_report_on_standard_output_is_always_utf_8(project, option):
    project.write("mine.py", GOOD)
    run = project.covarify("check", "mine.py", option, "-", PYTHONIOENCODING="cp1252")
    assert "x² ≥" in run.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize("streams", ["<&-", "2>&-", "2>&1 | true"])
def test_a_claim_that_prints_passes_whatever_the_streams(project, streams):
    project.write("mine.py", "@cv.claim\ndef loud():\n    print('hello')\n    return true()")
    command = f"{shlex.quote(sys.executable)} -m covarify check mine.py --json r.json {streams}"
    subprocess.run(command, shell=True, cwd=project.folder, capture_output=True, timeout=120)
    assert json.loads((project.folder / "r.json").read_text())["claims"][0]["passed"]
