"""Whether what a certificate establishes is true, at its own points and at random ones."""

from sympy import S

from covarify.symbolic.kernel.terms import subterms
from covarify.symbolic.notation.plain import show

from .sampling import measures_in, random_point, stored_names
from .terms import holds, measure_key, value


class Slots(dict):
    def __missing__(self, slot):
        return self[int(slot.data[1:])]


def _order(term):
    return {"apply": sum, "mapping": len}[term.operator](term.data[1])


def _stored_atoms(point, variables, values):
    count, weight = stored_names(variables)
    assert values[count].is_Integer and values[count] >= 0
    indices = map(S, range(1, values[count] + 1))
    return [(point[weight](k), {each: point[each.data](k) for each in variables}) for k in indices]


def assert_true(established, random, points=6, draw=random_point):
    """Returns how many of the points that were drawn met the hypotheses of a proof."""
    status, statement, conditions, witness, instance = established
    terms = subterms(*statement.formulas)
    if any(_order(term) > 2 for term in terms if term.operator in ("apply", "mapping")):
        return 0  # Difference quotients of a high order lose all their digits.
    if instance is not None:  # It vouches only for the values that the hypotheses need.
        needed = {x for x in subterms(*statement.given, *conditions) if "variable" in x.operator}
        instance = {k: x for k, x in instance.items() if isinstance(k, str) or k in needed}
    if (chosen := instance if witness is None else witness) is not None:
        values = {k: value(x, {}, total=False) for k, x in chosen.items() if not isinstance(k, str)}
        point = random_point(random, *statement.formulas, fixed=values)
        for name, term in chosen.items():
            if isinstance(name, str):
                point[name] = lambda *at, body=term: value(body, Slots(enumerate(at)), total=False)
        for variables in measures_in(*statement.formulas):
            point[measure_key(variables)] = _stored_atoms(point, variables, values)
        assert all(holds(formula, point) for formula in statement.given)
        assert value(statement.goal, point, total=False) == (status != "refuted")
    if status == "refuted":
        return 0
    met = 0
    for _ in range(points):
        point = draw(random, *statement.formulas, *conditions)
        if all(holds(formula, point) for formula in (*statement.given, *conditions)):
            assert holds(statement.goal, point), show(statement.goal)
            met += 1
    return met
