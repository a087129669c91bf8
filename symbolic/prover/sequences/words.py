"""Matrix words for terms in which an exponent may cancel."""

from ...kernel.terms import Term
from ..indices.words import Words
from .ends import is_symbolic_power


class SequenceWords(Words):
    """The kernel multiplies x⁰ out, and not x^(t − t), so the second must stay as it is."""

    def _new_atom(self, flat: Term) -> Term:
        atom = super()._new_atom(flat)
        return flat if is_symbolic_power(flat) and not is_symbolic_power(atom) else atom
