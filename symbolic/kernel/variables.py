"""What a term is about: its free variables, sizes and functions, in order of appearance."""

from .terms import CLASSES, FUNCTIONS, NAMING, VARIABLES, Term, fold, named_by, subterms


def _named(term: Term) -> set[Term]:
    """The variables that the term binds. A derivative's variable is free too."""
    binds = term.operator in ("substitute", *NAMING)
    return set(named_by(term.operator, term.arguments)) if binds else set()


def free_variables(*roots: Term) -> list[Term]:
    """Scalar and matrix variables, sizes included, but not those that are only bound."""
    terms = subterms(*roots)
    variables = [term for term in terms if term.operator in VARIABLES]
    bound = {part for term in terms for part in _named(term)}

    def visit(term: Term, below: list[frozenset[Term]]) -> frozenset[Term]:
        if term.operator == "substitute":
            return (below[0] - _named(term)).union(*below[2::2])
        if named := _named(term):
            inside = 3 if term.operator in ("forall", *CLASSES) else 1 + len(named)
            return (frozenset().union(*below[:inside]) - named).union(*below[inside:])
        return frozenset([term] if term in bound else []).union(*below)

    memo: dict[Term, frozenset[Term]] = {}
    also_free = frozenset().union(*(fold(root, visit, memo) for root in roots)) if bound else ()
    return [term for term in variables if term not in bound or term in also_free]


def functions(*roots: Term) -> dict[str, Term]:
    """One application of each undefined function, by name."""
    return {term.data[0]: term for term in subterms(*roots) if term.operator in FUNCTIONS}
