"""Where the two papers meet.

The leaves of MAML (Petangoda, Deisenroth and Monk) depend on the chart of the model space, and
naturalising the flow (Thomas, Dann and Brunskill) removes that dependence for linear charts.
Neither paper makes these claims. The loss is L = (m − t)ᵀA(m − t), the start is m₀, and k ≥ 0 is
time. In the linear chart m = Pu, the model's coordinates are u.
"""

from typing import Any

from sympy import And, Equivalent, Matrix, MatrixSymbol, Ne, Rational, diag, exp, eye, log, symbols

import covarify as cv
from covarify.proofs.foliated_maml import column

SOURCE = "Beyond both papers"

n, d = symbols("n d", integer=True, positive=True)
k = symbols("k", nonnegative=True)
x, epsilon = symbols("x epsilon", real=True)
A, P = MatrixSymbol("A", n, n), MatrixSymbol("P", n, n)
t, u, m0 = (MatrixSymbol(name, n, 1) for name in ("t", "u", "m0"))
path = cv.function("theta", n)  # Unknown: the coordinates of the model at each time.
DEFINITE_LOSS_IN_A_CHART = [cv.positive_definite(A), cv.invertible(P)]


def loss(task: Any, model: Any) -> Any:
    return cv.scalar((model - task).T * A * (model - task))


def natural_maml(task: Any, start: Any) -> cv.Adaptation:
    """Descent in the chart m = Pu, with half the loss's Hessian in u as the metric."""
    L = loss(task, P * u)
    return cv.Adaptation(L, task=t, model=u, start=start, metric=cv.hessian(L, u) / 2)


def plain_maml(form: Any, chart: Any, task: Any) -> cv.Adaptation:
    """Descent from the origin of the plane, for an explicit A and P."""
    model = column("u", 2)
    error = chart * model - task
    return cv.Adaptation(error.dot(form * error), task=task, model=model)


@cv.claim("The leaves of MAML depend on the chart", source=SOURCE, expect="refuted")
def maml_leaves_are_chart_free() -> cv.Verdict:
    """“Descent in the chart m = (u₁, 2u₂) has the same gap as descent in m.”

    It fails for A = I and the task (0, 1), whose gap falls faster in that chart.
    """
    t1, t2 = task = column("t", 2)
    in_m, in_u = (plain_maml(eye(2), chart, task) for chart in (eye(2), diag(1, 2)))
    return cv.prove(
        cv.equal(in_u.gap(k), in_m.gap(k)), given=[k > 0], hint={t1: 0, t2: 1, k: log(2) / 4}
    )


@cv.claim("The field of naturalised MAML", source=SOURCE)
def natural_maml_field() -> cv.Verdict:
    """In every linear chart, the model m = Pu moves by −P(PᵀAP)⁻¹Pᵀ·2A(m − t) = −2(m − t).

    A is positive definite and P is invertible. The metric PᵀAP is half the loss's Hessian in u.
    """
    natural = natural_maml(t, 0)
    return cv.prove(
        And(
            cv.equal(natural.metric, P.T * A * P),
            cv.equal(natural.field, -2 * (u - cv.inv(P) * t)),
            cv.equal(P * natural.field, -2 * (P * u - t)),
        ),
        given=DEFINITE_LOSS_IN_A_CHART,
    )


@cv.claim(
    "The leaves of naturalised MAML do not depend on the linear chart",
    source=SOURCE,
    uses=[natural_maml_field],
)
def natural_maml_leaves_are_chart_free() -> cv.Verdict:
    """On the naturalised flow, L = ε at time k exactly when (t − m₀)ᵀA(t − m₀) = ε exp(4k).

    That leaf has no P in it. A is positive definite and P is invertible.
    """
    flow = natural_maml(t, cv.inv(P) * m0).equations(path(k), k)
    on_the_leaf = cv.equal(loss(t, m0), epsilon * exp(4 * k))
    return cv.prove(
        Equivalent(cv.equal(loss(t, P * path(k)), epsilon), on_the_leaf),
        given=[*DEFINITE_LOSS_IN_A_CHART, *flow],
        using=[natural_maml_field()],
    )


@cv.claim("MAML need not respect the symmetries of its loss", source=SOURCE, expect="refuted")
def maml_commutes_with_loss_isometries() -> cv.Verdict:
    """“If RᵀAR = A, adapting to the task Rt gives R times the model adapted to t.”

    It fails for A = diag(1, 4) and R = [[0, −2], [½, 0]], which keeps the loss but not the lengths
    that plain descent uses.
    """
    form, R = diag(1, 4), Matrix(2, 2, symbols("r11 r12 r21 r22", real=True))
    task = column("t", 2)
    flow = plain_maml(form, eye(2), task).flow(k)
    values = [0, -2, Rational(1, 2), 0, 1, 0, log(2) / 2]
    return cv.prove(
        cv.equal(flow.xreplace(dict(zip(task, R * task, strict=True))), R * flow),
        given=[cv.equal(R.T * form * R, form), k > 0],
        hint=dict(zip([*R, *task, k], values, strict=True)),
    )


@cv.claim(
    "Naturalised MAML respects the linear symmetries of its loss",
    source=SOURCE,
    uses=[natural_maml_field],
)
def natural_maml_commutes_with_loss_isometries() -> cv.Verdict:
    """If RᵀAR = A, the naturalised flow for the task Rt is R times that for t, with the same loss.

    R acts about the start, which is the origin. A is positive definite and P is invertible.
    """
    R, other = MatrixSymbol("R", n, n), cv.function("theta_R", n)
    m, moved = P * path(k), P * other(k)
    return cv.prove(
        And(cv.equal(moved, R * m), cv.equal(loss(R * t, moved), loss(t, m))),
        given=[
            *DEFINITE_LOSS_IN_A_CHART,
            cv.equal(R.T * A * R, A),
            *natural_maml(t, 0).equations(path(k), k),
            *natural_maml(R * t, 0).equations(other(k), k),
        ],
        using=[natural_maml_field()],
    )


@cv.claim("For f = θ₁θ₂x, the metric's kernel is tangent to the equal models", source=SOURCE)
def metric_kernel_is_the_model_foliation() -> cv.Verdict:
    """For f = θ₁θ₂x and θ ≠ 0, Gv = 0 exactly when v is tangent to the set of equal models.

    That set is a level set of the slope ∂f/∂x. G is taken from the inputs 1 and 2.
    """
    theta, v = column("theta", 2), column("v", 2)
    f = cv.Model(theta[0] * theta[1] * x, inputs=[x], parameters=theta)
    G = f.metric(cv.Measure.points([1, 2]))
    tangent = cv.equal(Matrix([f.expression.diff(x)]).jacobian(theta).dot(v), 0)
    nonzero = Ne(theta[0], 0) | Ne(theta[1], 0)
    return cv.prove(Equivalent(cv.equal(G * v, 0), tangent), given=[nonzero])


@cv.claim("The Hessian of the loss gap is the metric", source=SOURCE)
def loss_gap_hessian_is_the_metric() -> cv.Verdict:
    """For any smooth f and signed ν, half the Hessian of ∫(f(z, θ′) − f(z, θ))² dν at θ′ = θ is G.

    ν has finite support, so the Hessian may be taken under the integral.
    """
    f, z = cv.function("f"), MatrixSymbol("z", d, 1)
    theta, other = MatrixSymbol("theta", n, 1), MatrixSymbol("theta_prime", n, 1)
    G = cv.Model(f(z, theta), inputs=[z], parameters=theta).metric(cv.Measure.signed(z))
    gap = cv.integral((f(z, other) - f(z, theta)) ** 2, z)
    return cv.prove(cv.equal(cv.hessian(gap, other, at=theta) / 2, G))


if __name__ == "__main__":
    cv.main()
