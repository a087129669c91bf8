"""What a second run, a second folder and a small claim need not do again."""

import pytest

pytestmark = pytest.mark.long

PAPER = "% covarify: scalar a, b\n% covarify: check\n\\[ (a+b)^2 = a^2 + 2ab + b^2 \\]\n"
CLAIMS = """
@cv.claim
def good(): return true()
@cv.claim(expect="refuted")
def bad(): return false()
"""


def test_check_and_pytest_share_a_cache(project):
    project.write("mine.py", CLAIMS)
    (project.folder / "paper.tex").write_text(PAPER)
    first = project.check(".", "-j", "1", "--cache", "kept")
    second = project.check(".", "-j", "1", "--cache", "kept", "--html", "report.html")
    assert (first.returncode, second.returncode, len(first.claims)) == (0, 0, 3)
    for name, claim in first.claims.items():
        again = second.claims[name]
        assert all(again[key] == claim[key] for key in ("status", "scope", "trust"))
        assert claim["cross_check"]["samples"] and not again["cross_check"]["samples"]
    assert ">Proof</summary>" in (project.folder / "report.html").read_text(encoding="utf-8")
    project.write("test_mine.py", "def test_it(): assert cv.prove('x^4 >= 0')\n")
    assert project.python("-m", "pytest", "--claims", "--claims-cache=new").returncode == 0
    kept, new = ({x.name for x in project.folder.glob(f"{y}/*.json")} for y in ("kept", "new"))
    assert kept < new and len(new) == 4


def test_a_cache_is_no_file(project):
    project.write("mine.py", CLAIMS)
    run = project.covarify("check", "mine.py", "--cache", "mine.py")
    assert run.returncode == 2 and "is no folder" in run.stderr


def test_folders_share_a_process_but_not_their_modules(project):
    for name in "ab":
        project.write(f"{name}/helpers.py", f"NAME = {name!r}")
        body = f"""
        import common, helpers
        assert helpers.NAME == common.NAME == {name!r} and "SEEN" not in os.environ
        os.environ["SEEN"] = "1"
        print("process", os.getpid())
        @cv.claim
        def {name}(): return true()
        """
        project.write(f"{name}/mine.py", body)
    project.write("common.py", "from helpers import NAME")
    project.write("c/mine.py", "import helpers")
    run = project.check("a", "b", "c", "-j", "1")
    assert [run.claims[name]["status"] for name in "ab"] == ["proved"] * 2
    assert len({line for line in run.stderr.splitlines() if line.startswith("process")}) == 1
    assert "No module named 'helpers'" in run.errors["mine.py"]


def test_a_small_claim_needs_no_sympy(project):
    run = project.python("-X", "importtime", "-m", "covarify", "prove", "x^2 >= 0")
    assert run.returncode == 0 and " numpy" in run.stderr and " sympy" not in run.stderr
