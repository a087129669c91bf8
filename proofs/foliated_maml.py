"""MAML: the tasks that it solves equally well lie on circles.

Petangoda, Deisenroth and Monk, "Learning to Transfer: A Foliated Theory", Section 6.3 and
Appendix B.3. The loss is L = ‖m − t‖², the start is m₀ = 0, and k ≥ 0 is time. The paper works
in the plane, and what is proved here holds in all dimensions.
"""

from typing import Any

from sympy import (
    And,
    Derivative,
    Equivalent,
    Matrix,
    MatrixSymbol,
    Ne,
    Or,
    ZeroMatrix,
    exp,
    log,
    sqrt,
    symbols,
)

import covarify as cv

PAPER = "Petangoda, Deisenroth, Monk"

n = symbols("n", integer=True, positive=True)
k, epsilon = symbols("k", nonnegative=True), symbols("epsilon", real=True)
t, m = MatrixSymbol("t", n, 1), MatrixSymbol("m", n, 1)
origin = ZeroMatrix(n, 1)
path = cv.function("theta", n)  # Unknown: the model at each time.


def column(name: str, size: int) -> Any:
    return Matrix(symbols(f"{name}1:{size + 1}", real=True))


def gradient(value: Any, point: Any) -> Any:
    return Matrix([Derivative(value, entry) for entry in point])


def loss(task: Any, model: Any) -> Any:
    return cv.norm(model - task) ** 2


def maml() -> cv.Adaptation:
    return cv.Adaptation(loss(t, m), task=t, model=m, start=origin)


def maml_in_the_plane() -> cv.Adaptation:
    task, model = column("t", 2), column("m", 2)
    return cv.Adaptation((model - task).dot(model - task), task=task, model=model, start=[0, 0])


def gradient_flow() -> list[Any]:
    """The path starts at m₀, and its velocity is minus the gradient of the loss."""
    return maml().equations(path(k), k)


def solution() -> Any:
    return (1 - exp(-2 * k)) * t


@cv.claim(
    "The MAML vector field, as printed",
    source=f"{PAPER}, B.3, (22)",
    expect="refuted",
    corrected_by="maml_vector_field",
)
def maml_vector_field_as_printed() -> cv.Verdict:
    """“The field is 2m.”

    That has no task in it, and would leave the model at its start for ever.
    """
    plane = maml_in_the_plane()
    (t1, t2), (m1, m2) = plane.task, plane.model
    return cv.prove(cv.equal(plane.field, 2 * Matrix([m1, m2])), hint={t1: 1, t2: 0, m1: 0, m2: 0})


@cv.claim("The MAML vector field", source=f"{PAPER}, B.3, (22)")
def maml_vector_field() -> cv.Verdict:
    """The field, which is minus the gradient of the loss, is −2(m − t)."""
    return cv.prove(cv.equal(maml().field, -2 * (m - t)))


@cv.claim(
    "The MAML flow, as printed",
    source=f"{PAPER}, B.3, (23)",
    expect="refuted",
    corrected_by="maml_flow",
)
def maml_flow_as_printed() -> cv.Verdict:
    """“The flow is m = t exp(−2k) + t.”

    That starts at 2t, not at 0: a sign is lost. The printed exponent also has a stray t, which
    makes no difference at k = 0. The sign is squared away in (24), so Theorem 20 stands.
    """
    plane = maml_in_the_plane()
    t1, t2 = task = Matrix(plane.task)
    return cv.prove(cv.equal(plane.flow(k), task * exp(-2 * k) + task), hint={t1: 1, t2: 0, k: 0})


@cv.claim("The MAML flow", source=f"{PAPER}, B.3, (23)", uses=[maml_vector_field])
def maml_flow() -> Any:
    """m = t(1 − exp(−2k)) starts at 0 and follows the field, and no other smooth path does."""
    yield cv.prove(And(*maml().equations(solution(), k)))
    yield cv.prove(
        cv.equal(path(k), solution()), given=gradient_flow(), using=[maml_vector_field()]
    )


@cv.claim("Theorem 20", source=f"{PAPER}, 6.3 and B.3, (6) and (25)", uses=[maml_flow])
def theorem_20() -> cv.Verdict:
    """Along the flow L = ‖t‖² exp(−4k), so L = ε at time k exactly when ‖t‖² = ε exp(4k).

    The least loss is 0, so L is the paper's accuracy.
    """
    L, radius = loss(t, path(k)), cv.norm(t)
    return cv.prove(
        And(
            cv.equal(L, radius**2 * exp(-4 * k)),
            Equivalent(cv.equal(L, epsilon), cv.equal(radius**2, epsilon * exp(4 * k))),
        ),
        given=gradient_flow(),
        using=[maml_flow()],
    )


@cv.claim("The leaves of MAML are regular level sets", source=f"{PAPER}, 6.3", uses=[theorem_20])
def maml_leaves_foliate_the_plane() -> Any:
    """For t ≠ 0, the loss at m = t(1 − exp(−2k)) has a non-zero gradient in the task.

    That its level sets then foliate the punctured space is the regular value theorem, which is not
    checked. For one ε, the flow reaches only the tasks with ‖t‖² ≥ ε.
    """
    slope = cv.grad(loss(t, solution()), t)
    yield cv.prove(~cv.equal(slope, origin), given=[~cv.equal(t, origin)])
    yield cv.prove(
        cv.norm(t) ** 2 >= epsilon,
        given=[*gradient_flow(), cv.equal(loss(t, path(k)), epsilon)],
        using=[theorem_20()],
    )


@cv.claim(
    "The time in Corollary 21, as printed",
    source=f"{PAPER}, 6.3 and B.3, (7) and (26)",
    expect="refuted",
    corrected_by="corollary_21_time",
)
def corollary_21_time_as_printed() -> cv.Verdict:
    """“The accuracy ε is reached at k = 4 ln(ε/‖t‖²).”

    That time is negative when ε < ‖t‖².
    """
    plane = maml_in_the_plane()
    t1, t2 = plane.task
    first_loss = t1**2 + t2**2
    return cv.prove(
        cv.equal(plane.gap(4 * log(epsilon / first_loss)), epsilon),
        given=[epsilon > 0, epsilon <= first_loss],
        hint={t1: 2, t2: 0, epsilon: 1},
    )


@cv.claim("The time in Corollary 21", source=f"{PAPER}, 6.3 and B.3", uses=[theorem_20])
def corollary_21_time() -> Any:
    """For t ≠ 0 and ε > 0, L = ε exactly at k = ¼ ln(‖t‖²/ε). That is not negative if ε ≤ ‖t‖²."""
    time = log(cv.norm(t) ** 2 / epsilon) / 4
    yield cv.prove(
        Equivalent(cv.equal(loss(t, path(k)), epsilon), cv.equal(k, time)),
        given=[*gradient_flow(), ~cv.equal(t, origin), epsilon > 0],
        using=[theorem_20()],
    )
    yield cv.prove(time >= 0, given=[epsilon > 0, epsilon <= cv.norm(t) ** 2])


@cv.claim(
    "The model in Corollary 21, as printed",
    source=f"{PAPER}, 6.3 and B.3, (8) and (27)",
    expect="refuted",
    corrected_by="corollary_21_model",
)
def corollary_21_model_as_printed() -> cv.Verdict:
    """“The model of accuracy ε is m = t(1 − ε/‖t‖²).”

    The ratio is missing a square root.
    """
    plane = maml_in_the_plane()
    t1, t2 = task = Matrix(plane.task)
    first_loss = t1**2 + t2**2
    return cv.prove(
        cv.equal(plane.flow(k), task * (1 - epsilon / first_loss)),
        given=[cv.equal(epsilon, plane.gap(k)), epsilon > 0, epsilon <= first_loss],
        hint={t1: 2, t2: 0, epsilon: 1, k: log(2) / 2},
    )


@cv.claim("The model in Corollary 21", source=f"{PAPER}, 6.3 and B.3", uses=[maml_flow])
def corollary_21_model() -> cv.Verdict:
    """For ε > 0, the model on the flow at which L = ε is m = t(1 − √ε/‖t‖)."""
    return cv.prove(
        cv.equal(path(k), (1 - sqrt(epsilon) / cv.norm(t)) * t),
        given=[*gradient_flow(), cv.equal(loss(t, path(k)), epsilon), epsilon > 0],
        using=[maml_flow()],
    )


if __name__ == "__main__":
    cv.main()


# Users' copies of the first release's scripts import these.
SIZES = (1, 2, 3)


def nonzero(v: Any) -> Any:
    return Or(*(Ne(entry, 0) for entry in v))
