import re

import pytest

CLAIMS = """
@cv.claim
def test_good(): return true()
@cv.claim(uses=["wrong"])
def resting(): return true()
@cv.claim
def wrong(): return false()
@cv.claim
def leaves(): sys.exit(0)
"""
OUTCOMES = ["FAILED leaves", "FAILED resting", "FAILED wrong", "PASSED test_good"]


def outcomes(run):
    return sorted(map(" ".join, re.findall(r"^(PASSED|FAILED) \S+::(\w+)", run.stdout, re.M)))


def test_claims_in_a_test_module_are_tests(project):
    project.write("lemmas.py", "@cv.claim\ndef test_imported(): return false()")
    project.write("test_mine.py", "from lemmas import test_imported" + CLAIMS)
    run = project.python("-m", "pytest", "-rA")
    assert (run.returncode, outcomes(run)) == (1, OUTCOMES)
    assert "refuted  wrong   expected: proved" in run.stdout
    assert "  at      x = -1\n" in run.stdout


def test_the_option_collects_from_every_file_once(project):
    project.write("paper/helper.py", "")
    project.write("paper/mine.py", "import helper" + CLAIMS)
    project.write("test_other.py", "@cv.claim\ndef unique(): return true()")
    run = project.python("-m", "pytest", "-rA", "--claims", "--import-mode=importlib")
    assert (run.returncode, outcomes(run)) == (1, [*OUTCOMES, "PASSED unique"])


def test_a_hidden_claim_is_a_collection_error(project):
    project.write("test_mine.py", CLAIMS * 2)
    run = project.python("-m", "pytest")
    assert run.returncode == 2 and "is hidden" in run.stdout


@pytest.mark.parametrize("seconds", ["inf", "nan", "0", "-1", "soon"])
def test_a_bad_time_limit_is_a_usage_error(project, seconds):
    project.write("mine.py", CLAIMS)
    run = project.python("-m", "pytest", "--claims", f"--claims-timeout={seconds}")
    assert run.returncode == pytest.ExitCode.USAGE_ERROR
    assert "--claims-timeout" in run.stderr and "Traceback" not in run.stdout + run.stderr
