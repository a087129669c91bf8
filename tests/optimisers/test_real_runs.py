"""A refutation about an optimiser is one that its user can repeat."""

import numpy as np
import pytest
import sympy

import covarify as cv

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("torch")]

a, b = sympy.symbols("a b", positive=True)


def repeated(torch, optimiser, run):
    """The run again, as a user would write it. Only the rate may be a schedule."""
    keywords, count = dict(run.keywords), len(run.steps)
    rates = np.broadcast_to(keywords.pop("lr"), count)
    parameter = torch.tensor(run.parameters[0], dtype=torch.float64)
    instance = optimiser([parameter], lr=rates[0], **keywords)
    for rate, point, gradient in zip(rates, run.parameters, run.gradients, strict=True):
        instance.param_groups[0]["lr"] = rate
        parameter.copy_(torch.tensor(point, dtype=torch.float64))
        parameter.grad = torch.tensor(gradient, dtype=torch.float64)
        instance.step()
    return parameter.numpy() - run.parameters[-1]


def test_two_optimisers_part_where_the_verdict_says(torch):
    adam, rate = torch.optim.Adam, cv.function("lr")
    rules = [cv.Rule.from_torch(adam, lr=rate, betas=(b, b), amsgrad=x) for x in (False, True)]
    verdict = cv.same_rule(*rules, steps=3, given=[b < 1])
    plain, bounded = (repeated(torch, adam, run) for run in verdict.example.runs)
    assert [len(run.steps) for run in verdict.example.runs] == [2, 2]
    assert np.allclose([plain, bounded], [run.steps[-1] for run in verdict.example.runs])
    assert not np.allclose(plain, bounded)
    assert "run on Adam(lr=lr, betas=(b, b), amsgrad=True), with torch" in str(verdict)


def test_the_two_charts_of_a_covariance(torch):
    verdict = cv.covariance(cv.Rule.from_torch(torch.optim.Adagrad, lr=a), under="orthogonal")
    in_f, in_g = verdict.example.runs
    turn = np.array(verdict.example.map.jacobian, dtype=float)
    assert np.allclose(turn.T @ in_g.gradients[0], in_f.gradients[0])
    steps = [repeated(torch, torch.optim.Adagrad, run) for run in (in_f, in_g)]
    assert not np.allclose(turn @ steps[0], steps[1])


def test_a_difference_that_the_real_code_does_not_show_is_not_reported(torch):
    def rate_below_one(params, lr):
        if lr >= 1:
            raise ValueError("too fast")
        return torch.optim.SGD(params, lr=lr)

    rule = cv.Rule.from_torch(rate_below_one, lr=a)
    capped = cv.same_rule(rule, lambda at: -sympy.Min(a, 1) * at.gradient, timeout=2)
    nearly = cv.Rule.from_torch(torch.optim.SGD, lr=a * (1 + sympy.Rational(1, 10**30)))
    rounded = cv.same_rule(rule, nearly, timeout=2)
    assert {capped.status, rounded.status} <= {"undecided", "conditional"}
    assert cv.same_rule(rule, lambda at: -a / 2 * at.gradient).example.runs[0].keywords["lr"] < 1
