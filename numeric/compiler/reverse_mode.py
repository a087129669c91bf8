"""Reverse-mode derivatives on the graph of terms."""

from collections.abc import Sequence
from typing import NamedTuple

from ...symbolic.kernel.terms import ONE, ZERO, Term, fold, product, subterms, total
from ..derivatives import chain_rule, differentiate


class Scaled(NamedTuple):
    """scale·row, where only `row` moves with the input, so `scale` can be applied once, last."""

    scale: Term
    row: Term


def _times(factors: Sequence[Term]) -> Term:
    return product(factor for factor in factors if factor is not ONE)


def gradient(root: Term, parameters: Sequence[Term], inputs: Sequence[Term]) -> list[Scaled]:
    """The slopes of one output in all the variables, by one backward sweep over its subterms."""

    def depends(term: Term, below: list[bool]) -> bool:
        return any(below)

    moves, learns = dict.fromkeys(inputs, True), dict.fromkeys(parameters, True)
    fold(root, depends, learns)
    shares: dict[Term, list[Scaled]] = {root: [Scaled(ONE, ONE)]}

    def summed(parts: list[Scaled]) -> Scaled:
        if len(parts) == 1:
            return parts[0]
        rows: dict[Term, list[Term]] = {}
        for scale, row in parts:
            rows.setdefault(row, []).append(scale)
        if len(rows) == 1:
            return Scaled(total(part.scale for part in parts), parts[0].row)
        return Scaled(ONE, total(_times([total(scales), row]) for row, scales in rows.items()))

    def pass_on(target: Term, adjoint: Scaled, factors: Sequence[Term]) -> None:
        moving = [factor for factor in factors if fold(factor, depends, moves)]
        fixed = [factor for factor in factors if not moves[factor]]
        share = Scaled(_times([adjoint.scale, *fixed]), _times([adjoint.row, *moving]))
        shares.setdefault(target, []).append(share)

    for term in reversed(subterms(root)):
        if term not in shares or not term.arguments or not learns.get(term):
            continue
        adjoint = summed(shares.pop(term))
        if term.operator == "if" or any(argument.shape for argument in term.arguments):
            # Forwards, so that a NaN in the branch that is not taken stays there.
            inside = set(subterms(term))
            for parameter in (each for each in parameters if each in inside):
                pass_on(parameter, adjoint, [differentiate(term, parameter)])
            continue
        for index, argument in enumerate(term.arguments):
            if learns[argument]:
                pass_on(argument, adjoint, _partial_factors(term, index))
    return [summed(shares[each]) if each in shares else Scaled(ONE, ZERO) for each in parameters]


def _partial_factors(term: Term, index: int) -> list[Term]:
    if term.operator == "add":
        return []
    if term.operator == "tanh":
        return [1 - term**2]  # From the value, which spares a second transcendental function.
    slopes: list[Term | None] = [None] * len(term.arguments)
    slopes[index] = ONE
    factors, stack = [], [chain_rule(term, slopes)]
    while stack:
        top = stack.pop()
        if top.operator == "multiply" and top not in term.arguments:
            stack += top.arguments
        else:
            factors.append(top)
    return factors
