"""Theorem 2: the naturalised step is a least-squares fit.

Thomas, Dann and Brunskill, "Decoupling Gradient-Like Learning Rules from Representations",
Appendix C. The definitions are reconstructed from the way the appendix uses them: w* is a critical
point of ∫(1 − wᵀ∇f)² dμ. A model has scalar values, and μ is any signed measure of finite support.
"""

from typing import Any

from sympy import Derivative, Equivalent, MatrixSymbol, Ne, Rational, symbols

import covarify as cv

APPENDIX_C = "Thomas, Dann, Brunskill 2018, Appendix C"

d, n, N = symbols("d n N", integer=True, positive=True)
c = symbols("c", real=True)
x = MatrixSymbol("x", d, 1)
beta, base, w = (MatrixSymbol(name, n, 1) for name in ("beta", "l'", "w"))
f = cv.Model(cv.function("f")(x, beta), inputs=[x], parameters=beta)


def is_critical(scale: Any = 1) -> Any:
    """That w is a critical point of ∫(1 − wᵀ∇f)² dμ, where μ is `scale` times the measure of x."""
    return cv.equal(cv.grad(cv.integral(scale * (1 - cv.dot(w, f.gradient)) ** 2, x), w), 0)


def pooled_metric(scale: Any = 1) -> Any:
    """G = ∫∇f∇fᵀ dμ."""
    return f.metric(cv.Measure.signed(x, weight=scale))


def naturalised(G: Any, scale: Any = 1) -> Any:
    """l̃ = l′ + ∫(Gˣ)⁺∇f dμ."""
    return base + cv.integral(scale * cv.pinv(G) * f.gradient, x)


@cv.claim("The normal equations", source=f"{APPENDIX_C}, (11) and (12)")
def normal_equations() -> cv.Verdict:
    """A critical point w* of ∫(1 − wᵀ∇f)² dμ has ∫∇f dμ = (∫∇f∇fᵀ dμ) w*."""
    return cv.prove(
        cv.equal(cv.integral(f.gradient, x), pooled_metric() * w), given=[is_critical()]
    )


@cv.claim("Theorem 2", source=APPENDIX_C, uses=[normal_equations])
def theorem_2_pooled_metric() -> cv.Verdict:
    """If G = ∫∇f∇fᵀ dμ has full rank and w* is a critical point, then l̃ = l′ + w*."""
    G = pooled_metric()
    return cv.prove(
        cv.equal(naturalised(G), base + w),
        given=[is_critical(), cv.invertible(G)],
        using=[normal_equations()],
    )


@cv.claim(
    "Theorem 2 for the pointwise metric, as printed",
    source=f"{APPENDIX_C}, (13)",
    expect="refuted",
    corrected_by="theorem_2_pointwise_metric",
)
def theorem_2_pointwise_metric_as_printed() -> cv.Verdict:
    """“With Gˣ = ∇f(x)∇f(x)ᵀ, l̃ = l′ + w*.”

    For f = θx and μ uniform on {1, 2}, it is not. Each Gˣ has full rank, yet the step is 3/4 and w*
    = 3/5. (13) uses (12) under the integral, which needs a metric that does not depend on x. The
    theorem holds for its other metric, ∫∇f∇fᵀ dμ.
    """
    theta, w, x = symbols("theta w x", real=True)
    f = cv.Model(theta * x, inputs=[x], parameters=[theta])
    step = error = 0
    for at, mass in {1: Rational(1, 2), 2: Rational(1, 2)}.items():
        G, slope = f.metric(cv.Measure.points([at])), f.gradient.subs(x, at)
        step += mass * cv.scalar(cv.pinv(G) * slope)
        error += mass * (1 - w * slope[0]) ** 2
    return cv.prove(cv.equal(step, w), given=[cv.equal(Derivative(error, w), 0)])


@cv.claim("The step for the pointwise metric", source=f"{APPENDIX_C}, (13)")
def theorem_2_pointwise_metric() -> cv.Verdict:
    """With Gˣ = ∇f(x)∇f(x)ᵀ, and ∇f ≠ 0 at every input, l̃ = l′ + ∫∇f/‖∇f‖² dμ."""
    G, squared_norm = f.metric(cv.Measure.points([x])), cv.dot(f.gradient, f.gradient)
    return cv.prove(
        cv.equal(naturalised(G), base + cv.integral(f.gradient / squared_norm, x)),
        given=[cv.forall(x, squared_norm > 0)],
    )


@cv.claim("Theorem 2 and the step size", source=f"{APPENDIX_C}, extended")
def theorem_2_ignores_the_step_size() -> Any:
    """For c ≠ 0, the measures μ and cμ have the same critical points w*.

    The rule for cμ, with its metric from cμ too, is the rule for μ, at any rank of G. So a step
    size that is part of μ has no effect.
    """
    yield cv.prove(Equivalent(is_critical(c), is_critical()), given=[Ne(c, 0)])
    yield cv.prove(
        cv.equal(naturalised(pooled_metric(c), c), naturalised(pooled_metric())), given=[Ne(c, 0)]
    )


@cv.claim("The natural step is a least-squares fit", source=f"{APPENDIX_C}, extended")
def natural_step_is_least_squares() -> Any:
    """For μ = δ·ν and an invertible G from a distribution ν, the step minimises 𝔼(wᵀ∇f − δ)².

    For any matrix J, such as one with a row ∇f(xᵢ)ᵀ for each input, and at any rank, the step
    s = (JᵀJ)⁺Jᵀδ is J⁺δ, and ‖Jw − δ‖² = ‖Js − δ‖² + ‖J(w − s)‖². So s fits best, and so does any w
    with Jw = Js. Among those, s has the least norm.
    """
    delta, G = cv.function("delta")(x), pooled_metric()
    step = naturalised(G, delta) - base
    least, other = (cv.mean((cv.dot(each, f.gradient) - delta) ** 2, x) for each in (step, w))
    yield cv.prove(least <= other, given=[cv.invertible(G)])

    J, delta = MatrixSymbol("J", N, n), MatrixSymbol("delta", N, 1)
    step = cv.pinv(J.T * J) * J.T * delta
    least, other = (cv.norm(J * each - delta) ** 2 for each in (step, w))
    yield cv.prove(cv.equal(step, cv.pinv(J) * delta))
    yield cv.prove(cv.equal(other, least + cv.norm(J * (w - step)) ** 2))
    yield cv.prove(cv.norm(step) ** 2 <= cv.norm(w) ** 2, given=[cv.equal(J * w, J * step)])


if __name__ == "__main__":
    cv.main()
