"""A proved statement, at other values of its variables and functions."""

from collections.abc import Sequence

from .axioms import Law, require
from .derivatives import for_all_values
from .meaning import duties_of_body, shape_at, slots_of, with_functions
from .scopes import fresh
from .terms import FUNCTIONS, VARIABLES, Term, all_of, dimensions, make, replace, subterms
from .variables import functions


def variables_of(lemma: Law) -> list[Term]:
    """Those that take a value, sizes included, in the order in which a step lists the values."""
    return [x for x in subterms(*lemma.premises, lemma.conclusion) if x.operator in VARIABLES]


def applied(lemma: Law, terms: Sequence[Term]) -> Law:
    """`terms` are a value for each variable, then pairs for the functions that are replaced.

    A pair is any application of the function, and a body in its slots. That must be smooth.
    """
    whole = make("and", all_of(lemma.premises), lemma.conclusion)
    is_plain = all(term.operator not in ("defined", "smooth") for term in subterms(whole))
    require(is_plain, "a lemma cannot be about a function that the kernel does not know")
    variables, sizes = variables_of(lemma), dimensions(whole)
    values = dict(zip(variables, terms[: len(variables)], strict=True))
    for name, value in values.items():
        fits = value.sort == name.sort and value.shape == shape_at(name, values)
        require(fits, "a value does not fit the lemma's variable")
    # Stand-ins keep the values away from the functions' bodies, and the bodies from the values.
    stand_ins = {name: fresh(value) for name, value in values.items() if name not in sizes}
    whole = replace(whole, values | stand_ins)
    pairs, known = terms[len(variables) :], functions(whole)
    bodies: dict[Term | str, Term] = {}
    duties = []
    for head, body in zip(pairs[::2], pairs[1::2], strict=True):
        require(head.operator in FUNCTIONS and head.data[0] in known, "there is no such function")
        application = known[head.data[0]]
        slots = slots_of(application)
        fits = (body.sort, body.shape) == (application.sort, application.shape)
        require(
            fits and set(slots).isdisjoint(dimensions(body)), "a body does not fit its function"
        )
        bodies[head.data[0]] = body
        for duty in duties_of_body(application, body, slots):
            for slot in slots:
                duty = for_all_values(duty, slot) if slot in subterms(duty) else duty
            duties.append(duty)
    placed = {stand_in: values[name] for name, stand_in in stand_ins.items()}
    premise, conclusion = replace(with_functions(whole, bodies), placed).arguments
    return Law([premise, *duties], conclusion)
