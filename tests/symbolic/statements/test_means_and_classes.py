"""Products, means and classes of function, from text and from SymPy, and back."""

import pickle

import pytest
import sympy
from sympy import MatrixSymbol, Rational, Symbol, log, symbols

import covarify as cv
from covarify.symbolic.kernel.evaluation import evaluate
from covarify.symbolic.kernel.meaning import meaning
from covarify.symbolic.kernel.terms import number, replace, variable
from covarify.symbolic.statements.from_sympy import Reader
from covarify.symbolic.statements.statement import read_statement
from covarify.symbolic.statements.to_sympy import to_sympy
from covarify.symbolic.statements.vocabulary import Substitution
from covarify.symbolic.verdicts.scope import scope

x, y, z, c, i = symbols("x y z c i", real=True)
p, k = Symbol("p", positive=True), Symbol("k", integer=True)
n = Symbol("n", integer=True, positive=True)
v, w, short = MatrixSymbol("v", n, 1), MatrixSymbol("w", n, 1), MatrixSymbol("s", 2, 1)
f, psi = cv.function("f"), cv.function("psi", n)
DECLARED = [f, psi, v, w]
FORMS = {
    "product(f(i), (i, 1, n)) > 0": cv.product(f(i), (i, 1, n)) > 0,
    "prod(i, (i, 1, 3)) > 0": cv.product(i, (i, 1, 3)) > 0,
    "mean(x*y, (x, y)) > 0": cv.mean(x * y, (x, y)) > 0,
    "integral(x*v, [x, v]) = w": cv.equal(cv.integral(x * v, (x, v)), w),
    "mean(log(p), p > 0) > mean(p, p)": cv.mean(log(p), p) > cv.mean(p, p),
    "convex(f(v), v)": cv.convex(f(v), v),
    "convex(log(p), p > 0)": cv.convex(log(p), p),
    "strongly_convex(f(y), y, c)": cv.strongly_convex(f(y), y, c),
    "lipschitz(psi(v), v, 2)": cv.lipschitz(psi(v), v, 2),
    "lipschitz_gradient(f(v), v, c)": cv.lipschitz_gradient(f(v), v, c),
}


@pytest.mark.parametrize("text", FORMS)
def test_text_and_sympy_state_the_same_and_it_goes_back(text):
    reading = read_statement(FORMS[text])
    assert read_statement(text, (), DECLARED).statement == reading.statement
    back = to_sympy(reading.statement.goal, reading.originals)
    assert back == FORMS[text] == pickle.loads(pickle.dumps(back))


def test_a_sign_from_text_goes_back_as_an_assumption():
    reading = read_statement("convex(y^3, y < 0)")
    assert to_sympy(reading.statement.goal, reading.originals).args[1].is_negative


def test_the_new_names_stay_free_for_variables_and_functions():
    assert cv.prove("mean*product + convex = convex + product*mean")
    mean = sympy.Function("mean")
    typed = read_statement("mean(x, y) > 0", (), [mean]).statement
    assert typed == read_statement(mean(x, y) > 0).statement


@pytest.mark.parametrize("high", range(-3, 4))
def test_sympys_product_has_its_value_or_none(high):
    whole = sympy.Product(2 * i + 7, (i, 1, k))
    core = meaning(replace(Reader().read(whole), {variable("k"): number(high)}))
    assert evaluate(core.defined, {}) is (high >= 0)
    if high >= 0:
        assert evaluate(core.value, {}) == int(whole.subs(k, high).doit())


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        (cv.sum(i, (i, 0, Rational(1, 2))) > 0, "its limit 1/2 is not one"),
        (cv.product(i, (i, k + Rational(1, 2), 9)) > 0, "i runs over integers"),
        (cv.forall((i, 0, Symbol("q", noninteger=True)), i > 0), "its limit q is not one"),
        (cv.product(f(p), (p, 0, 2)) > 0, "p is declared positive"),
        (cv.product(f(v), (n, 1, 2)) > 0, "n is the size of a matrix"),
        (cv.mean(f(v), n) > 0, "n is the size of a matrix"),
        (cv.mean(x, x) > cv.mean(y, (x, y)), r"x has one measure.*\(x\) and in \(x, y\)"),
        (cv.integral(f(x), (x, y, z)) > 0, "takes no limits"),
        (cv.mean(z, z) > Symbol("N[z]"), r"the name N\[z\] is taken"),
        (cv.mean(z, z) > cv.function("w[z]")(1), r"the name w\[z\] is taken"),
        (cv.mean(z, z) > cv.function("z")(1), "both named z"),
        (cv.convex(k**2, k), "k is declared integer"),
        (cv.convex(1 / Symbol("q", nonzero=True), Symbol("q", nonzero=True)), "declared nonzero"),
        (cv.equal(Substitution(cv.mean(x, x), sympy.Tuple(x), sympy.Tuple(y)), 0), "of a mean"),
        (sympy.Derivative(short[0, 0] * cv.mean(f(short), short), short[0, 0]) > 0, "binds s"),
        ("sum(i, (i, 0, pi)) > 0", "its limit π is not one"),
        ("mean(x, x) > mean(y, (x, y))", "x has one measure"),
        ("integral(x, (x, 0, 1)) > 0", "takes no limits"),
        ("mean(z, z > 0) > mean(z, z < 0)", "one sign throughout"),
        ("mean(z, z > 1) > 0", "only a sign"),
        ("mean(x, (x, x)) > 0", "listed twice"),
        ("mean(z) > 0", r"write mean\(z\^2, z\)"),
        ("E[z] > 0", r"write mean\(z\^2, z\)"),
        ("lipschitz(f(y), y)", r"write lipschitz\(f\(y\), y, L\)"),
        ("convex(k^2, k)", "all the points between"),
        ("convex(‖v‖, n)", "n is the size of a matrix"),
        ("product(v, (i, 0, 2)) = w", "by its recurrence"),
    ],
    ids=str,
)
def test_bad_input_names_its_cause(goal, message):
    with pytest.raises(cv.StatementError, match=message):
        read_statement(goal, (), [*DECLARED, k])


@pytest.mark.parametrize(
    ("rule", "given", "message"),
    [
        (lambda at: cv.mean(z, z) * at.gradient, None, "cv.mean cannot stand in a rule"),
        (lambda at: at.gradient, lambda at: cv.convex(f(at.theta), at.theta), "cannot be bound"),
    ],
)
def test_a_rule_refuses_what_a_change_of_chart_cannot_carry(rule, given, message):
    with pytest.raises(cv.StatementError, match=message):
        cv.covariance(rule, under="affine", given=given)


@pytest.mark.parametrize(
    ("goal", "covered"),
    [
        (cv.mean(c * z, z) > 0, "all c; any distribution of finite support for z"),
        (cv.integral(x, (x, y)) > 0, "any measure of finite support for (x, y)"),
        (
            cv.mean(cv.dot(short, short), short) > cv.mean(z, z),
            "s of size 2×1; any distribution of finite support for s and for z",
        ),
        (cv.convex(cv.dot(short, short), short), "s of size 2×1"),
        (cv.convex(f(v), v), "all dimensions; any smooth f"),
    ],
    ids=str,
)
def test_the_scope_has_each_measure_and_each_fixed_size(goal, covered):
    assert scope(read_statement(goal).statement) == covered


def test_a_constant_that_names_the_variable_gets_a_note():
    (note,) = read_statement(cv.lipschitz(y**2, y, 2 * abs(y))).notes
    assert "the y in the constant 2·|y| is one fixed value" in note
    assert not read_statement(cv.lipschitz(y**2, y, cv.mean(y, y))).notes


def test_a_limit_that_need_not_be_whole_is_a_condition():
    verdict = cv.prove(cv.equal(cv.sum(i, (i, 0, c)), cv.sum(x, (x, 0, c))))
    assert verdict.conditions == (sympy.Contains(c, sympy.S.Integers),)


@pytest.mark.parametrize("goal", ["not forall(y, y^2 > 0)", "not convex(sin(y), y)"])
def test_a_denied_for_all_does_not_break_the_search(goal):
    assert "the search failed" not in repr(cv.prove(goal, timeout=2))


def test_a_lemma_may_be_about_another_measure():
    lemma = cv.prove(cv.mean(z**2, z) >= cv.mean(z, z) ** 2)
    assert cv.prove(cv.mean(x**2, x) + 1 >= 2 * cv.mean(x, x), using=[lemma])


def test_a_verdict_or_a_measure_in_the_wrong_place_names_the_right_one():
    lemma = cv.prove("x^2 >= 0")
    with pytest.raises(cv.StatementError, match="Pass a lemma in `using`"):
        cv.prove(x > 0, given=[lemma])
    with pytest.raises(cv.StatementError, match="Pass the verdict itself"):
        cv.prove(x > 0, using=lemma.certificate)
    with pytest.raises(cv.StatementError, match="Give its measure under a tuple"):
        cv.prove(cv.mean(z, z) >= z, hint={z: [(1, -3)]})


def test_a_derivative_goes_through_a_mean():
    assert cv.diff(cv.mean(x * z, z) ** 2, x).doit() == 2 * x * cv.mean(z, z) ** 2
    assert cv.grad(cv.integral(f(w, z), z), w).doit() == cv.integral(cv.grad(f(w, z), w), z)
    assert cv.diff(cv.mean(z**2, z) * z, z).doit() == cv.mean(z**2, z)


def test_substitution_leaves_a_measure_alone():
    assert (z * cv.mean(x * z, z)).subs({x: 2, z: 3}) == 3 * cv.mean(2 * z, z)
    with pytest.raises(cv.StatementError, match="binds z"):
        cv.mean(x * z, z).subs(x, z)
    assert cv.lipschitz(x * y, y, x).subs(x, y).free_symbols == {y}


@pytest.mark.parametrize("at", [-2, 0, 3])
def test_a_derivative_goes_through_a_product_also_where_a_factor_is_zero(at):
    formula = cv.diff(cv.product(x + i, (i, 1, n)), x).doit()
    core = meaning(Reader().read(formula.subs({x: at, n: 3})))
    expected = sympy.diff((x + 1) * (x + 2) * (x + 3), x).subs(x, at)
    assert evaluate(core.defined, {}) and evaluate(core.value, {}) == int(expected)
