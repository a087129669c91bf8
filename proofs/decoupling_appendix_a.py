"""The metric and the direction.

Thomas, Dann and Brunskill, "Decoupling Gradient-Like Learning Rules from Representations",
Appendix A. The definitions are reconstructed from the way the appendix uses them. A model has
scalar values, and a measure is any fixed one of finite support.
"""

from typing import Any

from sympy import And, Equivalent, Identity, Matrix, MatrixSymbol, Ne, Or, diag, log, pi, symbols

import covarify as cv

APPENDIX_A = "Thomas, Dann, Brunskill 2018, Appendix A"

alpha, c, k, mu, r, multiplier = symbols("alpha c k mu r lambda", real=True)
sigma, s = symbols("sigma s", positive=True)
d, m, n = symbols("d m n", integer=True, positive=True)
x, y, z = (MatrixSymbol(name, d, 1) for name in "xyz")
theta, gamma, Delta, v = (MatrixSymbol(name, n, 1) for name in ("theta", "gamma", "Delta", "v"))
u = MatrixSymbol("u", m, 1)

f = cv.Model(cv.function("f")(x, theta), inputs=[x], parameters=theta)
g = cv.Model(cv.function("g")(x, u), inputs=[x], parameters=u)
p = cv.Measure.signed(x, joint={x: y})
q = cv.function("q")(x, theta)
log_q = cv.Model(log(q), inputs=[x], parameters=theta)
nonzero, unit = cv.dot(v, v) > 0, cv.equal(cv.dot(Delta, Delta), 1)


def plain_step(h: cv.Model) -> Any:
    """∫∇h dμ, for any signed μ."""
    return cv.integral(h.gradient.subs(x, z), z)


def defect(psi: cv.Reparameterization) -> Any:
    """After a plain step of each model, τ₁ for g∘ψ minus τ₁ for g."""
    for_f, for_g = (h.taylor(1, plain_step(h)) for h in (g.reparameterize(psi), g))
    return for_f - for_g.subs(psi.mapping)


def squared_distance() -> cv.Model:
    """dist(θ, γ)² = ½∬δ(x)δ(y) p(dx, dy) as a function of γ, where δ = f(·, θ) − f(·, γ)."""
    delta = f.expression - f.expression.subs(theta, gamma)
    return cv.Model(cv.integral(delta * delta.subs(x, y), (x, y)) / 2, inputs=[], parameters=gamma)


def distance_for_a_unit_mass(h: cv.Model, first: int, second: int, step: Any) -> cv.Model:
    """dist(θ, θ + step)² as a function of the step, where p is a unit mass at one pair."""
    moved = {old: old + new for old, new in zip(h.parameters, step, strict=True)}
    delta, (at,) = h.expression - h.expression.xreplace(moved), h.inputs
    return cv.Model(delta.subs(at, first) * delta.subs(at, second) / 2, [], parameters=step)


@cv.claim("Stochastic gradient descent is gradient-like", source=f"{APPENDIX_A}, (3)")
def sgd_is_gradient_like() -> Any:
    """The step (3) is −α times the gradient of half the squared error δ² at one input.

    With the error taken over any measure ν, the step has the form of Assumption 1, l′ + ∫∇f dμ,
    with l′ = θ and μ = αδ·ν. So μ depends on f only through its values.
    """
    delta = cv.function("target")(x) - f.expression
    descent = theta - alpha * cv.grad(delta**2 / 2, theta)
    yield cv.prove(cv.equal(descent, theta + alpha * delta * f.gradient))
    descent = theta - alpha * cv.grad(cv.integral(delta**2 / 2, x), theta)
    yield cv.prove(cv.equal(descent, theta + cv.integral(alpha * delta * f.gradient, x)))


@cv.claim("The gradient is the steepest ascent", source=f"{APPENDIX_A}, (4) to (6)")
def gradient_is_steepest_ascent() -> Any:
    """The slope of f along Δ is vᵀΔ, where v = ∇f.

    For v ≠ 0, a unit vector Δ has vᵀΔ ≤ ‖v‖, and the unit vector v/‖v‖ attains it. That the limit
    in (4) may be taken inside the arg max is not stated.
    """
    along = f.expression.subs(theta, theta + alpha * Delta)
    yield cv.prove(cv.equal(cv.diff(along, alpha, at=0), cv.dot(f.gradient, Delta)))
    norm, slope = cv.norm(v), cv.dot(v, Delta)
    yield cv.prove(slope <= norm, given=[nonzero, unit])
    yield cv.prove(And(unit, cv.equal(slope, norm)), given=[nonzero, cv.equal(Delta, v / norm)])


@cv.claim("The steepest ascent is unique", source=f"{APPENDIX_A}, (5)")
def steepest_ascent_is_unique() -> Any:
    """For v ≠ 0, the only unit vector with vᵀΔ ≥ ‖v‖ is v/‖v‖.

    A unit vector that is a critical point of the Lagrangian vᵀΔ − λ(ΔᵀΔ − 1) is v/(2λ), and that
    is v/‖v‖ or its opposite.
    """
    norm, slope = cv.norm(v), cv.dot(v, Delta)
    yield cv.prove(cv.equal(Delta, v / norm), given=[nonzero, unit, slope >= norm])
    lagrangian = slope - multiplier * (cv.dot(Delta, Delta) - 1)
    up_or_down = Or(cv.equal(Delta, v / norm), cv.equal(Delta, -v / norm))
    yield cv.prove(
        And(cv.equal(Delta, v / (2 * multiplier)), up_or_down),
        given=[nonzero, unit, cv.equal(cv.grad(lagrangian, Delta), 0)],
    )


@cv.claim("Distance in the parameters depends on the chart", source=APPENDIX_A, expect="refuted")
def parameter_distance_is_chart_free() -> cv.Verdict:
    """ΔᵀΔ = ‖ψ(θ + Δ) − ψ(θ)‖² fails for ψ = 2θ. The paper itself says that the two may differ."""
    theta, Delta = symbols("theta Delta", real=True)
    psi = 2 * theta
    return cv.prove(cv.equal(Delta**2, (psi.subs(theta, theta + Delta) - psi) ** 2))


@cv.claim("How far gradient descent is from covariance", source=f"{APPENDIX_A}, extended")
def sgd_covariance_defect() -> Any:
    """After the plain step θ + ∫∇f dμ, τ₁ for f = g∘ψ minus τ₁ for g is ∇gᵀ(PPᵀ − I)∫∇g dμ.

    Here g and ψ are any smooth functions, and P is the Jacobian of ψ. For the step with αμ, the
    exact values of f and g part at that same rate at α = 0.
    """
    psi = cv.Reparameterization({u: cv.function("psi", m)(theta)}, parameters=theta, target=u)
    P, gradient, step = psi.jacobian, g.gradient.subs(psi.mapping), plain_step(g).subs(psi.mapping)
    excess = cv.dot(gradient, (P * P.T - Identity(m)) * step)
    yield cv.prove(cv.equal(defect(psi), excess))
    new_f, new_g = (
        h.expression.subs(h.parameters, h.parameters + alpha * plain_step(h))
        for h in (g.reparameterize(psi), g)
    )
    yield cv.prove(cv.equal(cv.diff(new_f - new_g.subs(psi.mapping), alpha, at=0), excess))


@cv.claim("A plain step is not covariant under a scaling", source=APPENDIX_A)
def plain_step_is_not_covariant() -> cv.Verdict:
    """Under ψ = cθ with c ≠ 0, a plain step is first-order covariant only in degenerate cases.

    For any smooth g and any signed μ, the two τ₁ agree at x exactly when c² = 1, or the step
    ∫∇g dμ does not change g(x) to first order. Here l′ = θ. The paper also denies covariance of
    the higher orders, which is not stated here.
    """
    theta = MatrixSymbol("theta", m, 1)
    psi = cv.Reparameterization({u: c * theta}, parameters=theta, target=u)
    change = cv.dot(g.gradient, plain_step(g)).subs(psi.mapping)
    degenerate = Or(cv.equal(c**2, 1), cv.equal(change, 0))
    return cv.prove(Equivalent(cv.equal(defect(psi), 0), degenerate), given=[Ne(c, 0)])


@cv.claim("Gradient descent is not covariant", source=APPENDIX_A, expect="refuted")
def sgd_is_first_order_covariant() -> cv.Verdict:
    """A plain step changes f = 2θx four times as much as g = θx. The paper says it can differ."""
    theta, x = symbols("theta x", real=True)
    g = cv.Model(theta * x, inputs=[x], parameters=[theta])
    f = g.reparameterize(cv.Reparameterization({theta: 2 * theta}, [theta], [theta]))
    change_f, change_g = (h.taylor(1, mu * h.gradient.subs(x, 1)) - h.expression for h in (f, g))
    return cv.prove(cv.equal(change_f, change_g))


@cv.claim("The distance is flat to first order", source=APPENDIX_A)
def distance_is_flat_to_first_order() -> cv.Verdict:
    """dist(θ, γ)² and its gradient in γ vanish at γ = θ: the paper's terms (a) and (b)."""
    distance = squared_distance()
    value, slope = (each.subs(gamma, theta) for each in (distance.expression, distance.gradient))
    return cv.prove(And(cv.equal(value, 0), cv.equal(slope, 0)))


@cv.claim(
    "The Hessian of the distance need not be G",
    source=APPENDIX_A,
    expect="refuted",
    corrected_by="distance_hessian",
)
def distance_hessian_without_symmetry() -> cv.Verdict:
    """The Hessian of dist² is not G for f = θ₁ + θ₂x and a unit mass at (x, y) = (0, 1).

    The paper prints this identity, and its appendix does not ask that p is symmetric. It holds if
    G is symmetric. Only ΔᵀGΔ is taken from it, which depends on the symmetric part of G alone, so
    it is not counted as an erratum.
    """
    x, y, theta1, theta2, *Delta = symbols("x y theta1:3 Delta1:3", real=True)
    f = cv.Model(theta1 + theta2 * x, inputs=[x], parameters=[theta1, theta2])
    G = f.metric(cv.Measure((1 - x) * y, over={x: [0, 1]}, joint={x: y}))
    hessian = distance_for_a_unit_mass(f, 0, 1, Delta).hessian
    return cv.prove(cv.equal(hessian.subs(dict.fromkeys(Delta, 0)), G))


@cv.claim("Hessian of the distance", source=APPENDIX_A)
def distance_hessian() -> cv.Verdict:
    """The Hessian of dist(θ, γ)² at γ = θ is (G + Gᵀ)/2, for any signed p, symmetric or not."""
    G = f.metric(p)
    return cv.prove(cv.equal(squared_distance().hessian.subs(gamma, theta), (G + G.T) / 2))


@cv.claim(
    "Taylor expansion of the distance, as printed",
    source=APPENDIX_A,
    expect="refuted",
    corrected_by="distance_taylor",
)
def distance_taylor_as_printed() -> cv.Verdict:
    """“τ₂(dist²) = ΔᵀGΔ.”

    A factor ½ is missing, as f = θx with a unit mass at x = y = 1 shows. A constant factor does not
    change the direction of steepest ascent.
    """
    x, y, theta, Delta, step = symbols("x y theta Delta h", real=True)
    f = cv.Model(theta * x, inputs=[x], parameters=[theta])
    G = f.metric(cv.Measure(1, over={x: [1]}, joint={x: y}))
    tau_2 = distance_for_a_unit_mass(f, 1, 1, [step]).taylor(2, [Delta]).subs(step, 0)
    return cv.prove(cv.equal(tau_2, Delta * G[0] * Delta))


@cv.claim("Taylor expansion of the distance", source=APPENDIX_A)
def distance_taylor() -> cv.Verdict:
    """τ₂(dist²) = ½ΔᵀGΔ, for any smooth f and any signed p, symmetric or not."""
    tau_2 = squared_distance().taylor(2, Delta).subs(gamma, theta)
    return cv.prove(cv.equal(tau_2, cv.dot(Delta, f.metric(p) * Delta) / 2))


@cv.claim(
    "The natural direction needs a range condition",
    source=APPENDIX_A,
    expect="refuted",
    corrected_by="natural_direction",
)
def natural_direction_without_range_condition() -> cv.Verdict:
    """For G = diag(1, 0) and v = (1, 1), a Δ of the same length as G⁺v can ascend faster.

    A move in the kernel of G has no length, so there is no steepest direction unless the gradient
    v is in the range of G. The appendix takes G⁺v with no such condition, but Theorem 1 assumes
    full rank, so it is not counted as an erratum.
    """
    G, v, Delta = diag(1, 0), Matrix([1, 1]), Matrix(symbols("Delta1:3", real=True))
    best = cv.scalar(v.T * cv.pinv(G) * v)
    return cv.prove(v.dot(Delta) <= best, given=[cv.equal(cv.scalar(Delta.T * G * Delta), best)])


@cv.claim("The natural direction", source=APPENDIX_A)
def natural_direction() -> Any:
    """For G positive semidefinite and v in its range, G⁺v is a steepest direction.

    That is, (vᵀΔ)² ≤ (vᵀG⁺v)(ΔᵀGΔ) for every Δ, with equality at Δ = G⁺v. For any symmetric G and
    v ≠ 0, a critical point of the Lagrangian vᵀΔ − ½λ(ΔᵀGΔ − 1) has G⁺GΔ = G⁺v/λ. So it is the
    paper's G⁺v/λ up to a move in the kernel of G.
    """
    G, w = MatrixSymbol("G", n, n), MatrixSymbol("w", n, 1)
    natural, slope, length = cv.pinv(G) * v, cv.dot(v, Delta), cv.dot(Delta, G * Delta)
    given = [cv.positive_semidefinite(G), cv.equal(v, G * w)]
    bound = cv.dot(v, natural) * length
    yield cv.prove(slope**2 <= bound, given=given)
    yield cv.prove(cv.equal(slope**2, bound), given=[*given, cv.equal(Delta, natural)])
    lagrangian = slope - multiplier * (length - 1) / 2
    given = [cv.symmetric(G), nonzero, cv.equal(cv.grad(lagrangian, Delta), 0)]
    yield cv.prove(cv.equal(cv.pinv(G) * G * Delta, natural / multiplier), given=given)


@cv.claim("The Hessian of the KL divergence is the Fisher metric", source=APPENDIX_A)
def kl_hessian_is_fisher() -> cv.Verdict:
    """The Hessian of KL(q(θ) ‖ q(γ)) at γ = θ is G, with f = ln q and p = q on the diagonal.

    Here q is any smooth positive density with total mass 1 at every θ, on any finite number of
    outcomes.
    """
    kl = cv.integral(q * (log(q) - log(q.subs(theta, gamma))), x)
    return cv.prove(
        cv.equal(cv.hessian(kl, gamma, at=theta), log_q.metric(cv.Measure.signed(x, weight=q))),
        given=[cv.forall([x, theta], q > 0), cv.forall(theta, cv.equal(cv.integral(q, x), 1))],
    )


@cv.claim("The metric of the energy distance", source=f"{APPENDIX_A}, extended")
def energy_distance_metric() -> cv.Verdict:
    """τ₂ of the squared energy distance is ΔᵀGΔ, with f = ln q and p = −ρ(x, y) q(x) q(y).

    For X, Y from q(θ) and X′, Y′ from q(γ), that distance is the mean of ρ(X, Y′) + ρ(X′, Y) −
    ρ(X, Y) − ρ(X′, Y′). With both cross terms written out, ρ need not be symmetric, and the
    densities may be taken against any measure on pairs of outcomes.
    """
    rho, other = cv.function("rho")(x, y), q.subs(theta, gamma)

    def mean(first: Any, second: Any) -> Any:
        return cv.integral(rho * first * second.subs(x, y), (x, y))

    energy = mean(q, other) + mean(other, q) - mean(q, q) - mean(other, other)
    tau_2 = cv.Model(energy, inputs=[], parameters=gamma).taylor(2, Delta).subs(gamma, theta)
    G = log_q.metric(cv.Measure.signed(x, joint={x: y}, weight=-rho * q * q.subs(x, y)))
    return cv.prove(cv.equal(tau_2, cv.dot(Delta, G * Delta)), given=[cv.forall(x, q > 0)])


@cv.claim("The Fisher metric of a Gaussian, from its moments", source=f"{APPENDIX_A}, extended")
def gaussian_fisher_metric() -> Any:
    """In the chart (μ, s) with s = σᵏ and k ≠ 0, Gaussian moments give G = diag(1/σ², 2/(ks)²).

    The kernel takes the score from the log density. G is the mean of score·scoreᵀ at x = μ + σz,
    for any z of finite support with the first four moments of a standard Gaussian: 0, 1, 0 and 3.
    That z stands in for the Gaussian, since the kernel does not integrate the density.
    """
    (z, a), b = symbols("z a", real=True), symbols("b", positive=True)
    sigma = s ** (1 / k)

    def log_density(mean: Any, deviation: Any) -> Any:
        x = mu + sigma * z
        return -((x - mean) ** 2) / (2 * deviation**2) - log(deviation) - log(2 * pi) / 2

    in_mu = cv.diff(log_density(a, sigma), a, at=mu)
    in_s = cv.diff(log_density(mu, b ** (1 / k)), b, at=s)
    moments = [cv.equal(cv.mean(z**j, z), value) for j, value in enumerate((0, 1, 0, 3), 1)]
    diagonal = Matrix([cv.mean(in_mu**2, z), cv.mean(in_s**2, z)])
    odd, even = [Ne(k, 0), *moments[::2]], [Ne(k, 0), *moments[1::2]]
    yield cv.prove(cv.equal(diagonal, Matrix([1 / sigma**2, 2 / (k * s) ** 2])), given=even)
    yield cv.prove(cv.equal(cv.mean(in_mu * in_s, z), 0), given=odd)


@cv.claim("A step in s = σᵏ depends on k at second order", source=f"{APPENDIX_A}, extended")
def gaussian_step_depends_on_chart() -> cv.Verdict:
    """A step in s = σᵏ that gives σ′/σ = 1 + αr to first order adds (1 − k)α²r²/2 at second order.

    So steps that agree to first order, as Theorem 1 promises, still differ from chart to chart.
    The step is given, not derived from a metric, and σ may be any positive parameter.
    """
    chart = cv.Reparameterization({s: sigma**k}, parameters=[sigma], target=[s])
    stepped = chart.mapping[s] + chart.jacobian[0] * alpha * r * sigma
    expansion = 1 + alpha * r + (1 - k) * alpha**2 * r**2 / 2
    return cv.agree(stepped ** (1 / k) / sigma, expansion, in_=alpha, order=2, given=[Ne(k, 0)])


if __name__ == "__main__":
    cv.main()
