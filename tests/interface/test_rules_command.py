import pytest

from covarify.runner.covariance_table import LAYER_CELLS, PLACES, layer_row, row
from covarify.symbolic.learning.rules.map_classes import BY_NAME

RULES = """
from sympy import ZeroMatrix, sign
from covarify import inv
from covarify.rules import newton

def _metric(at):
    return at.jacobian.T * at.jacobian

def plain(point):
    return -point.gradient

natural = cv.naturalize(plain, _metric)
late = cv.Rule(lambda at, last: (last, -at.gradient), lambda at: ZeroMatrix(*at.theta.shape))
"""
BOTH_KINDS = """
from sympy import Piecewise, S

def relative(at):
    return -at.gradient * at.weight.T * at.weight

def plain(at):
    return -at.gradient

def _branching(at, count):
    return -at.gradient if count < 5 else -at.theta.applyfunc(abs), count + 1

def _turning(at, count):
    late = Piecewise((1, count > 2), (0, True))
    return late * at.gradient.applyfunc(abs) - at.gradient, count + 1

branching = cv.Rule(_branching, lambda at: S.Zero)
turning = cv.Rule(_turning, lambda at: S.Zero)
"""


def table(run, place=0, headings=1):
    lines = run.stdout.split("\n\n")[place].splitlines()[headings:]
    return {name: " ".join(cells) for name, *cells in map(str.split, lines)}


def test_a_counterexample_serves_larger_classes_only():
    asked = []

    def judge(under, on):
        asked.append((under, on))
        return "refuted" if under == "scaling" else "proved"

    statuses = row(judge)
    proved = {under for (under, _), status in statuses.items() if status == "proved"}
    assert proved == {"translation", "permutation", "orthogonal"}
    assert len(statuses) == len(BY_NAME) * len(PLACES)
    assert len(asked) == 4


def test_a_proof_on_the_batch_says_nothing_of_other_inputs():
    statuses = row(lambda under, on: "proved" if on == "batch" else "undecided")
    assert {statuses[under, "everywhere"] for under in BY_NAME} == {"undecided"}


def test_a_proof_settles_smaller_classes_only():
    statuses = row(lambda under, on: "proved" if under == "linear" else "undecided", ("batch",))
    proved = {under for (under, _), status in statuses.items() if status == "proved"}
    assert proved == {"permutation", "orthogonal", "scaling", "linear"}


def test_one_side_of_a_layer_says_nothing_of_the_other():
    statuses = layer_row(lambda left, right: "proved" if left == "identity" else "refuted")
    assert [statuses[cell] for cell in LAYER_CELLS] == ["refuted"] * 4 + ["proved"] * 4


def test_each_kind_of_rule_has_its_own_table(project):
    project.write("mine.py", BOTH_KINDS)
    run = project.covarify("rules", "mine.py", "-k", "relative or plain", "-j1")
    assert run.returncode == 0, run.stderr
    assert table(run) == {"plain": "yes yes yes no no no no no"}
    assert table(run, 1, headings=2) == {"relative": "yes yes no no yes yes yes yes"}
    run = project.covarify("rules", "mine.py", "-k", "plain", "--layer", "--steps=2")
    assert table(run, headings=2) == {"plain": "yes yes no no yes yes no no"}
    assert "and the first 2 steps" in run.stdout


def test_yes_means_every_step(project):
    project.write("mine.py", BOTH_KINDS)
    run = project.covarify("rules", "mine.py", "-k", "ing", "--on=everywhere", "-j1")
    assert table(run) == {
        "branching": "first first first no no no no no",
        "turning": "yes yes no no no no no no",
    }


def test_the_rules_of_a_file(project):
    project.write("mine.py", RULES)
    run = project.covarify("rules", "mine.py")
    assert run.returncode == 0, run.stderr
    assert table(run) == {
        "newton": "yes yes yes yes yes yes no no",
        "plain": "yes yes yes no no no no no",
        "natural": "yes yes yes batch batch batch batch batch",
        "late": "yes yes yes no no no no no",
    }


def test_options_choose_the_rules_the_place_and_the_steps(project):
    project.write("mine.py", RULES)
    run = project.covarify("rules", "mine.py", "-k", "late or natural", "--on=batch", "--steps=1")
    assert table(run) == dict.fromkeys(["natural", "late"], " ".join(["yes"] * 8))


def test_a_bad_rule_does_not_stop_the_others(project):
    body = """
    def wide(at): return at.jacobian
    def typo(at): return at.gradeint
    def dies(at): os._exit(0)
    def plain(at): return -at.gradient
    """
    project.write("mine.py", body)
    run = project.covarify("rules", "mine.py", "-j1")
    assert (run.returncode, list(table(run))) == (2, ["plain"])
    for sign in ("must be an n×1 matrix", "gradeint", "its process ended"):
        assert sign in run.stderr
    assert "Traceback" not in run.stderr


@pytest.mark.parametrize(
    ("body", "arguments", "message"),
    [
        ("", ["mine.py"], "no rule was found in mine.py"),
        ("def broken(", ["mine.py"], "cannot load mine.py"),
        ("", ["."], "is a folder"),
        ("", ["--steps", "0"], "from 1 to 8"),
        ("", ["-k", "nothing"], "the rules are gradient_descent, td0"),
    ],
)
def test_bad_input(project, body, arguments, message):
    project.write("mine.py", body)
    run = project.covarify("rules", *arguments, "-j1")
    assert run.returncode == 2
    assert message in run.stderr
    assert "Traceback" not in run.stderr
