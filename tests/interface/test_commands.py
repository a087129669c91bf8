import argparse
import json

import pytest

from covarify import cli
from covarify.cli.options import selection
from covarify.cli.output_files import save
from covarify.cli.terminal import UsageError

GOOD = "@cv.claim\ndef good(): return true()\n"
LEMMA = """
@cv.claim("Theorem", uses=["lemma"])
def theorem(): return true()
@cv.claim
def lemma(): return false()
"""
REVERSE_ORDER = """
import covarify as cv
from sympy import MatrixSymbol, symbols
m, n, p = symbols("m n p", integer=True, positive=True)
A, B = MatrixSymbol("A", m, n), MatrixSymbol("B", n, p)
law = cv.equal(cv.pinv(A * B), cv.pinv(B) * cv.pinv(A))
@cv.claim
def reverse_order(): return cv.prove(law, [cv.full_column_rank(A), cv.full_row_rank(B)])
@cv.claim(expect="refuted")
def reverse_order_at_any_rank(): return cv.prove(law)
"""


def test_certificates_replay_without_sympy_and_in_any_encoding(project, capsys):
    (project.folder / "my_claims.py").write_text(REVERSE_ORDER)
    run = project.check("my_claims.py", "--certificates", "certificates")
    assert run.returncode == 0, run.stderr
    proof = run.claims["reverse_order"]
    assert (proof["scope"], proof["trust"]) == ("all dimensions", "certificate")
    assert proof["cross_check"]["samples"] > 0

    shown = project.covarify("show", "reverse_order_at_any_rank", "my_claims.py")
    assert shown.returncode == 0
    assert run.claims["reverse_order_at_any_rank"]["counterexample"] in shown.stdout

    replayed = project.python("-X", "importtime", "-m", "covarify", "replay", "certificates")
    assert replayed.returncode == 0 and "2 of 2 certificates" in replayed.stdout
    assert "sympy" not in replayed.stderr

    file = project.folder / "certificates" / "reverse_order.json"
    text = json.dumps(json.loads(file.read_bytes()), indent=1)
    for encoding in ("utf-8-sig", "utf-16"):
        file.write_text(text, encoding=encoding, newline="\r\n")
        assert cli.main(["replay", str(file)]) == 0
        assert capsys.readouterr().out.startswith("proved")


def test_a_false_claim_shows_its_counterexample_on_any_terminal(project):
    project.write("mine.py", GOOD + LEMMA + "if __name__ == '__main__': cv.main()")
    run = project.python("mine.py", PYTHONIOENCODING="ascii")
    assert run.returncode == 1 and not run.stderr
    assert "refuted  lemma   expected: proved\n  claim " in run.stdout
    assert "  at      x = -1\n  left    1\n  right   -1\n" in run.stdout
    assert "  see     covarify show lemma mine.py\n" in run.stdout


def test_a_claim_fails_with_what_it_uses_even_if_that_is_not_selected(project):
    project.write("mine.py", LEMMA)
    run = project.check("mine.py", "-k", "theorem")
    assert (run.returncode, run.names) == (1, ["theorem"])
    assert "it uses lemma" in run.claims["theorem"]["problems"][0]


def test_files_that_do_not_load_are_reported_and_the_others_run(project):
    project.write("a_exit.py", GOOD + "sys.exit(0)")
    project.write("b_hard_exit.py", GOOD + "os._exit(0)")
    project.write("latin.py", "name = 'é'", encoding="latin-1")
    project.write("syntax.py", "def (")
    project.write("wide.py", GOOD, encoding="utf-16")
    project.write("windows 1.0.py", GOOD, encoding="utf-8-sig", newline="\r\n")
    project.write(".venv/ignored.py", "1 / 0")
    run = project.check(".")
    assert run.returncode == 2 and run.claims["good"]["passed"]
    assert list(run.errors) == ["a_exit.py", "b_hard_exit.py", "latin.py", "syntax.py", "wide.py"]
    assert "line 7" in run.errors["syntax.py"] and "SyntaxError" in run.errors["syntax.py"]
    assert "UTF-8" in run.errors["wide.py"] and "UTF-8" in run.errors["latin.py"]
    assert "Traceback" not in run.stderr


def test_a_claim_that_ends_its_process_fails_and_output_stays_out_of_the_report(project):
    noise = "print('one'); os.write(1, b'two'); sys.stdin.read()\n"
    project.write("mine.py", noise + "@cv.claim\ndef leaves(): os._exit(0)\n" + GOOD)
    run = project.check("mine.py")
    assert run.returncode == 1 and "one\ntwo" in run.stderr
    assert [claim["passed"] for claim in run.claims.values()] == [False, True]


def test_siblings_import_as_for_a_script_and_imported_claims_run_once(project):
    for folder in ("one", "two"):
        project.write(f"{folder}/helper.py", f"@cv.claim\ndef {folder}(): return true()")
        project.write(f"{folder}/main.py", f"from helper import {folder}\n" + GOOD)
    project.write("two/package/__init__.py", "shared = true")
    project.write("two/package/inner.py", "from . import shared\ninner = cv.claim(shared)")
    run = project.check("one", "two", "one/main.py", "--certificates", "out")
    assert (run.returncode, run.names) == (0, ["one", "good", "two", "good", "inner"])
    assert len(list((project.folder / "out").iterdir())) == 5


@pytest.mark.parametrize("body", ["", "@cv.claim\ndef it(): return cv.prove(x == x)"])
def test_no_claim_and_a_bad_statement_exit_with_2(project, body):
    project.write("mine.py", body)
    assert project.check("mine.py").returncode == 2


def test_help_and_the_plugin_do_not_load_sympy(project):
    script = "import covarify.pytest_plugin, covarify.cli; covarify.cli.main(['--help'])"
    run = project.python("-X", "importtime", "-c", script)
    assert "replay" in run.stdout and "sympy" not in run.stderr


@pytest.mark.parametrize(
    ("content", "code"), [("{}", 1), ("[1]", 1), ("", 2), pytest.param("[" * 10**5, 2, id="deep")]
)
def test_replay_refuses_what_is_no_certificate(tmp_path, content, code):
    assert cli.main(["replay", str(tmp_path)]) == 2
    (tmp_path / "it.json").write_text(content)
    assert cli.main(["replay", str(tmp_path)]) == code


def test_an_unknown_option_shows_those_of_its_command(capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(["prove", "x = x", "--vector", "x:n"])
    assert "[--matrix A:m,n]" in capsys.readouterr().err


def test_a_report_never_replaces_a_claim_file(project):
    file = project.write("mine.py", GOOD)
    assert cli.main(["check", "--json", str(file)]) == 2
    assert GOOD in file.read_text()


def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    save(tmp_path / "report", "old")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(UsageError, match="No space"):
        save(tmp_path / "report", "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("expression", "chosen"),
    [("3", True), ("THEOREM and not printed", False), ("lemma or (3 and as_)", True)],
)
def test_selection(expression, chosen):
    assert selection(expression)("theorem_3_as_printed") is chosen


@pytest.mark.parametrize("expression", ["", "a b", "a and", "(a", "()", "a (b)"])
def test_a_bad_selection_is_refused(expression):
    with pytest.raises(argparse.ArgumentTypeError):
        selection(expression)
