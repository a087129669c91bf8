"""Closed forms arranged as one would write them: a limit, and the terms that decay towards it."""

from typing import Any

import sympy


def arranged(expression: Any, time: Any, split_logs: bool = False) -> Any:
    """The same value, with sums gathered by exponential, and divisors that read 1 + c·exp(−k).

    With `split_logs` a logarithm gives up its limit too, which in a gap cancels the infimum.
    """

    def gathered(total: Any) -> Any:
        exponentials = sorted((e for e in total.atoms(sympy.exp) if e.has(time)), key=str)
        whole = [term for term in total.args if sympy.denom(term).has(time)]
        parts = [sympy.expand_mul(term, deep=False) for term in total.args if term not in whole]
        flat = sympy.Add(*parts)
        return sympy.Add(*whole, sympy.collect(flat, exponentials)) if exponentials else total

    def relative(total: Any) -> tuple[Any, Any]:
        limit, rest = total.as_independent(time, as_Add=True)
        if not limit.is_positive or not rest.has(sympy.exp):
            return sympy.S.One, total
        terms = (term.as_independent(time, as_Add=False) for term in sympy.Add.make_args(rest))
        return limit, 1 + sum(sympy.expand(size / limit) * decay for size, decay in terms)

    def visit(node: Any) -> Any:
        if node.is_Add:
            return gathered(node)
        if node.is_Pow and node.base.is_Add and node.exp == -1:
            limit, rest = relative(node.base)
            return 1 / limit / rest
        if split_logs and isinstance(node, sympy.log) and node.args[0].is_Add:
            return sum(map(sympy.log, relative(node.args[0])))
        return node

    if not time.is_Symbol:
        return expression
    terms = sympy.Add.make_args(sympy.bottom_up(expression, visit))
    return sum(top / bottom for top, bottom in map(sympy.fraction, terms))
