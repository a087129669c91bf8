"""Whether two learning rules take the same steps."""

from typing import Any

from ...kernel.terms import Term, all_of, equal, replace
from ...prover.prove import prove_statement
from ...statements.statement import assemble
from ...verdicts.verdict import Verdict
from .charts import in_own_chart
from .counterexample_search import refute_sameness
from .covariance_proofs import only_if_true
from .symbolic_steps import Values, symbolic_steps


def same_rule(a: Any, b: Any, steps: int = 1, given: Any = None, timeout: float = 10) -> Verdict:
    """Whether the first `steps` steps of two rules are equal, for any gradients.

    >>> import covarify as cv
    >>> def by_residual(at):
    ...     return -cv.pinv(at.jacobian) * at.residual
    >>> print(cv.same_rule(by_residual, cv.naturalize(lambda at: -at.gradient)).status)
    proved
    """
    traced = symbolic_steps([a, b], steps, given)

    def equations(values: Values) -> Term:
        pairs = zip(*traced.steps, strict=True)
        return all_of(
            equal(replace(first, values), replace(second, values)) for first, second in pairs
        )

    if (refuted := refute_sameness([traced], timeout)) is not None:
        return refuted
    values, hypotheses = in_own_chart(traced)
    reading = assemble(traced.reader, equations(values), hypotheses)
    return only_if_true(prove_statement(reading, timeout))
