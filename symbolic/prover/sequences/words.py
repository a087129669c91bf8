"""Matrix words for terms that have products over a range, or powers of an index."""

from ...kernel.scopes import abstract, instantiate
from ...kernel.terms import Term, make
from ..indices.words import Words
from .ends import is_symbolic_power


class SequenceWords(Words):
    """A product keeps its binder, and has its factor in words."""

    def _new_atom(self, flat: Term) -> Term:
        if flat.operator == "range_product":
            body, *limits = flat.arguments
            index = self._index(*limits)
            factor = abstract(self.folded(instantiate(body, index)), index)
            return make("range_product", factor, *map(self.folded, limits))
        atom = super()._new_atom(flat)
        # The kernel multiplies x⁰ out, and not x^(t − t), so the two are not alike.
        return flat if is_symbolic_power(flat) and not is_symbolic_power(atom) else atom
