"""Transfer, invariance and similarity.

Petangoda, Deisenroth and Monk, "Learning to Transfer: A Foliated Theory", Definition 18,
Sections 6.1, 6.2, 7 and 8.2, and the pendulums of Figure 1.
"""

from typing import Any

from sympy import (
    And,
    Derivative,
    Function,
    Identity,
    Matrix,
    MatrixSymbol,
    Rational,
    cos,
    exp,
    sin,
    sqrt,
    symbols,
)

import covarify as cv

PAPER = "Petangoda, Deisenroth, Monk"

m, n, N = symbols("m n N", integer=True, positive=True)
i, j = symbols("i j", integer=True)
k = symbols("k", nonnegative=True)
a, b, w = symbols("a b w", real=True)


def reals(name: str, size: int) -> Any:
    return symbols(f"{name}1:{size + 1}", real=True)


def squared_distance(x: Any, y: Any) -> Any:
    return cv.norm(x - y) ** 2


@cv.claim("MAML is equivariant under rotations", source=f"{PAPER}, Definition 18")
def maml_is_rotation_equivariant() -> cv.Verdict:
    """For L = ‖m − t‖², an orthogonal map about m₀ commutes with the flow and keeps the loss.

    θ is the gradient flow from m₀ for a task, and φ is that for the turned task. This is our
    example of Definition 18: the paper does not state it.
    """
    m0, t, model = (MatrixSymbol(name, n, 1) for name in ("m0", "t", "m"))
    Q, theta, phi = MatrixSymbol("Q", n, n), cv.function("theta", n)(k), cv.function("phi", n)(k)

    def learns(path: Any, task: Any) -> Any:
        maml = cv.Adaptation(squared_distance(model, task), task=t, model=model, start=m0)
        return maml.equations(path, k)

    def turn(point: Any) -> Any:
        return m0 + Q * (point - m0)

    return cv.prove(
        And(
            cv.equal(phi, turn(theta)),
            cv.equal(squared_distance(phi, turn(t)), squared_distance(theta, t)),
        ),
        given=[cv.orthogonal(Q), *learns(theta, t), *learns(phi, turn(t))],
    )


@cv.claim("Keeping leaves is not equivariance", source=f"{PAPER}, 4.4", expect="refuted")
def leaf_preserving_is_equivariant() -> cv.Verdict:
    """“A map that keeps each leaf is equivariant.”

    The paper does not assert this. Whatever the action on the outputs, equivariance under
    horizontal shifts g needs F(p) = F(q) to give F(p + g) = F(q + g). F(a,b) = (a², b) keeps each
    horizontal line, yet fails that.
    """
    p, q, g = Matrix(reals("p", 2)), Matrix(reals("q", 2)), Matrix([w, 0])

    def F(point: Any) -> Any:
        return Matrix([point[0] ** 2, point[1]])

    return cv.prove(
        cv.equal(F(p + g), F(q + g)),
        given=[cv.equal(F(p), F(q))],
        hint={p[0]: 1, p[1]: 0, q[0]: -1, q[1]: 0, w: 1},
    )


@cv.claim("Fine-tuning by the projected gradient stays on a leaf", source=f"{PAPER}, 6.1")
def fine_tuning_is_foliated() -> Any:
    """Along the projected gradient flow the fixed coordinates stay, and the loss never rises.

    The fixed coordinates are any smooth function of the parameters, with the Jacobian C, and the
    gradient is projected on the kernel of C. If they are some of the parameters, that is gradient
    flow in the others. The paper names no rule for retraining: this one is ours.
    """
    L, fixed, theta = cv.function("L"), cv.function("fixed", m), cv.function("theta", n)
    C = fixed.jacobian(theta(k))
    field = -(Identity(n) - cv.pinv(C) * C) * L.grad(theta(k))
    tuning = [cv.forall(k, cv.equal(cv.diff(theta(k), k), field))]
    yield cv.prove(cv.equal(fixed(theta(k)), fixed(theta(0))), given=tuning)
    yield cv.prove(cv.diff(L(theta(k)), k) <= 0, given=tuning)


@cv.claim("Prototypical networks give probabilities", source=f"{PAPER}, 6.2, (4)")
def prototype_probabilities() -> cv.Verdict:
    """For any number of classes, at any distances ρ from the query, (4) is positive with sum 1."""
    rho = cv.function("rho")
    p = exp(-rho(j)) / cv.sum(exp(-rho(i)), (i, 1, N))
    return cv.prove(And(cv.forall((j, 1, N), p > 0), cv.equal(cv.sum(p, (j, 1, N)), 1)))


@cv.claim("The prototype is the nearest point to its class", source=f"{PAPER}, 6.2, (3)")
def prototype_minimises_squared_distance() -> cv.Verdict:
    """The mean of any number of embedded points minimises the sum of squared distances to them.

    We read the summand f(x)(xᵢ) of (3), which has a stray argument, as f(xᵢ), and write it f(i).
    The paper only defines the prototype, and does not state this property.
    """
    c, z, f = MatrixSymbol("c", n, 1), MatrixSymbol("z", n, 1), cv.function("f", n)
    at_mean, elsewhere = (cv.sum(squared_distance(f(i), at), (i, 1, N)) for at in (c, z))
    return cv.prove(at_mean <= elsewhere, given=[cv.equal(c, cv.sum(f(i), (i, 1, N)) / N)])


@cv.claim("Lines and circles of related tasks", source=f"{PAPER}, 7.1")
def lines_and_circles_are_orbits() -> Any:
    """Shifting a and rotating (a,b) are group actions, with the invariants b and a² + b².

    That an orbit fills its whole line or circle is not stated.
    """
    shift = cv.Action({a: a + w}, group=[w], identity=[0])
    yield shift.is_action()
    yield cv.conserved(b, [*shift.generators[0], 0], [a, b])
    rotation = cv.Action(
        {a: a * cos(w) - b * sin(w), b: a * sin(w) + b * cos(w)}, group=[w], identity=[0]
    )
    yield rotation.is_action()
    yield cv.invariant(a**2 + b**2, rotation)


@cv.claim("Rigid motions keep a triangle's area", source=f"{PAPER}, 7.2, Definition 23")
def rigid_motions_keep_area() -> Any:
    """A plane triangle keeps its area under a rotation and a translation, reflected first or not.

    The paper says so of any closed curve in the plane, which is not checked.
    """
    triangle = [Matrix(reals(name, 2)) for name in "pqr"]
    rotation, shift = Matrix([[cos(w), -sin(w)], [sin(w), cos(w)]]), Matrix([a, b])

    def area(p: Any, q: Any, r: Any) -> Any:
        (x1, y1), (x2, y2) = q - p, r - p
        return abs(x1 * y2 - x2 * y1) / 2

    for mirror in (Matrix.eye(2), Matrix.diag(1, -1)):
        moved = [rotation * mirror * vertex + shift for vertex in triangle]
        yield cv.prove(cv.equal(area(*moved), area(*triangle)))


@cv.claim("Similarity is not transitive", source=f"{PAPER}, 7.3, Definition 24", expect="refuted")
def similarity_is_transitive() -> cv.Verdict:
    """“Two tasks within ε of a third are within ε of each other.”

    The paper says they need not be.
    """
    t1, t2, t3 = reals("t", 3)
    epsilon = symbols("epsilon", positive=True)
    return cv.prove(abs(t1 - t3) < epsilon, given=[abs(t1 - t2) < epsilon, abs(t2 - t3) < epsilon])


@cv.claim("A change of bases", source=f"{PAPER}, 8.2")
def base_change_commutes() -> cv.Verdict:
    """When the bases change by B_X and B_Y, the matrix F of a linear map becomes B_Y F B_X⁻¹."""
    F, B_X, B_Y = MatrixSymbol("F", m, n), MatrixSymbol("B_X", n, n), MatrixSymbol("B_Y", m, m)
    x, x_bar = MatrixSymbol("x", n, 1), MatrixSymbol("xbar", n, 1)
    y, y_bar = MatrixSymbol("y", m, 1), MatrixSymbol("ybar", m, 1)
    return cv.prove(
        cv.equal(y_bar, B_Y * F * cv.inv(B_X) * x_bar),
        given=[
            cv.invertible(B_X),
            cv.equal(y, F * x),
            cv.equal(x_bar, B_X * x),
            cv.equal(y_bar, B_Y * y),
        ],
    )


@cv.claim("Rounding errors add", source=f"{PAPER}, 8.2")
def rounding_errors_add() -> cv.Verdict:
    """If N prices are each rounded by at most ½, their sum is out by at most N/2."""
    price, rounded, each = cv.function("price")(i), cv.function("rounded")(i), (i, 1, N)
    return cv.prove(
        abs(cv.sum(rounded, each) - cv.sum(price, each)) <= N / 2,
        given=[cv.forall(each, abs(rounded - price) <= Rational(1, 2))],
    )


@cv.claim("Policies transfer between pendulums", source=f"{PAPER}, Figure 1")
def pendulum_policies_transfer() -> cv.Verdict:
    """A policy π₁ for mass m and length l gives one for μm and νl: π₂(q,ω) = μν·π₁(q, √ν ω).

    If q(t) is a motion of the first pendulum, such as a swing-up, then q(t/√ν) is one of the
    second, whose torque stays within μν times the first limit. The paper expects such a relation
    and gives no formula. The pendulum is ml²q″ = torque − mgl sin q, with no friction.
    """
    m, length, g, mu, nu, limit = symbols("m l g mu nu u_max", positive=True)
    t = symbols("t", real=True)
    q, pi_1 = Function("q"), Function("pi1")

    def pi_2(angle: Any, speed: Any) -> Any:
        return mu * nu * pi_1(angle, sqrt(nu) * speed)

    def swings(angle: Any, policy: Any, mass: Any, rod: Any, most: Any) -> Any:
        torque = policy(angle, Derivative(angle, t))
        gravity = mass * g * rod * sin(angle)
        newton = cv.equal(mass * rod**2 * Derivative(angle, t, 2), torque - gravity)
        return And(newton, abs(torque) <= most)

    return cv.prove(
        swings(q(t / sqrt(nu)), pi_2, mu * m, nu * length, mu * nu * limit),
        given=[swings(q(t), pi_1, m, length, limit).subs(t, t / sqrt(nu))],
    )


if __name__ == "__main__":
    cv.main()
