"""Group actions, and what they leave unchanged."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any

import sympy

from ..learning import real_calculus
from ..prover.prove import prove
from ..statements import arguments
from ..statements.vocabulary import equal
from ..verdicts.verdict import Verdict
from . import field_claims
from .field_claims import all_equal, at


@dataclass(frozen=True, eq=False)
class Action:
    """A left action: `mapping` gives each coordinate's image under the element named by `group`.

    `compose(g, h)` takes two columns of group parameters and returns those of "h, then g". It is
    addition by default. `given` restricts the parameters, the coordinates or any constants.

    >>> import covarify as cv, sympy
    >>> a, b, s = sympy.symbols("a b s")
    >>> scaling = cv.Action({a: s * a, b: b / s}, [s], [1], lambda g, h: g * h, given=[s > 0])
    >>> list(scaling.generators[0]), bool(scaling.is_action())
    ([a, -b], True)
    """

    mapping: Mapping[Any, Any]
    group: Any
    identity: Any
    compose: Callable[[Any, Any], Any] | None = None
    given: Any = ()

    def __post_init__(self) -> None:
        if not isinstance(self.mapping, Mapping):
            raise TypeError("the mapping must be a dict from each coordinate to its image")
        if self.compose is not None and not callable(self.compose):
            raise TypeError("`compose` must be a function, such as lambda g, h: [g[0] * h[0]]")
        images = {
            symbol: arguments.scalar(self.mapping[symbol], f"the image of {symbol}")
            for symbol in field_claims.continuous(list(self.mapping), "the mapping's keys")
        }
        group = arguments.symbols(self.group, "`group`")
        identity = arguments.column(self.identity, "`identity`", len(group), "group parameter")
        given = arguments.hypotheses(self.given)
        arguments.refuse_namesakes(*images, *images.values(), *group, identity, *given)
        arguments.refuse_shared(images, group, "{} is both a coordinate and a group parameter")
        arguments.refuse_shared(
            identity.free_symbols, [*images, *group], "`identity` must be constant, but it uses {}"
        )
        vars(self).update(
            mapping=MappingProxyType(images), group=group, identity=identity, given=given
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self.mapping), self.group, self.identity, self.compose, self.given)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        from ..statements.object_display import mimebundle

        rows = {
            "map": [(symbol, "↦", image) for symbol, image in self.mapping.items()],
            "identity": [(g, "=", e) for g, e in zip(self.group, self.identity, strict=True)],
            "given": self.given,
        }
        return mimebundle("Action", rows)

    @cached_property
    def generators(self) -> tuple[Any, ...]:
        """A vector field for each group parameter: the derivative in it at the identity."""
        field_claims.continuous(self.group, "to have generators, `group`")
        slopes = real_calculus.jacobian(list(self.mapping.values()), self.group)
        slopes = real_calculus.substitute(slopes, self._element(self.identity))
        if slopes.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
            raise ValueError(f"the mapping has no derivative at the identity {list(self.identity)}")
        return tuple(slopes[:, index] for index in range(slopes.cols))

    def is_action(self, timeout: float = 10) -> Verdict:
        """A verdict: e·x = x and g·(h·x) = (gh)·x, and `given` holds at each of these.

        That `compose` is the law of a group is taken on trust.

        >>> import covarify as cv, sympy
        >>> a, w = sympy.symbols("a w")
        >>> print(cv.Action({a: a + w**2}, group=[w], identity=[0]).is_action().status)
        refuted
        """
        first = self._second_element()
        moved = {symbol: at(image, first) for symbol, image in self.mapping.items()}
        neutral, product = self._element(self.identity), self._product(first)
        images = self.mapping.values()
        laws = [
            all_equal([at(image, neutral) for image in images], self.mapping),
            all_equal([at(each, moved) for each in images], [at(each, product) for each in images]),
        ]
        plainly = {key: arguments.replaced(image, first) for key, image in self.mapping.items()}
        for values in (neutral, product, plainly):
            laws += field_claims.sign_conditions(values)
            laws += [field_claims.holds_at(each, values) for each in self.given]
        laws += [equal(sympy.floor(product[g]), product[g]) for g in self.group if g.is_integer]
        if sympy.false in laws:
            raise ValueError("`given` excludes the identity, a product or the image of a point")
        given = dict.fromkeys([*self.given, *(arguments.replaced(x, first) for x in self.given)])
        return prove(sympy.And(*laws), given=list(given), timeout=timeout)

    def _element(self, values: Any) -> dict[Any, Any]:
        return dict(zip(self.group, values, strict=True))

    def _second_element(self) -> dict[Any, Any]:
        """A primed copy of each group parameter."""
        parts = sympy.Tuple(*self.mapping, *self.mapping.values(), *self.group, *self.given)
        taken, copies = {symbol.name for symbol in parts.free_symbols}, []
        for symbol in self.group:
            name = symbol.name
            while name in taken:
                name += "'"
            taken.add(name)
            copies.append(sympy.Symbol(name, **symbol.assumptions0))
        return self._element(copies)

    def _product(self, first: Mapping[Any, Any]) -> dict[Any, Any]:
        g, h = sympy.ImmutableMatrix(self.group), sympy.ImmutableMatrix(list(first.values()))
        if self.compose is None and any(value != 0 for value in self.identity):
            raise ValueError(
                "the identity is not 0, so the group's law is not addition. Pass `compose`, such "
                "as lambda g, h: [g[0] * h[0]]"
            )
        law = g + h if self.compose is None else self.compose(g, h)
        return self._element(arguments.column(law, "what `compose` returns", len(g), "parameter"))


def invariant(expression: Any, action: Action, timeout: float = 10) -> Verdict:
    """A verdict: f(g·x) = f(x) for every element and point. f is a scalar or a matrix.

    >>> import covarify as cv, sympy
    >>> a, b, w = sympy.symbols("a b w")
    >>> shift = cv.Action({a: a + w, b: b + w}, group=[w], identity=[0])
    >>> print(cv.invariant(a - b, shift).status, cv.invariant(a + b, shift).status)
    proved refuted
    """
    entries = _entries(expression, "the expression")
    _check_function(entries, action)
    moved = [at(entry, action.mapping) for entry in entries]
    return prove(all_equal(moved, entries), given=action.given, timeout=timeout)


def equivariant(
    mapping: Any, action: Action, output_action: Action | None = None, timeout: float = 10
) -> Verdict:
    """A verdict: F(g·x) = g·F(x), where `output_action`, by default `action`, moves F(x).

    F is a list, a column or a dict, with a formula for each coordinate of the output.

    >>> import covarify as cv, sympy
    >>> a, b, w = sympy.symbols("a b w")
    >>> shift = cv.Action({a: a + w, b: b + w}, group=[w], identity=[0])
    >>> print(cv.equivariant([b, a], shift).status, cv.equivariant([2 * a, b], shift).status)
    proved refuted
    """
    target = action if output_action is None else output_action
    _check_function([], target)
    if isinstance(mapping, Mapping):
        if set(mapping) != set(target.mapping):
            raise ValueError(f"the mapping's keys must be {arguments.names(target.mapping)}")
        mapping = [mapping[symbol] for symbol in target.mapping]
    outputs = list(arguments.column(mapping, "the mapping", len(target.mapping), "output"))
    _check_function(outputs, action)
    if target.group != action.group or target.identity != action.identity:
        raise ValueError("the two actions must have the same `group` and `identity`")
    values = dict(zip(target.mapping, outputs, strict=True))
    moved_first = [at(output, action.mapping) for output in outputs]
    goal = all_equal(moved_first, [at(image, values) for image in target.mapping.values()])
    given = [*action.given, *(field_claims.holds_at(each, values) for each in target.given)]
    if sympy.false in given:
        raise ValueError("the mapping's values never meet the `given` of the output's action")
    return prove(goal, given=list(dict.fromkeys(given)), timeout=timeout)


def conserved(
    quantity: Any, field: Any, coordinates: Any, given: Any = (), timeout: float = 10
) -> Verdict:
    """A verdict: wherever `given` holds, the derivative of `quantity` along `field` is 0.

    >>> import covarify as cv, sympy
    >>> u, v = sympy.symbols("u v")
    >>> print(cv.conserved(u**2 - v**2, [v, u], [u, v]).status)
    proved
    """
    coordinates = field_claims.continuous(coordinates, "`coordinates`")
    field = arguments.column(field, "the field", len(coordinates), "coordinate")
    entries = _entries(quantity, "the quantity")
    arguments.refuse_namesakes(*coordinates, field, *entries)
    rates = [field_claims.along(field, entry, coordinates) for entry in entries]
    return prove(all_equal(rates, [0] * len(rates)), given=given, timeout=timeout)


def _entries(value: Any, role: str) -> list[Any]:
    parts = list(value) if isinstance(value, list | tuple) else [value]
    exact = [arguments.exact(part, role) for part in parts]
    entries = [entry for part in exact for entry in (part if part.is_Matrix else [part])]
    if not entries:
        raise ValueError(f"{role} has no entries")
    return entries


def _check_function(entries: list[Any], action: Any) -> None:
    """Refuse what is no function of the point that `action` moves."""
    if not isinstance(action, Action):
        raise TypeError(f"the action must be a cv.Action, not a {type(action).__name__}")
    arguments.refuse_namesakes(*entries, *action.mapping, *action.mapping.values(), *action.group)
    arguments.refuse_shared(
        sympy.Tuple(*entries).free_symbols,
        action.group,
        "the formula uses the group parameter {}. Give one of the two another name",
    )
