import json

import sympy

import covarify as cv
from covarify.symbolic.kernel.terms import equal, make, variable
from covarify.symbolic.learning.rules import all_steps
from covarify.symbolic.prover.prove import prove_statement
from covarify.symbolic.prover.recurrences.process import Process

alpha, beta = sympy.symbols("alpha beta", positive=True)


def zero(at):
    return sympy.ZeroMatrix(*at.theta.shape)


def _summed(at, total):
    total = beta * total + at.gradient
    return -alpha * total, total


summed = cv.Rule(_summed, zero)


def induction(rules, invariant, given=lambda a, b, at: []):
    reader, at, ([a], [b]), _ = all_steps.read(rules, None)
    a, b = a.renamed("a"), b.renamed("b")
    process = Process(
        (at.gradient,),
        a.states + b.states,
        a.first + b.first,
        a.following + b.following,
        tuple(given(a, b, at)),
        equal(a.step, b.step),
    )
    return all_steps.by_induction(
        reader, process, invariant(*process.states), lambda reading: prove_statement(reading, 10)
    )


def scaled(total, velocity):
    return [equal(velocity, -variable("alpha") * total)]


def test_the_kernel_checks_the_whole_induction():
    verdict = induction([summed, cv.rules.momentum], scaled)
    assert (verdict.status, verdict.scope) == ("proved", "all steps; all dimensions")
    replayed = cv.replay(json.loads(json.dumps(verdict.certificate)))
    assert (replayed.status, replayed.statement) == ("proved", verdict.statement)
    assert "induction" in [rule for rule, *_ in verdict.certificate["steps"]]


def test_a_hypothesis_may_be_about_the_states():
    def given(a, b, at):
        return [make("greater", make("norm", a.step), make("norm", a.states[0]))]

    assert induction([summed, cv.rules.momentum], scaled, given)


def test_a_wrong_invariant_proves_nothing():
    assert induction([summed, cv.rules.momentum], lambda a, b: [equal(a, b)]).status == "undecided"


def test_an_invariant_must_hold_at_the_start():
    warm = cv.Rule(_summed, lambda at: at.gradient)
    verdict = induction([warm, cv.rules.momentum], scaled)
    assert verdict.status == "undecided"
    assert "the base" in repr(verdict)


def test_a_state_that_is_undefined_does_not_make_later_steps_vacuous():
    def update(at, state):
        return -at.gradient, sympy.sqrt(state - 1)

    broken = cv.Rule(update, lambda at: sympy.S.Zero)
    assert not induction([broken, lambda at: -at.gradient], lambda state: [])


def test_the_first_state_need_be_defined_only_at_the_first_step():
    rule = cv.Rule(lambda at, s: (-s * at.gradient, s), lambda at: 1 / cv.norm(at.gradient))
    verdict = cv.covariance(rule, under="orthogonal", steps="all")
    assert verdict.status == "proved"
    assert "√(g(0)ᵀ·g(0)) ≠ 0" in repr(verdict) and "√(g(t)" not in repr(verdict)
