"""Each operator has all its parts, and its three independent values agree.

Those are the kernel's, the cross-check's and the oracle's. docs/extending.md lists the parts.
"""

from contextlib import suppress
from itertools import product
from random import Random

import numpy as np
import pytest
import sympy
from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

import covarify as cv
from covarify.numeric.binders import work_out
from covarify.numeric.compiler.source import generate
from covarify.numeric.crosscheck.interpreter import Evaluation
from covarify.numeric.crosscheck.number_systems import Floats, Precise
from covarify.numeric.operators import ROWS, Unsupported
from covarify.symbolic.kernel.entries import entries
from covarify.symbolic.kernel.errors import Rejected
from covarify.symbolic.kernel.evaluation import evaluate
from covarify.symbolic.kernel.meaning import meaning
from covarify.symbolic.kernel.operators import OPERATORS, Definition, Operator
from covarify.symbolic.kernel.terms import (
    CLASSES,
    FALSE,
    HALF,
    MEANS,
    MEASURES,
    ONE,
    TRUE,
    WRITTEN_OUT,
    ZERO,
    equal,
    greater,
    make,
    number,
)
from covarify.symbolic.notation.latex import latex
from covarify.symbolic.notation.plain import show
from covarify.symbolic.notation.spellings import SPELLINGS
from covarify.symbolic.prover.atoms import facts as scalar_facts
from covarify.symbolic.prover.matrix import facts as matrix_facts
from covarify.symbolic.prover.structured import facts as structured_facts
from covarify.symbolic.statements.from_sympy import Reader
from covarify.symbolic.statements.statement import read_statement
from covarify.symbolic.statements.to_sympy import to_sympy
from covarify.symbolic.statements.vocabulary import sympy_classes

from .oracle.operators import REFERENCES, SQUARES, Undefined
from .oracle.sampling import matrix, random_point, x, y, z
from .oracle.terms import value

# These only stand in a condition on a function of which nothing is known, and have no value.
CONDITIONS = {"defined", "smooth"}
WITH_THEIR_OWN_SYNTAX = {
    *("band", "above", "beside", "power_of", "matrix_root", "whole_power", "element", "ones"),
    *("dot", "norm", "one_norm", "nuclear_norm", "spectral_norm"),
    *("sum", "for_range", "forall", "map", "tabulate", "hessian"),
    *("product", *MEANS, *MEASURES, *CLASSES),
}
WITHOUT_A_NAME_IN_TEXT = {*CONDITIONS, *WITH_THEIR_OWN_SYNTAX, "undefined", "power", "iff"}
# The search needs no entry for what the normal form multiplies out, or an axiom defines.
KNOWN_TO_THE_SEARCH = {
    *(*CONDITIONS, "identity", "zero", "transpose", "trace", "integer", "symmetric", "orthogonal"),
    *("invertible", "full_row_rank", "full_column_rank"),
    *("positive_definite", "positive_semidefinite"),
}
WITH_A_VALUE = [
    name for name in OPERATORS if name not in {*CONDITIONS, *MEANS, *MEASURES, *CLASSES}
]
each_operator = pytest.mark.parametrize("name", WITH_A_VALUE)


def literal(thing):
    if isinstance(thing, bool):
        return TRUE if thing else FALSE
    if isinstance(thing, sympy.MatrixBase):
        return make("matrix", *map(literal, thing), data=thing.shape)
    return number(fmpq(thing.p, thing.q))


TWO, GRID, w = number(2), literal(sympy.Matrix([[1, 2, 3], [4, 5, 6]])), matrix("w", 2, 1)
ENDS = [(ONE, TWO), (ZERO, ONE), (TWO, ONE), (HALF, TWO), (TWO, TWO)]
# The operators that bind a variable, which the oracle unrolls.
NAMING = {
    "sum": [(body, y, *ends) for body in (y * GRID, y**-1) for ends in ENDS],
    "product": [(body, y, *ends) for body in (y + 2, y**-1) for ends in ENDS],
    "for_range": [(greater(y**-1, HALF), y, *ends) for ends in ENDS],
    "forall": [(greater(y, 0), y, greater(y, 1))],
    "map": [(make("log", y - low), y, GRID) for low in (1, 0)],
    "tabulate": [((y + 2 * z + low) ** -1, y, z, TWO, number(3)) for low in (0, 1)],
    "hessian": [(make("log", make("dot", w, w)), w)],
}
# These are about a measure or a whole function, so the cross-check has no one value for them.
INTEGRANDS = [(make("log", y + 1), y), (y * z * GRID, z, y), (x * w * w.T, w), (x * y**2, y)]
REGIONS = [(x * y**2, y, TRUE), (x * y**3, y, greater(y, 0)), (x * make("dot", w, w), w, TRUE)]
LINES = [
    (x * w, w, TRUE),
    (make("abs", y) + x * y, y, greater(ZERO, y)),
    (x * make("abs", y), y, TRUE),
]
AT_A_POINT = {
    **dict.fromkeys(MEANS, INTEGRANDS),
    **dict.fromkeys(MEASURES, ((greater(y, z), y, z), (greater(y, 0), y))),
    "convex": REGIONS,
    "strongly_convex": [(*f, constant) for f in (REGIONS[0], REGIONS[2]) for constant in (y, z)],
    "lipschitz": [(*f, constant) for f in LINES for constant in (y, z)],
    "lipschitz_gradient": [(*f, constant) for f in (REGIONS[0], REGIONS[2]) for constant in (y, z)],
}
# These arguments stay literal.
KEPT = {"band": range(4), **dict.fromkeys(("matrix_root", "whole_power", "power_of"), (1,))}


def samples(name):
    if name == "hessian":
        points = (literal(sympy.Matrix(point)) for point in ([0, 0], [1, 2]))
        return [make("substitute", generic(name), w, point) for point in points]
    literals = NAMING.get(name) or [map(literal, each) for each in REFERENCES[name].samples]
    return [make(name, *arguments) for arguments in literals]


def generic(name):
    """The operator on variables, of the sorts and shapes of its last sample."""
    if name in NAMING | AT_A_POINT:
        return make(name, *(NAMING | AT_A_POINT)[name][-1])
    arguments = list(samples(name)[-1].arguments)
    for index, each in enumerate(arguments):
        if index not in KEPT.get(name, ()):
            arguments[index] = matrix("ABC"[index], *each.shape) if each.shape else [x, y, z][index]
    if OPERATORS[name].signature[0].startswith("f"):
        arguments = [equal(each, 0) for each in arguments]
    return make(name, *arguments)


def by_the_oracle(term, point=None):
    try:
        return np.array(value(term, point or {}, total=False), dtype=float)
    except Undefined:
        return None


def by_the_kernel(term):
    """None where it is undefined, and NaN where the kernel cannot tell its value."""
    core = meaning(term)
    with ctx.workprec(100):
        if not value(core.defined, {}):
            return None
        found = evaluate(core.value, {})
    if isinstance(found, fmpq_mat | arb_mat):
        return np.array([[float(arb(entry)) for entry in row] for row in found.tolist()])
    return np.array(np.nan if found is None else float(found if term.sort == "f" else arb(found)))


def by_the_cross_check(term, numbers):
    with np.errstate(all="ignore"):
        found = Evaluation(numbers, {}, {})(work_out(term, keep_domains=True))[0]
    return None if np.isnan(found := np.array(found, dtype=float)).any() else found


def assert_agree(found, expected, term):
    assert (found is None) == (expected is None), f"the domains differ at {show(term)}"
    if expected is not None:
        np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9, err_msg=show(term))


def test_the_tables_have_the_same_operators():
    assert set(SPELLINGS) == {*OPERATORS, *WRITTEN_OUT}
    assert set(ROWS) == set(OPERATORS) == {*REFERENCES, *NAMING, *AT_A_POINT, *CONDITIONS}


def test_each_class_of_ours_is_public():
    ours = [name[3:] for row in SPELLINGS.values() for name in row.sympy if name.startswith("cv.")]
    assert ours and set(ours) <= set(cv.__all__)


def test_the_search_has_facts_for_each_primitive():
    primitives = {name for name, record in OPERATORS.items() if isinstance(record, Operator)}
    with_facts = {*scalar_facts.FACTS, *matrix_facts.FACTS, *structured_facts.FACTS}
    assert primitives <= with_facts | KNOWN_TO_THE_SEARCH


def test_a_record_needs_every_field_and_the_table_is_closed():
    with pytest.raises(TypeError, match="domain"):
        Operator("new", ("s", "s"), shape=None, smooth=None, derivative=None, value=None)
    with pytest.raises(RuntimeError, match="theories"):
        Definition("new", ("s", "s"), lambda a: a)
    assert "new" not in OPERATORS


@each_operator
def test_the_values_and_the_domains_agree(name):
    told = 0
    for term in samples(name):
        expected, exact = by_the_oracle(term), by_the_kernel(term)
        if exact is None or not np.isnan(exact).any():
            assert_agree(exact, expected, term)
            told += exact is not None
        assert (exact is None) == (expected is None), f"the domains differ at {show(term)}"
        if name == "forall":
            continue  # No one can compute it, and the cross-check draws its variable at random.
        for numbers in (Floats(), Precise(200)):
            assert_agree(by_the_cross_check(term, numbers), expected, term)
        if ROWS[name].floats and expected is not None:
            assert_agree(generate([], [term])()[0], expected, term)
    assert told or name in ("undefined", "forall")


@pytest.mark.parametrize("name", AT_A_POINT)
def test_its_definition_has_the_oracles_value_and_domain(name):
    random, seen = Random(name), set()
    for arguments in list(AT_A_POINT[name]) * 8:
        term = make(name, *arguments)
        # A signed measure is seldom a distribution, but must be told from one.
        drawn = random.choice([term, make("measure", *arguments)]) if name in MEASURES else term
        core, point = meaning(term), random_point(random, drawn, x, y, z)
        found = by_the_oracle(core.value, point) if value(core.defined, point) else None
        assert_agree(found, by_the_oracle(term, point), term)
        seen.add(str(found))
    assert len(seen) > 1


def moved(argument):
    """Along a direction that does not commute with it."""
    if argument.operator != "matrix":
        return argument if argument.sort == "f" else (1 + x) * argument
    cells = [number(index**2 + 1) for index in range(len(argument.arguments))]
    return argument + x * make("matrix", *cells, data=argument.data)


@each_operator
def test_the_derivatives_agree_wherever_one_is_taken(name):
    # All the arguments move, and then only the first, since an index or a degree cannot.
    for sample, count in product(samples(name), (None, 1)):
        try:
            moving = [*map(moved, sample.arguments[:count])]
            body = make(sample.operator, *moving, *sample.arguments[len(moving) :])
            body = make("entry", body, data=(0, 0)) if body.shape else body
            term = make("substitute", make("derivative", body, x), x, ZERO)
        except Rejected:
            continue
        try:
            exact = by_the_kernel(term)
        except Rejected:
            with suppress(Unsupported):
                if (found := by_the_cross_check(term, Floats())) is not None:
                    assert_agree(found, by_the_oracle(term), term)
            continue
        if exact is not None:
            assert_agree(exact, by_the_oracle(term), term)
            assert_agree(by_the_cross_check(term, Floats()), exact, term)


@each_operator
def test_its_shape_and_its_entries_are_those_of_its_value(name):
    for term in samples(name):
        if term.shape and (expected := by_the_oracle(term)) is not None:
            grid = entries(meaning(term).value)
            assert_agree(np.array([[*map(by_the_oracle, row)] for row in grid]), expected, term)
            assert np.shape(grid) == expected.shape
    if name in REFERENCES and REFERENCES[name].samples is SQUARES:
        with pytest.raises(Rejected):
            make(name, matrix("A", 2, 3))


@pytest.mark.parametrize("name", [*WITH_A_VALUE, *AT_A_POINT])
def test_it_is_printed_and_survives_sympy_and_text(name):
    term = generic(name)
    assert show(term) and latex(term)
    if name not in ("undefined", *MEASURES):  # A measure's assumption is never written by a user.
        back = Reader().read(to_sympy(term, {}))
        assert back is term or name == "iff" or not sympy_classes(name)
        for seed in range(3 if name in WITH_THEIR_OWN_SYNTAX else 0):
            point = random_point(Random(seed), term)
            assert_agree(by_the_oracle(back, point), by_the_oracle(term, point), term)
    declared = [to_sympy(each, {}) for each in term.arguments if each.shape]
    assert SPELLINGS[name].text or name in WITHOUT_A_NAME_IN_TEXT
    for word in SPELLINGS[name].text:
        text = f"{word}({', '.join(map(show, term.arguments))})"
        goal = read_statement(text if term.sort == "f" else f"{text} = {text}", (), declared)
        assert term in (goal.statement.goal, *goal.statement.goal.arguments), text


def test_what_has_no_numerical_form_says_so():
    with pytest.raises(Unsupported, match="symmetric has no numerical form"):
        generate([], [samples("symmetric")[0]])
