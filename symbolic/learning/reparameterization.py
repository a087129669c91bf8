"""Changes of parameters."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any

import sympy

from ..statements import arguments
from ..statements.vocabulary import full_row_rank
from ..verdicts.verdict import Verdict
from . import any_size, real_calculus


@dataclass(frozen=True, eq=False)
class Reparameterization(any_size.ListedOrColumn):
    """A map ψ from `parameters` to `target`. A target that `mapping` leaves out maps to itself.

    Each of the two lists Symbols, or both are one column `MatrixSymbol` of any size.

    >>> import covarify as cv, sympy
    >>> mu, sigma, s = sympy.symbols("mu sigma s")
    >>> psi = cv.Reparameterization({sigma: sympy.exp(s)}, parameters=[mu, s], target=[mu, sigma])
    >>> psi.jacobian.tolist()
    [[1, 0], [0, exp(s)]]
    """

    mapping: Mapping[Any, Any]
    parameters: Any
    target: Any

    def __post_init__(self) -> None:
        columns = [any_size.column(getattr(self, x), f"`{x}`") for x in ("parameters", "target")]
        whole = columns[0] is not None
        if whole != (columns[1] is not None):
            raise ValueError(
                "`parameters` and `target` must both list Symbols, or both be a MatrixSymbol"
            )
        parameters = arguments.symbols(self.parameters, "`parameters`", matrices=whole)
        target = arguments.symbols(self.target, "`target`", matrices=whole)
        if not isinstance(self.mapping, Mapping):
            raise TypeError("the mapping must be a dict from each target Symbol to its formula")
        mapped = arguments.symbols(list(self.mapping), "the mapping's keys", True, matrices=whole)
        values = {symbol: _formula(symbol, self.mapping.get(symbol, symbol)) for symbol in target}
        arguments.refuse_namesakes(*parameters, *target, *mapped, *values.values())
        if stray := set(mapped) - set(target):
            raise ValueError(f"the mapping gives {arguments.names(stray)}, which `target` lacks")
        replaced = set(target) - set(parameters)
        if missing := replaced - set(mapped):
            raise ValueError(
                f"the mapping has no formula for {arguments.names(missing)}. Give one, or list it "
                "in `parameters` to keep it as it is"
            )
        for value in values.values():
            arguments.refuse_shared(
                value.free_symbols, replaced, "a formula uses the target {}. Use only `parameters`"
            )
        parameters, target = columns if whole else (parameters, target)
        vars(self).update(mapping=MappingProxyType(values), parameters=parameters, target=target)

    def _ranks(self) -> tuple[Any, Any]:
        """A bound on the rank of the Jacobian, and the rank that a submersion has."""
        if self._has_any_size:
            return self.parameters.rows, self.target.rows
        return real_calculus.generic_rank(self.jacobian), sympy.Integer(len(self.target))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self.mapping), self.parameters, self.target)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        from ..statements.object_display import mimebundle

        images = [(symbol, "=", value) for symbol, value in self.mapping.items()]
        return mimebundle("Reparameterization", {"map": images, "parameters": self._symbols})

    @cached_property
    def jacobian(self) -> Any:
        """P, with a row for each target and a column for each parameter."""
        if self._has_any_size:
            return any_size.jacobian(self.mapping[self.target], self.parameters)
        return real_calculus.jacobian(list(self.mapping.values()), self.parameters)

    def is_submersion(self, given: Any = (), timeout: float = 10) -> Verdict:
        """A verdict: wherever `given` holds, the map is defined and P has full row rank.

        >>> import covarify as cv, sympy
        >>> u, s = sympy.symbols("u s")
        >>> cube = cv.Reparameterization({u: s**3}, parameters=[s], target=[u])
        >>> cube.is_submersion().counterexample[s], bool(cube.is_submersion(given=[s > 0]))
        (0, True)
        """
        from ..prover.prove import prove

        if self._has_any_size:
            return prove(full_row_rank(self.jacobian), given=given, timeout=timeout)
        # Left unevaluated, since SymPy's derivative forgets the domain and the corners of the map.
        slopes = [
            [sympy.Derivative(value, parameter) for parameter in self.parameters]
            for value in self.mapping.values()
        ]
        return prove(full_row_rank(sympy.Matrix(slopes)), given=given, timeout=timeout)


def _formula(symbol: Any, value: Any) -> Any:
    role = f"the formula for {symbol}"
    if symbol.is_Matrix:
        return any_size.shaped(value, symbol, role)
    return arguments.scalar(value, role)
