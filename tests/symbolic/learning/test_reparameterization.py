import pytest
from sympy import Function, Matrix, cos, exp, log, sin, symbols

import covarify as cv

x, a, b, c, r, s = symbols("x a b c r s")
G = cv.Model(a * x + c * b**2, inputs=[x], parameters=[a, b])


def test_the_jacobian_has_a_row_for_each_target_in_order():
    psi = cv.Reparameterization({b: r * s}, parameters=[a, r, s], target=[b, a])
    assert psi.jacobian == Matrix([[0, s, r], [1, 0, 0]])
    assert G.reparameterize(psi) == cv.Model(a * x + c * r**2 * s**2, [x], [a, r, s])


def test_a_map_may_reuse_the_names_of_its_target():
    swap = cv.Reparameterization({a: b, b: 2 * a}, parameters=[a, b], target=[a, b])
    assert G.reparameterize(swap).expression == b * x + 4 * c * a**2


def test_a_derivative_inside_the_model_is_taken_before_the_map():
    h = Function("h")
    psi = cv.Reparameterization({a: 2 * a}, parameters=[a], target=[a])
    f = cv.Model(h(a).diff(a), inputs=[], parameters=[a]).reparameterize(psi)
    assert f.expression.replace(h, sin).doit() == cos(2 * a)


def test_the_metric_pulls_back():
    polar = {a: r * cos(s), b: r * sin(s)}
    psi = cv.Reparameterization(polar, parameters=[r, s], target=[a, b])
    measure = cv.Measure.points([1, 3])
    pulled_back = psi.jacobian.T * G.metric(measure).subs(polar) * psi.jacobian
    assert G.reparameterize(psi).metric(measure).expand() == pulled_back.expand()


@pytest.mark.parametrize(
    ("formula", "given", "status"),
    [
        (exp(s), [], "proved"),
        (s**3, [], "refuted"),
        (s**3, [s > 0], "proved"),
        (log(s), [], "conditional"),
        (log(s), [s > 0], "proved"),
    ],
)
def test_is_submersion(formula, given, status):
    psi = cv.Reparameterization({b: formula}, parameters=[a, s], target=[a, b])
    assert psi.is_submersion(given).status == status


@pytest.mark.parametrize(
    ("mapping", "parameters", "target", "message"),
    [
        ({a: s, b: s**2}, [s], [a, b], "no submersion"),
        ({a: exp(r + s), b: sin(r + s)}, [r, s], [a, b], "rank at most 1 everywhere"),
        ({a: r, b: 1}, [r, s], [a, b], "no submersion"),
        ({a: r}, [r, r], [a], "r is listed twice"),
        ({a: r}, [r], [a, b], "no formula for b"),
        ({a: r, b: s}, [r, s], [a], "which `target` lacks"),
        ({a: r, b: a * s}, [r, s], [a, b], "uses the target a"),
        ({a: r}, [r], [a], "must be the model's parameters"),
        ({a: r * x}, [r, b], [a, b], "an input of the model"),
        ({a: c}, [c, b], [a, b], "c is a constant of the model"),
        ([r, s], [r, s], [a, b], "must be a dict"),
    ],
)
def test_bad_maps(mapping, parameters, target, message):
    with pytest.raises((TypeError, ValueError), match=message):
        G.reparameterize(cv.Reparameterization(mapping, parameters=parameters, target=target))
