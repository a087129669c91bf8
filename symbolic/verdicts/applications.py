"""The inputs and the order of an unknown function, or of its derivative, where it is applied."""

from collections.abc import Sequence

from ..kernel.terms import Term, inputs_of


def inputs(application: Term) -> Sequence[Term]:
    return application.arguments if application.operator == "apply" else inputs_of(application)


def order_of(application: Term) -> int:
    """How often it is differentiated."""
    orders: tuple[int, ...] = application.data[1]
    return sum(orders) if application.operator == "apply" else len(orders)
