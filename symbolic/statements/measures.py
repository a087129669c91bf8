"""Each variable's one measure, as an assumption of the statement."""

from collections.abc import Sequence

from ..kernel.terms import FUNCTIONS, MEANS, ONE, TRUE, VARIABLES, Term, all_of, make, subterms
from ..kernel.theories.measures import Atoms
from ..kernel.variables import free_variables
from .errors import StatementError
from .symbols import Symbols


def _names(variables: Sequence[Term]) -> str:
    return ", ".join(each.data for each in variables)


def declared_measures(symbols: Symbols, *formulas: Term) -> list[Term]:
    """The assumption for each measure. One that a mean uses is a distribution."""
    uses = [each for each in subterms(*formulas) if each.operator in MEANS]
    owners: dict[Term, tuple[Term, ...]] = {}
    for variables in (term.arguments[1:] for term in uses):
        for each in variables:
            if set(other := owners.setdefault(each, variables)) != set(variables):
                raise StatementError(
                    f"{each.data} has one measure, but is used in ({_names(other)}) and in "
                    f"({_names(variables)}). Use one tuple, with all of these, in each mean and "
                    "integral"
                )
    groups, declared = list(dict.fromkeys(owners.values())), []
    _refuse_hidden_names(groups, formulas)
    for group in groups:
        own = [term for term in uses if group[0] in term.arguments[1:]]
        _refuse_limits(group, own, formulas)
        signs = (symbols.supports.get(each, TRUE) for each in group)
        inside = all_of([*symbols.assumptions(list(group)), *signs])
        is_averaged = any(term.operator == "mean" for term in own)
        declared.append(make("distribution" if is_averaged else "measure", inside, *group))
    return declared


def _refuse_hidden_names(groups: list[tuple[Term, ...]], formulas: Sequence[Term]) -> None:
    terms = subterms(*formulas) if groups else []
    taken = {term.data for term in terms if term.operator in VARIABLES}
    taken |= {term.data[0] for term in terms if term.operator in FUNCTIONS}
    for group in groups:
        atoms = Atoms(group)
        for name in (atoms.count.data, atoms.weight(ONE).data[0]):
            if name in taken:
                raise StatementError(
                    f"the name {name} is taken: a proof uses it for the measure of "
                    f"{_names(group)}. Rename your symbol or function"
                )
            taken.add(name)


def _refuse_limits(group: Sequence[Term], uses: list[Term], formulas: Sequence[Term]) -> None:
    """(x, a, b) reads as three variables, but is a range if no integrand has a and b."""
    if len(group) != 3 or any(each.shape for each in group):
        return
    unused = set(group[1:]) - set(subterms(*(term.arguments[0] for term in uses)))
    if len(unused) == 2 or unused & set(free_variables(*formulas)):
        raise StatementError(
            f"({_names(group)}) would be the three variables of a joint measure, since "
            f"{uses[0].operator} takes no limits. Describe the measure of {group[0].data} in a "
            "hypothesis, or leave out the variables that nothing depends on"
        )


def refuse_measured(body: Term, variables: Sequence[Term]) -> None:
    """A variable's name stands for its measure, so these cannot be renamed in the body."""
    for term in (each for each in subterms(body) if each.operator in MEANS):
        if shared := [each for each in term.arguments[1:] if each in variables]:
            raise StatementError(
                f"{shared[0].data} is given a value here, but it is also the variable of a "
                f"{term.operator}. Use another symbol for one of the two"
            )
