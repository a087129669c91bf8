"""Random terms with binders and derivatives, written out and compiled, against the oracle."""

from random import Random

import numpy as np
from flint import fmpq

from covarify.numeric.binders import work_out
from covarify.numeric.compiler.source import generate
from covarify.numeric.crosscheck.interpreter import Evaluation
from covarify.numeric.crosscheck.number_systems import Precise
from covarify.numeric.crosscheck.written_out import at_witness
from covarify.symbolic.kernel.errors import Rejected
from covarify.symbolic.kernel.meaning import meaning
from covarify.symbolic.kernel.terms import Statement, equal, make, number, subterms
from covarify.symbolic.kernel.variables import free_variables, functions

from ..oracle.random_terms import Terms, i, j
from ..oracle.sampling import EFFORT, random_point
from ..oracle.terms import value


def literal(thing):
    if thing.is_Matrix:
        return make("matrix", *map(literal, thing), data=thing.shape)
    return number(fmpq(thing.p, thing.q))


def cases(count):
    """Each term with its meaning, a point, and its value there, or None outside its domain."""
    for seed in range(count * EFFORT):
        term = Terms(random := Random(seed), derivatives=seed % 2).any(3 - seed % 2)
        letters = [each for each in subterms(term) if each.operator == "matrix_variable"]
        if seed % 3 == 0 and letters and not term.shape:
            term = make("gradient", term, random.choice(letters))
        try:
            core = meaning(term)
        except Rejected:
            continue
        point = random_point(random, term)
        point |= {index: value(number(random.randrange(2)), {}) for index in (i, j)}
        if not functions(term) and value(core.smooth, point) and value(core.nearby, point):
            true = np.array(value(core.value, point), float) if value(core.domain, point) else None
            yield seed, term, core, point, true


def by_the_cross_check(term, point):
    witness = {name: literal(each) for name, each in point.items()}
    statement, values = at_witness(Statement(equal(term, term)), witness)
    with np.errstate(all="ignore"):
        return Evaluation(Precise(200), {}, values)(statement.goal.arguments[0])[0]


def test_values_and_domains_agree_with_the_oracle():
    seen = set()
    for seed, term, core, point, true in cases(200):
        seen.add(true is None)
        if true is None:
            assert np.isnan(np.array(by_the_cross_check(term, point), float)).all(), seed
            continue
        inputs = free_variables(term)
        compiled = generate(inputs, [work_out(term, keep_ranges=True, keep_domains=True)])
        found = [by_the_cross_check(each, point) for each in (term, core.value)]
        found += compiled(*(np.array(point[name], float)[()] for name in inputs))
        for each in found:
            assert np.allclose(np.array(each, float), true, atol=1e-7), seed
    assert seen == {True, False}
