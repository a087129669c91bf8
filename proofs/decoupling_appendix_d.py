"""Theorem 3: only the trivial rule is second-order covariant.

Thomas, Dann and Brunskill, "Decoupling Gradient-Like Learning Rules from Representations",
Appendix D. There is one parameter and a scalar input. A rule moves the parameter by a for f, by b
for g and by c for h, where g and h are congruent to f under ψ = exp θ and φ = exp 2θ.
"""

from typing import Any

from sympy import And, Derivative, Function, Matrix, MatrixSymbol, Ne, exp, log, symbols

import covarify as cv
from covarify.proofs import decoupling_appendix_b as B

APPENDIX_D = "Thomas, Dann, Brunskill 2018, Appendix D"

a, b, c, beta, x, x1, x2 = symbols("a b c beta x x1 x2", real=True)
u = symbols("u", real=True)  # The parameter of g or h.
psi, phi = exp(beta), exp(2 * beta)
trivial_update = And(cv.equal(a, 0), cv.equal(b, 0), cv.equal(c, 0))
any_f = cv.Model(Function("f")(x, beta), inputs=[x], parameters=[beta])
parabola = cv.Model(u * x + u**2, inputs=[x], parameters=[u])  # ∇g and ∇²g are not collinear.


def any_model(name: str) -> cv.Model:
    return cv.Model(Function(name)(x, u), inputs=[x], parameters=[u])


def pulled_back(g: cv.Model, chart: Any) -> tuple[cv.Model, Any, Any]:
    """The model f = g∘ψ, then ∇g and ∇²g at ψ(β)."""
    f = g.reparameterize(cv.Reparameterization({u: chart}, parameters=[beta], target=[u]))
    return f, g.gradient[0].subs(u, chart), g.hessian[0].subs(u, chart)


def pushed_forward(f: cv.Model) -> list[tuple[cv.Model, Any, Any]]:
    """The paper's g = f(·, ln u) and h = f(·, (ln u)/2), each with its map and its step."""
    g, h = (
        f.reparameterize(cv.Reparameterization({beta: inverse}, parameters=[u], target=[beta]))
        for inverse in (log(u), log(u) / 2)
    )
    return [(g, psi, b), (h, phi, c)]


def equation_14(f: cv.Model, g: cv.Model, chart: Any, step: Any) -> Any:
    """τ₂ for f after the step a equals τ₂ for g after its own step, at the input x."""
    return cv.equal(f.taylor(2, [a]), g.taylor(2, [step]).subs(u, chart))


def covariant_and_not_collinear(
    f: cv.Model, g: cv.Model, chart: Any, step: Any, inputs: Any = (x1, x2)
) -> list[Any]:
    """(14) holds at two inputs, where the determinant of ∇g and ∇²g is not zero."""
    covariant = equation_14(f, g, chart, step)
    slopes = Matrix([[g.gradient[0], g.hessian[0]]]).subs(u, chart)
    determinant = Matrix([slopes.subs(x, at) for at in inputs]).det()
    return [
        *(cv.equal(*(side.subs(x, at) for side in covariant.args)) for at in inputs),
        Ne(determinant, 0),
    ]


def covariant_under(chart: Any, g: cv.Model, step: Any, inputs: Any = (x1, x2)) -> list[Any]:
    """The hypotheses of Theorem 3 for one map, with f = g∘ψ."""
    f, _, _ = pulled_back(g, chart)
    return covariant_and_not_collinear(f, g, chart, step, inputs)


def d(expression: Any, order: int = 1) -> Any:
    """A derivative in β, left for the prover to take."""
    return Derivative(expression, (beta, order))


@cv.claim("Second-order expansions", source=f"{APPENDIX_D}, (14) and (15)")
def second_order_expansions() -> Any:
    """The table of derivatives, and τ₂ for f as in (14) and (15), under ψ and then under φ.

    The input is a scalar.
    """
    f, dg, ddg = pulled_back(any_model("g"), psi)
    change = f.taylor(2, [a]) - f.expression
    yield cv.prove(
        And(
            cv.equal(d(psi), exp(beta)),
            cv.equal(d(psi, 2), exp(beta)),
            cv.equal(d(f.expression), exp(beta) * dg),
            cv.equal(d(f.expression, 2), exp(2 * beta) * ddg + exp(beta) * dg),
            cv.equal(change, a * d(f.expression) + a**2 / 2 * d(f.expression, 2)),  # (14)
            cv.equal(change, (a + a**2 / 2) * exp(beta) * dg + a**2 / 2 * exp(2 * beta) * ddg),
        )
    )

    f, dh, ddh = pulled_back(any_model("h"), phi)
    change = f.taylor(2, [a]) - f.expression
    yield cv.prove(
        And(
            cv.equal(d(phi), 2 * exp(2 * beta)),
            cv.equal(d(phi, 2), 4 * exp(2 * beta)),
            cv.equal(d(f.expression), 2 * exp(2 * beta) * dh),
            cv.equal(d(f.expression, 2), 4 * exp(4 * beta) * ddh + 4 * exp(2 * beta) * dh),
            cv.equal(change, a * d(f.expression) + a**2 / 2 * d(f.expression, 2)),  # (14)
            cv.equal(change, 2 * (a + a**2) * exp(2 * beta) * dh + 2 * a**2 * exp(4 * beta) * ddh),
        )
    )


@cv.claim(
    "Equation (16), as printed",
    source=f"{APPENDIX_D}, (16)",
    expect="refuted",
    corrected_by="second_order_conditions",
)
def equation_16_as_printed() -> cv.Verdict:
    """(16) has exp 2β where (15) gives exp β, so it does not follow from (14) for g = ux + u².

    It is a slip of one symbol, and Theorem 3 holds once it is corrected.
    """
    return cv.prove(
        cv.equal(b, a * exp(beta) + a**2 / 2 * exp(2 * beta)),
        given=covariant_under(psi, parabola, b, inputs=(0, 1)),
        hint={beta: log(2), a: -4, b: 8},
    )


@cv.claim("The conditions for second-order covariance", source=f"{APPENDIX_D}, (16) to (19)")
def second_order_conditions() -> Any:
    """If ∇g and ∇²g are not collinear, (14) gives (16), with exp β in both terms, and (17).

    Likewise for h, it gives (18) and (19). This is for any smooth f with a scalar input. Two
    functions are not collinear when their determinant at some two inputs is not zero.
    """
    for_g, for_h = pushed_forward(any_f)
    yield cv.prove(
        And(
            cv.equal(b, a * exp(beta) + a**2 / 2 * exp(beta)),  # (16), corrected
            cv.equal(b**2 / 2, a**2 / 2 * exp(2 * beta)),  # (17)
        ),
        given=covariant_and_not_collinear(any_f, *for_g),
    )
    yield cv.prove(
        And(
            cv.equal(c, 2 * a * exp(2 * beta) + a**2 / 2 * 4 * exp(2 * beta)),  # (18)
            cv.equal(c**2 / 2, a**2 * 2 * exp(4 * beta)),  # (19)
        ),
        given=covariant_and_not_collinear(any_f, *for_h),
    )


@cv.claim(
    "The slip in (16), carried into the system of Theorem 3",
    source=f"{APPENDIX_D}, (16) to (19)",
    expect="refuted",
    corrected_by="second_order_conditions",
)
def theorem_3_system_as_printed() -> cv.Verdict:
    """With (16) as printed, (16) to (19) do not force a = b = c = 0.

    This is a consequence of the slip in (16), and no second erratum. With that one symbol
    corrected they do force it, so the theorem stands.
    """
    return cv.prove(
        trivial_update,
        given=[
            cv.equal(b, a * exp(beta) + a**2 / 2 * exp(2 * beta)),  # (16)
            cv.equal(b**2 / 2, a**2 / 2 * exp(2 * beta)),  # (17)
            cv.equal(c, 2 * a * exp(2 * beta) + a**2 / 2 * 4 * exp(2 * beta)),  # (18)
            cv.equal(c**2 / 2, a**2 * 2 * exp(4 * beta)),  # (19)
        ],
        hint={beta: log(2), a: -2, b: 4, c: 16},
    )


@cv.claim("Theorem 3", source=APPENDIX_D, uses=[second_order_conditions])
def theorem_3() -> cv.Verdict:
    """Unless ∇g and ∇²g, or ∇h and ∇²h, are collinear, (14) forces a = b = c = 0.

    This is for any smooth f of one parameter and a scalar input, under both maps. Non-collinearity
    is the hypothesis that both determinants are not zero at some two inputs, and covariance is
    assumed only at those two. The determinants are taken at ψ(β) and φ(β), as in the paper's proof,
    although its condition 3 writes β.
    """
    under_psi, under_phi = (covariant_and_not_collinear(any_f, *g) for g in pushed_forward(any_f))
    return cv.prove(trivial_update, given=under_psi + under_phi, using=[second_order_conditions()])


@cv.claim("Theorem 3 needs two maps", source=APPENDIX_D, expect="refuted")
def theorem_3_with_one_map() -> cv.Verdict:
    """Second-order covariance under ψ alone admits the step a = −4. The paper uses both maps.

    The model g = ux + u² is affine in x, so the inputs 0 and 1 stand for all.
    """
    return cv.prove(
        cv.equal(a, 0),
        given=covariant_under(psi, parabola, b, inputs=(0, 1)),
        hint={beta: 0, a: -4, b: 4},
    )


@cv.claim("Theorem 3 needs non-collinearity", source=APPENDIX_D, expect="refuted")
def theorem_3_without_non_collinearity() -> cv.Verdict:
    """For f = θx at β = 0, (a, b, c) = (−12, 6, 8) is second-order covariant under both maps.

    Both sides of (14) are multiples of x, so x = 1 stands for every input. Here ∇g and ∇²g are
    collinear, which the paper excludes, so this is no erratum.
    """
    f = cv.Model(beta * x, inputs=[x], parameters=[beta])
    return cv.prove(
        trivial_update,
        given=[cv.equal(x, 1), *(equation_14(f, *chart) for chart in pushed_forward(f))],
        hint={x: 1, beta: 0, a: -12, b: 6, c: 8},
    )


@cv.claim("Theorem 3 for any two maps", source=f"{APPENDIX_D}, extended")
def theorem_3_for_any_two_maps() -> cv.Verdict:
    """With non-collinearity, any two maps force the trivial update if they bend differently.

    That is, ψ″/ψ′ and φ″/φ′ are not zero and differ. This goes beyond the paper.
    """
    first, second = Function("psi")(beta), Function("phi")(beta)
    bend_first, bend_second = (d(chart, 2) / d(chart) for chart in (first, second))
    return cv.prove(
        trivial_update,
        given=[
            *covariant_under(first, any_model("g"), b),
            *covariant_under(second, any_model("h"), c),
            *(Ne(each, 0) for each in (d(first), d(second), bend_first, bend_second)),
            Ne(bend_first, bend_second),
        ],
    )


@cv.claim("The drift of one step", source=f"{APPENDIX_D}, extended")
def one_step_drift() -> cv.Verdict:
    """ψ(θ + αV) − (ψ(θ) + α∇ψV) = (α²/2) ψ″[V, V], to second order in α.

    This is how far apart two charts end after the steps αV and α∇ψV. It is stated for any one
    component of ψ, with any number of parameters, and goes beyond the paper.
    """
    alpha, component = symbols("alpha", real=True), cv.function("psi")
    theta, V = MatrixSymbol("theta", B.n, 1), MatrixSymbol("V", B.n, 1)
    chart = cv.Model(component(theta), inputs=[], parameters=theta)
    drift = component(theta + alpha * V) - chart.taylor(1, alpha * V)
    return cv.agree(drift, alpha**2 / 2 * cv.dot(V, chart.hessian * V), in_=alpha, order=2)


@cv.claim(
    "Affine maps do not drift",
    source=f"{APPENDIX_D}, extended",
    uses=[B.pseudoinverse_of_pulled_back_metric],
)
def affine_maps_do_not_drift() -> cv.Verdict:
    """For an affine submersion ψ and each Gᶻ(g) of full rank, l̃ is exactly covariant if l′ is.

    That is, ψ(l′(f)) = l′(g) gives ψ(l̃(f)) = l̃(g). This goes beyond the paper.
    """

    def affine(theta: Any) -> Any:
        return B.P * theta + MatrixSymbol("q", B.m, 1)

    at_psi = {B.u: affine(B.beta)}
    f = B.g.reparameterize(cv.Reparameterization(at_psi, parameters=B.beta, target=B.u))
    G = B.g.metric(B.p).subs(at_psi)
    property_2 = cv.prove(cv.equal(f.metric(B.p), B.P.T * G * B.P))
    return cv.prove(
        cv.equal(affine(B.naturalised_rule(f, B.l_f)), B.naturalised_rule(B.g, B.l_g).subs(at_psi)),
        given=[
            cv.equal(affine(B.l_f), B.l_g),
            cv.full_row_rank(B.P),
            cv.forall(B.z, cv.invertible(G)),
        ],
        using=[property_2, B.pseudoinverse_of_pulled_back_metric()],
    )


if __name__ == "__main__":
    cv.main()
