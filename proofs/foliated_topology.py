"""Topology, relatedness and foliations.

Petangoda, Deisenroth and Monk, "Learning to Transfer: A Foliated Theory", Sections 2 to 4 and
Appendices A.3, B.1 and B.2. A point of a coordinate ball stands for the point of the leaf that the
chart sends to it.
"""

from typing import Any

from sympy import (
    And,
    Derivative,
    FunctionMatrix,
    Identity,
    Implies,
    KroneckerDelta,
    Lambda,
    Matrix,
    MatrixSymbol,
    Min,
    Ne,
    Or,
    Rational,
    Subs,
    ZeroMatrix,
    cos,
    pi,
    sin,
    sqrt,
    symbols,
)

import covarify as cv

PAPER = "Petangoda, Deisenroth, Monk"

m, n, N = symbols("m n N", integer=True, positive=True)
i, j = symbols("i j", integer=True)
r, epsilon = symbols("r epsilon", positive=True)


def columns(names: str, size: Any = n) -> list[Any]:
    return [MatrixSymbol(name, size, 1) for name in names]


def loss_distance(t: Any, s: Any) -> Any:
    """|L(s, 𝔏(t)) − L(t, 𝔏(t))| of (2), for any smooth loss L and learning algorithm 𝔏."""
    L, learn = cv.function("L"), cv.function("learn", m)
    return abs(L(s, learn(t)) - L(t, learn(t)))


@cv.claim("The smaller of two loss balls lies in both sets", source=f"{PAPER}, Theorem 9, B.1")
def theorem_9_intersection_step() -> cv.Verdict:
    """If two sets each hold a loss ball about t, their intersection holds the smaller ball.

    This is step 3 of B.1 for two sets, and only compares radii. It is narrower than the paper:
    tasks and models are columns, the loss and the algorithm are smooth, and each set is where a
    smooth function U is positive.
    """
    t, s = columns("ts")
    radii, sets = symbols("epsilon1 epsilon2", positive=True), map(cv.function, ("U1", "U2"))
    inside = [U(s) > 0 for U in sets]

    def holds_a_ball(member: Any, radius: Any) -> Any:
        return cv.forall(s, Implies(loss_distance(t, s) < radius, member))

    return cv.prove(
        holds_a_ball(And(*inside), Min(*radii)), given=list(map(holds_a_ball, inside, radii))
    )


@cv.claim("Loss balls need not be open", source=f"{PAPER}, Theorem 9, (2)", expect="refuted")
def loss_balls_are_open() -> cv.Verdict:
    """If loss balls were open, d(t,s) = d(s,u) = 0 would give d(t,u) = 0.

    Here d(t,s) is the difference of losses in (2). It fails for L(t,m) = 3(m − t)² + t² and the
    algorithm m = t. Theorem 9 does not say that the balls are open, and does not need it. But the
    text before it offers this topology as one in which the loss is continuous in the task, and that
    would make them open.
    """
    t, s, u = symbols("t s u", real=True)

    def L(task: Any, model: Any) -> Any:
        return 3 * (model - task) ** 2 + task**2

    def d(centre: Any, task: Any) -> Any:
        return abs(L(task, centre) - L(centre, centre))

    return cv.prove(
        cv.equal(d(t, u), 0),
        given=[cv.equal(d(t, s), 0), cv.equal(d(s, u), 0)],
        hint={t: 1, s: Rational(1, 2), u: Rational(1, 4)},
    )


@cv.claim(
    "Loss balls are open if the triangle inequality is assumed", source=f"{PAPER}, Theorem 9, (2)"
)
def triangle_inequality_opens_loss_balls() -> cv.Verdict:
    """Each s in the ε-ball about t then has a ball of positive radius ε − d(t,s) inside that one.

    This is the usual argument for a metric. The paper does not assume the inequality, and
    `loss_balls_are_open` has a loss that breaks it.
    """
    d, (t, s, u) = loss_distance, columns("tsu")
    radius = epsilon - d(t, s)
    return cv.prove(
        And(radius > 0, cv.forall(u, Implies(d(s, u) < radius, d(t, u) < epsilon))),
        given=[d(t, s) < epsilon, cv.forall(u, d(t, u) <= d(t, s) + d(s, u))],
    )


@cv.claim("The flows of the standard frame act transitively", source=f"{PAPER}, B.2, (9) to (12)")
def translations_act_transitively() -> Any:
    """The map τ of (9) is a translation. These form a group, and y − x takes x to y.

    In three steps: a constant field V flows from x to x + kV. Such moves, one after another, add
    up. For the standard frame, their sum is the column of the times. The last step takes that sum
    as τ: the kernel checks each step, and does not join them.
    """
    x, y, a, b, v = columns("xyabv")
    k, time = symbols("k", real=True), cv.function("time")
    theta, V = cv.function("theta", n), cv.function("V", n)
    start, flows = cv.equal(theta(0), x), cv.forall(k, cv.equal(cv.diff(theta(k), k), v))
    yield cv.prove(cv.equal(theta(k), x + k * v), given=[start, flows])

    each, move = (i, 0, N - 1), time(i) * V(i)
    in_turn = cv.forall(each, cv.equal(theta(i + 1), theta(i) + move))
    yield cv.prove(cv.equal(theta(N), x + cv.sum(move, each)), given=[start, in_turn])

    def tau(times: Any, point: Any) -> Any:
        frame = FunctionMatrix(n, 1, Lambda((j, k), KroneckerDelta(i, j)))
        return point + cv.sum(times[i, 0] * frame, (i, 0, n - 1))

    yield cv.prove(
        And(
            cv.equal(tau(a, x), x + a),
            cv.equal(tau(b, tau(a, x)), tau(a + b, x)),
            cv.equal(tau(-a, tau(a, x)), x),
            cv.equal(tau(y - x, x), y),
        )
    )


def printed_h(x: Any) -> Any:
    """(13)."""
    return x / (r - cv.norm(x))


def printed_h_inverse(y: Any) -> Any:
    """(14)."""
    return r * y / (1 + cv.norm(y))


def h(x: Any) -> Any:
    """A map from the ball of radius r to the whole space, in place of (13)."""
    return x / sqrt(r**2 - cv.norm(x) ** 2)


def h_inverse(y: Any) -> Any:
    return r * y / sqrt(1 + cv.norm(y) ** 2)


def in_ball(x: Any) -> Any:
    return cv.norm(x) ** 2 < r**2


def are_inverse(outward: Any, inward: Any) -> Any:
    """Each map undoes the other, and `inward` lands in the ball."""
    x, y = columns("xy")
    yield cv.prove(cv.equal(inward(outward(x)), x), given=[in_ball(x)])
    yield cv.prove(And(in_ball(inward(y)), cv.equal(outward(inward(y)), y)))


@cv.claim("The maps between a ball and the whole space", source=f"{PAPER}, B.2, (13) and (14)")
def ball_maps_are_inverse() -> Any:
    """x/(r − ‖x‖) on the ball of radius r and ry/(1 + ‖y‖) on the whole space are inverse."""
    yield from are_inverse(printed_h, printed_h_inverse)


@cv.claim(
    "Smoothness of the ball map, as printed",
    source=f"{PAPER}, B.2, (13)",
    expect="refuted",
    corrected_by="smooth_ball_map",
)
def ball_map_is_smooth_as_printed() -> cv.Verdict:
    """“The map (13) is smooth.”

    On a line, its second derivatives either side of 0 tend to ±2/r². It is a homeomorphism, and the
    proof goes through with a smooth map in its place.
    """
    x = symbols("x", real=True)
    branches = ((x / (r - abs(x))).subs(abs(x), side * x) for side in (1, -1))
    right, left = (Subs(Derivative(branch, x, 2), x, 0) for branch in branches)
    return cv.prove(cv.equal(right, left))


@cv.claim("A ball map that is twice differentiable", source=f"{PAPER}, B.2, for (13) and (14)")
def smooth_ball_map() -> Any:
    """x/√(r² − ‖x‖²) on the ball of radius r and ry/√(1 + ‖y‖²) on the whole space are inverse.

    Each is x times a scalar w, whose gradient is a constant times w³x throughout. So each has a
    Jacobian, and each component a Hessian, that is a polynomial in x and w. The same follows for
    every order by induction, which is not checked.
    """
    yield from are_inverse(h, h_inverse)
    x, v = columns("xv")
    outward = h, 1 / sqrt(r**2 - cv.norm(x) ** 2), 1, [in_ball(x)]
    inward: Any = h_inverse, r / sqrt(1 + cv.norm(x) ** 2), -1 / r**2, []
    for f, w, c, domain in (outward, inward):
        along = cv.dot(v, x)
        bend = c * w**3 * (v * x.T + x * v.T + along * Identity(n))
        yield cv.prove(
            And(
                cv.equal(cv.grad(w, x), c * w**3 * x),
                cv.equal(cv.jacobian(f(x), x), w * Identity(n) + c * w**3 * x * x.T),
                cv.equal(cv.hessian(cv.dot(v, f(x)), x), bend + 3 * c**2 * w**5 * along * x * x.T),
            ),
            given=domain,
        )


@cv.claim(
    "Equation 18, as printed",
    source=f"{PAPER}, B.2, (18)",
    expect="refuted",
    corrected_by="theorem_17_on_a_chart",
)
def equation_18_as_printed() -> cv.Verdict:
    """“The translation from y back to x, carried into the ball and applied to p, gives p.”

    It should be applied to q, as the left side of (18) says: a slip of one symbol.
    """
    p, q = columns("pq")
    x, y = printed_h(p), printed_h(q)
    return cv.prove(
        cv.equal(printed_h_inverse(printed_h(p) + (x - y)), p),
        given=[in_ball(p), in_ball(q)],
        hint={n: 1, r: 2, p: Matrix([0]), q: Matrix([1])},
    )


def carried(shift: Any, p: Any) -> Any:
    """(15): a translation carried into the ball."""
    return h_inverse(h(p) + shift)


@cv.claim("Theorem 17 on one chart", source=f"{PAPER}, B.2, (15) to (18)", uses=[smooth_ball_map])
def theorem_17_on_a_chart() -> Any:
    """Translations carried into a ball form a group that acts on it, and takes any p to any q.

    They are carried by the map of `smooth_ball_map`, in place of (13).
    """
    p, q, a, b = columns("pqab")
    yield cv.prove(
        And(
            in_ball(carried(a, p)),
            cv.equal(carried(ZeroMatrix(n, 1), p), p),
            cv.equal(carried(b, carried(a, p)), carried(a + b, p)),
        ),
        given=[in_ball(p)],
    )
    yield cv.prove(
        cv.equal(carried(h(q) - h(p), p), q),
        given=[in_ball(p), in_ball(q)],
        using=[smooth_ball_map()],
    )


@cv.claim("Theorem 17 along a chain of charts", source=f"{PAPER}, B.2, (20) and (21)")
def theorem_17_across_charts() -> cv.Verdict:
    """If chart i holds the stops p(i) and p(i + 1), the maps (17) in turn take p(0) to p(N).

    The leaf lies in ℝᵐ, and chart i is φ(i, ·), with the inverse ψ(i, ·). The ball map is that of
    `smooth_ball_map`. The way back, (21), is this statement for the reversed chain. That a
    connected leaf has such a chain, and that the maps form a pseudogroup, are not checked.
    """
    phi, psi = cv.function("phi", n), cv.function("psi", m)
    p, z = cv.function("p", m), cv.function("z", m)

    def in_chart(point: Any) -> Any:
        return And(in_ball(phi(i, point)), cv.equal(psi(i, phi(i, point)), point))

    def move(start: Any, end: Any, point: Any) -> Any:
        return psi(i, carried(h(phi(i, end)) - h(phi(i, start)), phi(i, point)))

    return cv.prove(
        cv.equal(z(N), p(N)),
        given=[
            cv.forall((i, 0, N - 1), And(in_chart(p(i)), in_chart(p(i + 1)))),
            cv.equal(z(0), p(0)),
            cv.forall((i, 0, N - 1), cv.equal(z(i + 1), move(p(i), p(i + 1), z(i)))),
        ],
        timeout=30,
    )


@cv.claim("Two foliated charts of the circles", source=f"{PAPER}, Definition 15")
def foliated_chart_transitions() -> cv.Verdict:
    """Between two charts of the circles, the leaf's label does not depend on the place along it.

    The charts are φ = (a² + b², b/a) for a > 0 and ψ = (√(a² + b²), a/b) for b > 0. They overlap
    where both coordinates (x, y) of φ are positive.
    """
    a, b = symbols("a b", real=True)
    x, y = symbols("x y", positive=True)
    phi, psi = Matrix([a**2 + b**2, b / a]), Matrix([sqrt(a**2 + b**2), a / b])
    phi_inverse = {a: sqrt(x / (1 + y**2)), b: y * sqrt(x / (1 + y**2))}
    label = psi.subs(phi_inverse)[0]
    return cv.prove(
        And(cv.equal(phi.subs(phi_inverse), Matrix([x, y])), cv.equal(Derivative(label, y), 0))
    )


@cv.claim("The circles are singular at 0", source=f"{PAPER}, Definition 16", expect="refuted")
def rotation_orbits_are_regular() -> cv.Verdict:
    """“The generator of rotations is never zero.”

    It is at the origin, whose orbit is a point. So the circles foliate the whole plane in the
    singular sense, which the paper allows for.
    """
    a, b, w = symbols("a b w", real=True)
    rotation = cv.Action(
        {a: a * cos(w) - b * sin(w), b: a * sin(w) + b * cos(w)}, group=[w], identity=[0]
    )
    (generator,) = rotation.generators
    return cv.prove(Or(*(Ne(entry, 0) for entry in generator)))


@cv.claim("Phases a turn apart are one model", source=f"{PAPER}, Definition 3")
def sine_phases_are_one_model() -> cv.Verdict:
    """The parameters θ and θ + 2π give the same sin(x + θ) at every x.

    The paper says so for any whole number of turns. One turn is checked.
    """
    x, first, second = symbols("x theta1 theta2", real=True)
    return cv.prove(
        cv.equal(sin(x + first), sin(x + second)), given=[cv.equal(second, first + 2 * pi)]
    )


@cv.claim(
    "A model space may cross itself", source=f"{PAPER}, Definition 3, footnote 1", expect="refuted"
)
def equal_models_have_parallel_tangents() -> cv.Verdict:
    """“Two parameters of one model give parallel tangents, as on a smooth curve of functions.”

    (θ² − 1)x + (θ³ − θ)x² is one model at θ = ±1, where the curve crosses itself. Its values at x =
    1 and 2 determine it. The paper only assumes a manifold, and this shows why it has to.
    """
    x, theta, first, second = symbols("x theta theta1 theta2", real=True)
    f = (theta**2 - 1) * x + (theta**3 - theta) * x**2
    values = cv.Model(Matrix([f.subs(x, 1), f.subs(x, 2)]), inputs=[], parameters=[theta])
    tangents = Matrix.hstack(*(values.jacobian.subs(theta, at) for at in (first, second)))
    return cv.prove(
        cv.equal(tangents.det(), 0),
        given=[cv.equal(*(values.expression.subs(theta, at) for at in (first, second)))],
        hint={first: 1, second: -1},
    )


@cv.claim("The order of composition, as printed", source=f"{PAPER}, A.3", expect="refuted")
def composition_order_as_printed() -> cv.Verdict:
    """“If g_xy takes x to y and g_yz takes y to z, then g_xy•g_yz takes x to z.”

    For a left action (Definition 30) the order is g_yz•g_xy. The two agree in a commutative group,
    but not for invertible 2×2 matrices.
    """
    g_xy, g_yz = (MatrixSymbol(name, 2, 2) for name in ("g_xy", "g_yz"))
    x, y, z = (MatrixSymbol(name, 2, 1) for name in "xyz")
    return cv.prove(
        cv.equal(g_xy * g_yz * x, z),
        given=[
            cv.invertible(g_xy),
            cv.invertible(g_yz),
            cv.equal(y, g_xy * x),
            cv.equal(z, g_yz * y),
        ],
    )


if __name__ == "__main__":
    cv.main()
