"""MAML with other losses: ellipsoids, finite steps, and Propositions 19 and 22.

Petangoda, Deisenroth and Monk, "Learning to Transfer: A Foliated Theory", Section 6.3. The paper
proposes these extensions and leaves their proofs open. The loss is L = (m − t)ᵀA(m − t) for any
positive definite A of any size, unless a claim says otherwise. The start is m₀, and k is time.
`flow` and `gap` are closed forms, and the first claim in each kind of time derives the flow.
"""

from typing import Any

from sympy import (
    And,
    Derivative,
    Equivalent,
    Identity,
    Matrix,
    MatrixSymbol,
    Ne,
    Not,
    Rational,
    diag,
    exp,
    eye,
    log,
    sqrt,
    symbols,
)

import covarify as cv
from covarify.proofs.foliated_maml import PAPER, gradient

n = symbols("n", integer=True, positive=True)
k, epsilon = symbols("k epsilon", real=True)
alpha = symbols("alpha", positive=True)
m, t, m0 = (MatrixSymbol(name, n, 1) for name in ("m", "t", "m0"))
A = MatrixSymbol("A", n, n)
DEFINITE = cv.positive_definite(A)
MAML = cv.Adaptation(cv.dot(m - t, A * (m - t)), task=t, model=m, start=m0)
path = cv.function("path", n)


def form(A: Any, v: Any) -> Any:
    """vᵀAv."""
    return (v.T * A * v)[0]


def pair(name: str) -> Any:
    return Matrix(symbols(f"{name}1:3", real=True))


def quadratic_maml(A: Any, t: Any, **options: Any) -> cv.Adaptation:
    """For a matrix A and a task t that are written out."""
    m = Matrix(symbols(f"m1:{A.rows + 1}", real=True))
    return cv.Adaptation(form(A, m - t), task=t, model=m, **options)


def model_leaf() -> tuple[Any, Any]:
    """S = A(exp(2Ak) − I)⁻², and Q = (m − m₀)ᵀS(m − m₀)."""
    S = A * cv.inv(cv.expm(2 * k * A) - Identity(n)) ** 2
    return S, cv.dot(m - m0, S * (m - m0))


@cv.claim("The task leaves of a quadratic loss", source=f"{PAPER}, 6.3, after Corollary 21")
def quadratic_leaves_are_ellipsoids() -> Any:
    """As the paper expects, the leaves are ellipsoids: (t − m₀)ᵀA exp(−4Ak) (t − m₀) = ε.

    Any smooth path that follows the field from m₀ is `flow`. The matrix is definite, so this is an
    ellipsoid for ε > 0.
    """
    yield cv.prove(cv.equal(path(k), MAML.flow(k)), given=MAML.equations(path(k), k))
    S = A * cv.expm(-4 * k * A)
    on_the_ellipsoid = cv.equal(cv.dot(t - m0, S * (t - m0)), epsilon)
    yield cv.prove(
        And(Equivalent(cv.equal(MAML.gap(k), epsilon), on_the_ellipsoid), cv.positive_definite(S)),
        given=[DEFINITE],
    )


@cv.claim(
    "A leaf need not have the shape of the level sets",
    source=f"{PAPER}, 6.3, after Corollary 21",
    expect="refuted",
)
def leaves_are_shaped_like_level_sets() -> cv.Verdict:
    """“Two tasks with the same loss at the start stay on one leaf.”

    The paper does not say so. For A = diag(1, 2) the level sets are ellipses, yet at k = (ln 2)/4
    the leaves are circles.
    """
    t, s = pair("t"), pair("s")
    first, second = quadratic_maml(diag(1, 2), t), quadratic_maml(diag(1, 2), s)
    return cv.prove(
        cv.equal(first.gap(log(2) / 4), second.gap(log(2) / 4)),
        given=[cv.equal(first.gap(0), second.gap(0))],
        hint={t[0]: 3, t[1]: 0, s[0]: 1, s[1]: 2},
    )


@cv.claim("The model leaves of a quadratic loss", source=f"{PAPER}, 6.3, Proposition 19")
def quadratic_model_leaves() -> cv.Verdict:
    """The models reached with accuracy ε > 0 at a time k > 0 are those on an ellipsoid Q = ε.

    Here Q = (m − m₀)ᵀA(exp(2Ak) − I)⁻²(m − m₀). At each task's model, Q is that task's gap, and
    each model is reached from some task.
    """
    S, Q = model_leaf()
    task = m + cv.inv(cv.expm(2 * k * A) - Identity(n)) * (m - m0)
    is_the_gap = cv.equal(Q.subs(m, MAML.flow(k)), MAML.gap(k))
    is_reached = cv.equal(MAML.flow(k).subs(t, task), m)
    return cv.prove(And(is_the_gap, is_reached, cv.positive_definite(S)), given=[DEFINITE, k > 0])


@cv.claim("With small steps, the leaves nest", source=f"{PAPER}, 6.3, in discrete time")
def discrete_leaves_nest() -> Any:
    """For 0 < α < 1/λmax, each step lowers the gap, until the model is the task.

    So for ε > 0, the task leaf of j steps lies inside that of j + 1, for every j. By induction,
    any sequence that takes the steps from m₀ is `flow`. The bound on α is that I − αA is definite.
    """
    j = symbols("j", integer=True, nonnegative=True)
    maml = cv.Adaptation(MAML.loss, task=t, model=m, start=m0, step_size=alpha)
    yield cv.prove(cv.equal(path(j), maml.flow(j)), given=maml.equations(path(j), j))
    small = cv.positive_definite(Identity(n) - alpha * A)
    unfinished = Not(cv.equal(maml.flow(j), t))
    yield cv.prove(maml.gap(j + 1) < maml.gap(j), given=[DEFINITE, small, unfinished])


@cv.claim(
    "With large steps, the leaves can meet",
    source=f"{PAPER}, 6.3, in discrete time",
    expect="refuted",
)
def discrete_leaves_nest_for_any_step_size() -> cv.Verdict:
    """“No task t ≠ m₀ has the same loss after 1 step and after 2, here for A = diag(1, 6), α = ¼.”

    So the bound on α is needed. The paper works in continuous time, and does not claim this.
    """
    t = pair("t")
    maml = quadratic_maml(diag(1, 6), t, step_size=Rational(1, 4))
    return cv.prove(
        Ne(maml.gap(1), maml.gap(2)), given=[Not(cv.equal(t, 0))], hint={t[0]: sqrt(384), t[1]: 1}
    )


@cv.claim("Proposition 19, for quadratic losses", source=f"{PAPER}, 6.3, Proposition 19")
def proposition_19_for_quadratics() -> cv.Verdict:
    """At each model m ≠ m₀, Q has a gradient in m that is not zero, and falls strictly with k > 0.

    The model leaves are the sets Q = ε of `quadratic_model_leaves`. So for a fixed ε > 0, each has
    codimension 1, by the regular value theorem, which is cited, and leaves of different times do
    not meet. The start is any m₀: that MAML finds one for given tasks is not claimed.
    """
    _, Q = model_leaf()
    return cv.prove(
        And(Not(cv.equal(cv.grad(Q, m), 0)), cv.diff(Q, k) < 0),
        given=[DEFINITE, k > 0, Not(cv.equal(m, m0))],
    )


@cv.claim(
    "Proposition 19 needs its conditions", source=f"{PAPER}, 6.3, Proposition 19", expect="refuted"
)
def proposition_19_without_conditions() -> cv.Verdict:
    """“Where the tasks are a chart for the models that they reach, the gap has no saddle.”

    For L = t₁‖m − t‖² in the plane, t ↦ flow(k) has an invertible Jacobian at t = (3/(4k), 0), and
    the gap has a saddle there. So a leaf of models crosses itself, by Morse's lemma, which is
    cited. The paper rightly asks for conditions on the loss.
    """
    t1, t2 = t = Matrix([symbols("t1", positive=True), symbols("t2", real=True)])
    maml = quadratic_maml(t1 * eye(2), t)
    gap, jacobian = maml.gap(k), Matrix([gradient(entry, t).T for entry in maml.flow(k)])
    determinant = Derivative(gap, t1, t1) * Derivative(gap, t2, t2) - Derivative(gap, t1, t2) ** 2
    saddle = And(cv.equal(gradient(gap, t), 0), determinant < 0)
    return cv.prove(
        Not(saddle), given=[k > 0, cv.invertible(jacobian)], hint={t1: 1, t2: 0, k: Rational(3, 4)}
    )


@cv.claim(
    "The best start need not put the tasks on one leaf",
    source=f"{PAPER}, 6.3, a reading of Proposition 19",
    expect="refuted",
)
def maml_optimum_puts_tasks_on_one_leaf() -> cv.Verdict:
    """“At the start with the least total loss, all tasks have one loss.”

    With A = I and the tasks (1, 0), (0, 1) and (−1, 0), the total is convex in the start, and least
    at (0, ⅓). The tasks lie on one circle, but its centre is (0, 0). Proposition 19 does propose
    that MAML finds a start with one loss for all related tasks. It leaves its conditions and MAML's
    outer objective open, so this is not counted as an erratum.
    """
    t, m0 = pair("t"), pair("m0_")
    gap = quadratic_maml(eye(2), t, start=m0).gap(k)
    east, north, west = (gap.subs({t[0]: a, t[1]: b}) for a, b in [(1, 0), (0, 1), (-1, 0)])
    return cv.prove(
        And(cv.equal(east, north), cv.equal(north, west)),
        given=[k > 0, cv.equal(gradient(east + north + west, m0), 0)],
        hint={m0[0]: 0, m0[1]: Rational(1, 3), k: 1},
    )


def aimed_at(target: Any, centre: Any, theta: Any) -> list[Any]:
    """θ descends L = ‖m − c‖² from m₀, where the centre c is m₀ + (target − m₀)/(1 − exp(−2k))."""
    tau = symbols("tau", nonnegative=True)
    maml = cv.Adaptation(cv.norm(m - centre) ** 2, task=centre, model=m, start=m0)
    placed = cv.equal(centre, m0 + (target - m0) / (1 - exp(-2 * k)))
    return [placed, *maml.equations(theta(tau), tau)]


@cv.claim("A loss for Proposition 22", source=f"{PAPER}, 6.3, Proposition 22")
def proposition_22_construction() -> cv.Verdict:
    """For any target model mₜ and finite time k > 0, there is a loss whose flow reaches mₜ at k.

    It is L = ‖m − c‖², with c = m₀ + (mₜ − m₀)/(1 − exp(−2k)). So mₜ may be any function F(t) of
    the task. Models are columns of any size, where the paper has an open set of a manifold.
    """
    m_t, c = MatrixSymbol("m_t", n, 1), MatrixSymbol("c", n, 1)
    return cv.prove(cv.equal(path(k), m_t), given=[k > 0, *aimed_at(m_t, c, path)])


@cv.claim("Proposition 22, in its equivariant form", source=f"{PAPER}, 6.3, after Proposition 22")
def proposition_22_equivariance() -> cv.Verdict:
    """If the targets of tasks s and t have mₛ = π(mₜ), then their flows have θₛ(k) = π(θₜ(k)).

    The losses are those of `proposition_22_construction`. They see a task only through its target,
    so the paper's s = π_T(t) is not needed. π is any smooth map of the columns.
    """
    m_s, m_t, c_s, c_t = (MatrixSymbol(name, n, 1) for name in ("m_s", "m_t", "c_s", "c_t"))
    pi, theta_s, theta_t = (cv.function(name, n) for name in ("pi_M", "theta_s", "theta_t"))
    flows = [*aimed_at(m_s, c_s, theta_s), *aimed_at(m_t, c_t, theta_t)]
    return cv.prove(
        cv.equal(theta_s(k), pi(theta_t(k))), given=[k > 0, cv.equal(m_s, pi(m_t)), *flows]
    )


if __name__ == "__main__":
    cv.main()
