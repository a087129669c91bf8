import json

import pytest

from covarify import cli


@pytest.fixture
def prove(capsys):
    def run(*arguments):
        code = cli.main(["prove", *map(str, arguments)])
        return code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "arguments",
    [
        ["-x<=abs(x)"],
        ["-h*v <= 0", "--given", "h>0", "--given=v>0"],
        ["--given", "-1<x", "x+1>0"],
        ["--", "-x<=|x|"],
    ],
)
def test_text_may_start_with_a_minus(prove, arguments):
    code, out, _ = prove(*arguments)
    assert code == 0 and out.startswith("proved\n  claim ")


def test_the_reading_and_the_variables_are_echoed(prove):
    code, out, _ = prove("pinv(A*B) = pinv(B)*pinv(A)", "--matrix", "A:m,n", "--matrix", "B:n,p")
    assert code == 1 and out.startswith("refuted\n  claim   (A·B)⁺ = B⁺·A⁺\n")
    assert "A: m×n matrix" in out and "m, n, p: size" in out


def test_sizes_may_be_sums_and_functions_may_have_shapes(prove):
    shapes = "--matrix", "A:m+n,m*n", "--function", "W:m*n,2"
    code, out, _ = prove("(A*W(t))' = W(t)'*A'", *shapes)
    assert code == 0 and "A: (m + n)×(m·n) matrix" in out and "from a scalar to (m·n)×2" in out


def test_the_report_and_the_certificate(prove, tmp_path):
    file, claim = tmp_path / "proof.json", "diff(f(x)^2, x) = 2*f(x)*f'(x)"
    code, out, err = prove(claim, "--function", "f", "--json", "-", "--certificate", file)
    (record,) = json.loads(out)["claims"]
    assert code == 0 and err.startswith("proved")
    assert (record["status"], record["trust"], record["title"]) == ("proved", "certificate", claim)
    assert record["cross_check"]["samples"] > 0
    assert cli.main(["replay", str(file)]) == 0


def test_explain_adds_the_proof(prove):
    short, long = (prove("x^2 + 1 >= 2*x", *more)[1] for more in ([], ["--explain"]))
    assert long.startswith(short) and len(long) > len(short)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["2x > 0"], "the goal, column 2"),
        (["x > 0", "--given", "x > 0,5"], "hypothesis 1, column 6"),
        (["x > 5", "--given", "x > 1", "--given", "x < 0"], "contradict"),
        (["A = A", "--matrix", "A:n"], "A:m,n"),
        (["A = A", "--matrix", "A:0,2"], "from 1"),
        (["A = A", "--matrix", "A:n-1,2"], "plain name"),
        (["W(t) = 0", "--function", "W:n"], "A:m,n"),
        (["W(t) = 0", "--function", "W:n,n", "--function", "W"], "two shapes"),
        (["A = A", "--matrix", "A:n,n", "--matrix", "A:m,n"], "both named A"),
        (["A = A", "--matrix", "A:n,n", "--function", "A"], "rename"),
        (["x = x", "--json", "-", "--certificate", "-"], "different"),
    ],
)
def test_bad_input_exits_with_2(prove, arguments, message):
    code, out, err = prove(*arguments)
    assert (code, out) == (2, "") and message in err
