import re
from random import Random

import pytest

from covarify.symbolic.kernel.terms import ONE, ZERO, equal, make, total, variable
from covarify.symbolic.notation.plain import PlainStyle
from covarify.symbolic.notation.sheet import Sheet
from covarify.symbolic.statements.statement import read_statement

from ...oracle.sampling import random_point
from ...oracle.terms import value

i, j, n, x, y, z = map(variable, "ijnxyz")


def written(term, longest=20):
    sheet = Sheet(PlainStyle(term), [term])
    sheet.shorten([term], longest)
    return sheet.write(term), dict(sheet.new_definitions())


def large(a):
    return make("sin", total(a**k * n for k in range(2, 10)))


@pytest.mark.parametrize("seed", range(30))
def test_the_names_put_back_give_the_term(seed):
    random, terms = Random(seed), [x, y, x - y, x * y + 2]
    for _ in range(9):
        a, b = terms[-1], random.choice(terms[-3:])
        terms.append(random.choice([a * b - x, y - a - b, -(a + 1) * b, a / (b**2 + 1)]))
    text, names = written(terms[-1])
    assert names
    for name, part in reversed(names.items()):
        text = text.replace(name, f"({part})")
    read = read_statement(f"{text} = 0", ()).statement.goal.arguments[0]
    point = random_point(random, terms[-1])
    assert value(read, point) == value(terms[-1], point)


def test_a_short_formula_is_left_as_it_is():
    assert written(large(x) + large(x) ** 2, longest=200)[1] == {}


def test_a_part_under_a_binder_has_that_variable_for_its_argument():
    sums = [make("sum", large(index), index, ZERO, n) for index in (i, j)]
    text, names = written(equal(sums[0] + large(j), sums[1] * x))
    assert list(names) == ["⟦1⟧(i)"] and names["⟦1⟧(i)"].startswith("sin(i²·n + i³·n")
    assert text == "Σ(⟦1⟧(i) for i = 0..n) + ⟦1⟧(j) = Σ(⟦1⟧(j) for j = 0..n)·x"


def test_means_under_different_measures_never_share_a_name():
    first, second = (make("mean", large(each) * large(each + 1) * each, each) for each in (y, z))
    text, names = written(equal(first * first + first, second * second + second))
    for name, part in reversed(names.items()):
        text = text.replace(name, part)
    left, right = text.split(" = ")
    assert set(re.findall("𝔼_(.)", left)) == {"y"} and set(re.findall("𝔼_(.)", right)) == {"z"}


def test_a_term_with_exponentially_many_parts_stays_short():
    term = x + ONE
    for _ in range(500):
        term = make("sin", term) * term + y
    text, names = written(term)
    assert len(text) + sum(map(len, names.values())) < 30_000
