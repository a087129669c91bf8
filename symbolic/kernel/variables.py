"""What a term is about: its free variables, sizes and functions, in order of appearance."""

from .terms import VARIABLES, Term, fold, subterms


def free_variables(*roots: Term) -> list[Term]:
    """Scalar and matrix variables, sizes included, but not those that a substitution binds."""
    terms = subterms(*roots)
    variables = [term for term in terms if term.operator in VARIABLES]
    bound = {
        part for term in terms if term.operator == "substitute" for part in term.arguments[1::2]
    }

    def visit(term: Term, below: list[frozenset[Term]]) -> frozenset[Term]:
        if term.operator == "substitute":
            return (below[0] - set(term.arguments[1::2])).union(*below[2::2])
        return frozenset([term] if term in bound else []).union(*below)

    memo: dict[Term, frozenset[Term]] = {}
    also_free = frozenset().union(*(fold(root, visit, memo) for root in roots)) if bound else ()
    return [term for term in variables if term not in bound or term in also_free]


def functions(*roots: Term) -> dict[str, Term]:
    """One application of each undefined function, by name."""
    return {term.data[0]: term for term in subterms(*roots) if term.operator == "apply"}
