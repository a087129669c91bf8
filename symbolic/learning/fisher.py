"""The Fisher metric of a log density."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from ..statements import arguments
from .integrals import evaluate, quadrature
from .measures import Measure, finite_sum
from .real_calculus import jacobian, substitute


def fisher(
    log_density: Any,
    inputs: Sequence[Any],
    parameters: Sequence[Any],
    over: Any,
    given: Any,
    timeout: float,
) -> Any:
    """The mean of score·scoreᵀ, once the density is seen to be normalised and regular."""
    if not isinstance(over, Mapping):
        raise TypeError("the supports must be a dict, as in {x: sympy.Interval(0, sympy.oo)}")
    counting = Measure(1, over)
    spans, size = counting._spans, len(parameters)
    given = evaluate.hypotheses(given)
    arguments.refuse_namesakes(log_density, *parameters, *given)
    arguments.refuse_shared(over, sympy.Tuple(*given).free_symbols, "`given` cannot use {}")
    ends = sympy.Tuple(*((s.low, s.high) for s in spans), *(a.first for a in counting._atoms))
    arguments.refuse_shared(
        parameters,
        ends.free_symbols - set(over),
        "the support moves with {}, so the family has no Fisher metric. Make it a constant",
    )
    split = log_density.replace(sympy.log, lambda value: _split_logarithm(value, parameters))
    score = jacobian([split], parameters)
    products = [score[min(i, j)] * score[max(i, j)] for i in range(size) for j in range(size)]

    def moments(point: Any, _: Any) -> Any:
        weight = sympy.exp(substitute(log_density, point))
        factors = substitute(sympy.ImmutableMatrix([1, *products, *score]), point)
        return factors.applyfunc(lambda factor: weight * factor if weight != 0 else 0)

    constants = [*parameters, *(log_density.free_symbols - set(inputs))]
    integrands = list(finite_sum(counting, moments, inputs, constants))
    given += _domain(log_density, over)
    (mass, *rest), given = evaluate.evaluate(integrands, spans, given, timeout, density=True)
    if at := quadrature.departure(mass, 1, given):
        raise ValueError(
            f"the density is not normalised: its total minus 1 is {at}. Add the missing terms to "
            "the log density, or check the support and `given`"
        )
    for parameter, mean in zip(parameters, rest[size**2 :], strict=True):
        if at := quadrature.departure(mean, 0, given):
            raise ValueError(
                f"the mean score in {parameter} is {at}, not 0, so the family has no Fisher "
                "metric. The density jumps, or its support moves with the parameters"
            )
    return sympy.ImmutableMatrix(size, size, rest[: size**2])


def _split_logarithm(value: Any, parameters: Sequence[Any]) -> Any:
    """The logarithm of a positive value as a sum, which leaves a simpler score.

    Factors of unknown sign stay together: log(a·b) is not log a + log b where both are negative.
    """
    parts, rest, positive = [], [], True
    for factor in sympy.Mul.make_args(value):
        base, power = factor.as_base_exp()
        if isinstance(factor, sympy.exp):
            parts.append(power)
        elif power != 1 and (
            base.is_positive or power.is_integer is False or power.has(*parameters)
        ):
            parts.append(power * _split_logarithm(base, parameters))
        elif factor.is_positive:
            parts.append(sympy.log(factor))
        elif not power.is_Integer:  # It may be whole, and then the base may be negative.
            parts.append(power * sympy.log(base**2) / 2)
            positive = False
        else:
            rest.append(factor)
    others = sympy.Mul(*rest)
    return sympy.Add(*parts, sympy.log(others) if positive else sympy.log(others**2) / 2)


def _domain(log_density: Any, over: Any) -> list[Any]:
    """What the logarithms of the parameters need in order to be real."""
    branches = log_density.atoms(sympy.Piecewise)
    split = [node for node in branches if any(c.free_symbols - set(over) for _, c in node.args)]
    always = log_density.xreplace(dict.fromkeys(split, sympy.Dummy()))
    inner = [node.args[0] for node in sympy.ordered(always.atoms(sympy.log))]
    return [each > 0 for each in inner if not each.has(*over) and each.is_positive is None]
