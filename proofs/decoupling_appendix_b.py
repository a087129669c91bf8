"""Theorem 1: the naturalised rule is first-order covariant.

Thomas, Dann and Brunskill, "Decoupling Gradient-Like Learning Rules from Representations",
Appendix B. The definitions are reconstructed from the way the appendix uses them: f and g are
congruent when f(x, θ) = g(x, ψ(θ)) for a submersion ψ from ℝⁿ to ℝᵐ. An input is a point of ℝᵈ,
f and g have scalar values, and a signed measure is any one of finite support.
"""

from typing import Any

from sympy import Matrix, MatrixSymbol, symbols

import covarify as cv

APPENDIX_B = "Thomas, Dann, Brunskill 2018, Appendix B"

m, n, d, N = symbols("m n d N", integer=True, positive=True)
P, G = MatrixSymbol("P", m, n), MatrixSymbol("G", m, m)
x, y, z = (MatrixSymbol(name, d, 1) for name in "xyz")
# For f and then for g: the parameters, and what a rule makes of them.
beta, l_f = MatrixSymbol("beta", n, 1), MatrixSymbol("l_f", n, 1)
u, l_g = MatrixSymbol("u", m, 1), MatrixSymbol("l_g", m, 1)

psi = cv.Reparameterization({u: cv.function("psi", m)(beta)}, parameters=beta, target=u)
g = cv.Model(cv.function("g")(x, u), inputs=[x], parameters=u)
f = g.reparameterize(psi)
at_psi = dict(psi.mapping)
# The measure on pairs of inputs. It depends on z through a smooth density.
p = cv.Measure.signed(x, joint={x: y}, weight=cv.function("p")(z, x, y))
grad_g, G_g = g.gradient.subs(at_psi), g.metric(p).subs(at_psi)


def naturalised_rule(model: cv.Model, base: Any) -> Any:
    """l̃ = l′ + ∫ (Gᶻ)⁺ ∇f(z) dμ(z), for any signed measure μ."""
    return base + cv.integral(cv.pinv(model.metric(p)) * model.gradient.subs(x, z), z)


def covariant(for_f: Any, for_g: Any) -> Any:
    """(7): at the input x, τ₁ for f about β equals τ₁ for g about ψ(β)."""
    return cv.equal(f.taylor(1, for_f - beta), g.taylor(1, for_g - u).subs(at_psi))


@cv.claim("Property 1", source=APPENDIX_B)
def jacobian_property() -> cv.Verdict:
    """∇f = ∇ψᵀ∇g, for any smooth g and ψ."""
    return cv.prove(cv.equal(f.gradient, psi.jacobian.T * grad_g))


@cv.claim("The chain rule for Hessians", source=f"{APPENDIX_B}, extended")
def hessian_chain_rule() -> cv.Verdict:
    """∇²f = ∇ψᵀ ∇²g ∇ψ + Σₖ (∇g)ₖ ∇²ψₖ, for any smooth g and ψ."""
    k = symbols("k", integer=True)
    bend = cv.sum(grad_g[k, 0] * cv.hessian(at_psi[u][k, 0], beta), (k, 0, m - 1))
    return cv.prove(
        cv.equal(f.hessian, psi.jacobian.T * g.hessian.subs(at_psi) * psi.jacobian + bend)
    )


@cv.claim("Property 2", source=APPENDIX_B, uses=[jacobian_property])
def metric_pulls_back() -> cv.Verdict:
    """Gᶻ(f) = ∇ψᵀ Gᶻ(g) ∇ψ, where Gᶻ(f) = ∫ ∇f(x) ∇f(y)ᵀ dp for a signed measure p on pairs."""
    return cv.prove(
        cv.equal(f.metric(p), psi.jacobian.T * G_g * psi.jacobian), using=[jacobian_property()]
    )


@cv.claim("Property 3", source=f"{APPENDIX_B}, (7) and (8)")
def covariance_is_linear_in_the_step() -> Any:
    """A rule l is first-order covariant at x exactly when ∇gᵀ∇ψ(l(f) − β) = ∇gᵀ(l(g) − ψ(β)).

    For l′ this is Property 3, and for l̃ it says that (7) and (8) are equivalent.
    """
    equation_8 = cv.equal(grad_g.T * psi.jacobian * (l_f - beta), grad_g.T * (l_g - at_psi[u]))
    yield cv.prove(equation_8, given=[covariant(l_f, l_g)])
    yield cv.prove(covariant(l_f, l_g), given=[equation_8])


@cv.claim("The step by Sylvester's inequality", source=APPENDIX_B)
def metric_times_jacobian_has_full_row_rank() -> cv.Verdict:
    """An invertible metric times a submersion's Jacobian has full row rank."""
    return cv.prove(cv.full_row_rank(G * P), given=[cv.invertible(G), cv.full_row_rank(P)])


@cv.claim("The reverse order law", source=APPENDIX_B)
def reverse_order_law() -> cv.Verdict:
    """(AB)⁺ = B⁺A⁺, for A of full column rank and B of full row rank."""
    A, B = MatrixSymbol("A", N, m), MatrixSymbol("B", m, n)
    return cv.prove(
        cv.equal(cv.pinv(A * B), cv.pinv(B) * cv.pinv(A)),
        given=[cv.full_column_rank(A), cv.full_row_rank(B)],
    )


@cv.claim("The reverse order law needs its ranks", source=APPENDIX_B, expect="refuted")
def reverse_order_law_without_ranks() -> cv.Verdict:
    """(AB)⁺ = B⁺A⁺ fails for general matrices. The paper checks both ranks before it uses it."""
    A, B = MatrixSymbol("A", N, m), MatrixSymbol("B", m, n)
    return cv.prove(cv.equal(cv.pinv(A * B), cv.pinv(B) * cv.pinv(A)))


@cv.claim(
    "Pseudo-inverse of the pulled-back metric",
    source=APPENDIX_B,
    uses=[metric_times_jacobian_has_full_row_rank, reverse_order_law],
)
def pseudoinverse_of_pulled_back_metric() -> cv.Verdict:
    """A submersion's Jacobian moves outside the pseudo-inverse of an invertible metric."""
    return cv.prove(
        cv.equal(cv.pinv(P.T * G * P), cv.pinv(P) * cv.inv(G) * cv.pinv(P.T)),
        given=[cv.full_row_rank(P), cv.invertible(G)],
        using=[metric_times_jacobian_has_full_row_rank(), reverse_order_law()],
    )


@cv.claim(
    "Equation (10), as printed",
    source=f"{APPENDIX_B}, (10)",
    expect="refuted",
    corrected_by="theorem_1",
)
def equation_10_as_printed() -> cv.Verdict:
    """The left side of (10) subtracts ψ(β) where β is meant, as g = ux with ψ = 2θ shows.

    It is a slip of one symbol: (8) and (9) have β, and the argument is not affected.
    """
    x, theta, u, mu = symbols("x theta u mu", real=True)
    g = cv.Model(u * x, inputs=[x], parameters=[u])
    psi = cv.Reparameterization({u: 2 * theta}, parameters=[theta], target=[u])
    image, z = Matrix([psi.mapping[u]]), 1

    def rule(model: cv.Model, start: Any) -> Any:
        metric = model.metric(cv.Measure.points([z]))
        return start + mu * cv.pinv(metric) * model.gradient.subs(x, z)

    for_f, for_g = rule(g.reparameterize(psi), Matrix([theta])), rule(g, image)
    return cv.prove(
        cv.equal(g.gradient.T * psi.jacobian * (for_f - image), g.gradient.T * (for_g - image))
    )


@cv.claim(
    "Theorem 1",
    source=f"{APPENDIX_B}, (7) to (10)",
    uses=[
        jacobian_property,
        metric_pulls_back,
        covariance_is_linear_in_the_step,
        pseudoinverse_of_pulled_back_metric,
    ],
)
def theorem_1() -> cv.Verdict:
    """l̃ is first-order covariant if l′ is, ψ is a submersion at β, and each Gᶻ(g) has full rank.

    This is (7) at any input x, for any smooth g and ψ, and signed measures p and μ of finite
    support. It is narrower than the paper in z: p depends on z through a smooth density, and the
    rank is full at every z in ℝᵈ, so det Gᶻ(g) has one sign.
    """
    return cv.prove(
        covariant(naturalised_rule(f, l_f), naturalised_rule(g, l_g)),
        given=[
            covariant(l_f, l_g),
            cv.full_row_rank(psi.jacobian),
            cv.forall(z, cv.invertible(G_g)),
        ],
        using=[
            jacobian_property(),
            metric_pulls_back(),
            covariance_is_linear_in_the_step(),
            pseudoinverse_of_pulled_back_metric(),
        ],
    )


@cv.claim("Theorem 1 needs a metric of full rank", source=APPENDIX_B, expect="refuted")
def theorem_1_without_full_rank() -> cv.Verdict:
    """With G of rank one from the input z = 1, two charts of a line change differently.

    The step changes g = θ₁ + θ₂x by (1 + x)/2, and f = θ₁ + 2θ₂x by (1 + 4x)/5. The paper assumes
    full rank, so this is no erratum.
    """
    x, theta, z = symbols("x", real=True), symbols("theta1:3", real=True), 1
    g = cv.Model(theta[0] + theta[1] * x, inputs=[x], parameters=theta)
    psi = cv.Reparameterization({theta[1]: 2 * theta[1]}, parameters=theta, target=theta)

    def change(model: cv.Model) -> Any:
        metric = model.metric(cv.Measure.points([z]))
        step = cv.pinv(metric) * model.gradient.subs(x, z)
        return model.taylor(1, step) - model.expression

    return cv.prove(cv.equal(change(g.reparameterize(psi)), change(g)))


@cv.claim("The integrand of Theorem 1, for a singular metric", source=f"{APPENDIX_B}, extended")
def theorem_1_under_range_conditions() -> cv.Verdict:
    """∇f(x)ᵀ(∇ψᵀG∇ψ)⁺∇f(z) = ∇g(x)ᵀG⁺∇g(z), if ∇g(z) ∈ range G and ∇g(x) ∈ range Gᵀ.

    This is the step of (10) that needs the full rank of G = Gᶻ(g), for one input z and any matrix
    G. GG⁺ and G⁺G are the projections on those ranges. It goes beyond the paper.
    """
    pulled_back, at_z = psi.jacobian.T * G * psi.jacobian, grad_g.subs(x, z)
    return cv.prove(
        cv.equal(
            f.gradient.T * cv.pinv(pulled_back) * f.gradient.subs(x, z),
            grad_g.T * cv.pinv(G) * at_z,
        ),
        given=[
            cv.full_row_rank(psi.jacobian),
            cv.equal(G * cv.pinv(G) * at_z, at_z),
            cv.equal(cv.pinv(G) * G * grad_g, grad_g),
        ],
    )


if __name__ == "__main__":
    cv.main()


# Users' copies of the first release's scripts import this.
def naturalised(base: Any, metric: Any, gradient: Any, mass: Any) -> Any:
    """l̃ for a μ with all its mass at one input."""
    return base + mass * cv.pinv(metric) * gradient
