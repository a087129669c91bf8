"""Derivatives and substitutions, worked out by rules that are independent of the kernel's."""

from collections.abc import Callable

from ..symbolic.kernel.meaning import Witness, slot
from ..symbolic.kernel.terms import (
    HALF,
    ONE,
    PI,
    ZERO,
    Term,
    equal,
    fold,
    make,
    number,
    product,
    rebuild,
    replace,
    total,
    whole_number,
    zero_like,
)
from .operators import Unsupported

_SLOPES: dict[str, Callable[[Term], Term]] = {
    "exp": lambda x: make("exp", x),
    "log": lambda x: x**-1,
    "sin": lambda x: make("cos", x),
    "cos": lambda x: -make("sin", x),
    "tan": lambda x: make("sec", x) ** 2,
    "cot": lambda x: -(make("csc", x) ** 2),
    "sec": lambda x: make("sec", x) * make("tan", x),
    "csc": lambda x: -make("csc", x) * make("cot", x),
    "sinh": lambda x: make("cosh", x),
    "cosh": lambda x: make("sinh", x),
    "tanh": lambda x: make("sech", x) ** 2,
    "coth": lambda x: -(make("csch", x) ** 2),
    "sech": lambda x: -make("sech", x) * make("tanh", x),
    "csch": lambda x: -make("csch", x) * make("coth", x),
    "asin": lambda x: ((1 - x) * (1 + x)) ** -HALF,
    "acos": lambda x: -(((1 - x) * (1 + x)) ** -HALF),
    "atan": lambda x: (1 + x**2) ** -1,
    "asinh": lambda x: (1 + x**2) ** -HALF,
    "acosh": lambda x: ((x - 1) * (x + 1)) ** -HALF,
    "atanh": lambda x: ((1 - x) * (1 + x)) ** -1,
    "erf": lambda x: 2 * PI**-HALF * make("exp", -(x**2)),
    "erfc": lambda x: -2 * PI**-HALF * make("exp", -(x**2)),
    "abs": lambda x: make("sign", x),
    "sigmoid": lambda x: make("sigmoid", x) * make("sigmoid", -x),
    "softplus": lambda x: make("sigmoid", x),
    "relu": lambda x: make("relu", make("sign", x)),
    **dict.fromkeys(("floor", "ceiling", "sign"), lambda x: ZERO),
}


def _polygamma(order: Term, x: Term) -> Term:
    return make("unknown", order, x, data=("polygamma", (0, 0), "real"))


# By a special function's name and slot, from the application and its arguments.
_SPECIAL_SLOPES: dict[tuple[str, int], Callable[..., Term]] = {
    ("gamma", 0): lambda term, x: term * _polygamma(ZERO, x),
    ("factorial", 0): lambda term, x: term * _polygamma(ZERO, x + 1),
    ("loggamma", 0): lambda term, x: _polygamma(ZERO, x),
    ("polygamma", 1): lambda term, order, x: _polygamma(order + 1, x),
    ("lowergamma", 1): lambda term, a, x: x ** (a - 1) * make("exp", -x),
    ("uppergamma", 1): lambda term, a, x: -(x ** (a - 1)) * make("exp", -x),
    ("atan2", 0): lambda term, y, x: x / (x**2 + y**2),
    ("atan2", 1): lambda term, y, x: -y / (x**2 + y**2),
}


def differentiate(root: Term, variable: Term) -> Term:
    def visit(term: Term, slopes: list[Term | None]) -> Term | None:
        if term is variable:
            return ONE
        return chain_rule(term, slopes) if term.sort != "f" and any(slopes) else None

    return fold(root, visit) or zero_like(root)


def chain_rule(term: Term, slopes: list[Term | None]) -> Term:
    """The derivative of a term, from those of its arguments. None stands for 0."""
    operator, arguments = term.operator, term.arguments
    moving = {index: slope for index, slope in enumerate(slopes) if slope}
    if operator == "add":
        return total(moving.values())
    if operator == "multiply":
        return total(
            product([*arguments[:index], slope, *arguments[index + 1 :]])
            for index, slope in moving.items()
        )
    if operator == "power" and term.sort == "m":
        base, count = arguments[0], whole_number(arguments[1]) or 0
        summands = (base**left * moving[0] * base ** (count - 1 - left) for left in range(count))
        return total(summands, zero_like(term))
    if operator == "inverse":
        return -(term * moving[0] * term)
    if operator == "determinant":
        return term * make("trace", make("inverse", arguments[0]) * moving[0])
    if operator in ("max", "min"):
        result = slopes[0] or ZERO
        for argument, slope in zip(arguments[1:], slopes[1:], strict=True):
            result = make("if", equal(argument, term), slope or ZERO, result)
        return result
    if operator in ("if", "transpose", "trace", "entry", "matrix"):
        parts = [
            argument if argument.sort == "f" else moving.get(index, ZERO)
            for index, argument in enumerate(arguments)
        ]
        return rebuild(term, parts)
    return total(_partial(term, index) * slope for index, slope in moving.items())


def _partial(term: Term, index: int) -> Term:
    if term.operator in _SLOPES:
        return _SLOPES[term.operator](*term.arguments)
    if term.operator == "power":
        base, exponent = term.arguments
        if index == 1:
            return term * make("log", base)
        lowered = number(exponent.data - 1) if exponent.operator == "number" else exponent - 1
        return ZERO if exponent is ZERO else exponent * base**lowered
    if term.operator not in ("apply", "unknown"):
        raise Unsupported(f"a derivative cannot be taken through {term.operator}")
    name, orders, sign = term.data
    if term.operator == "unknown" and (name, index) in _SPECIAL_SLOPES and not any(orders):
        return _SPECIAL_SLOPES[name, index](term, *term.arguments)
    raised = (*orders[:index], orders[index] + 1, *orders[index + 1 :])
    return make(term.operator, *term.arguments, data=(name, raised, sign))


def work_out(root: Term, *, keep_domains: bool = False) -> Term:
    """The term without `derivative` and `substitute`.

    With `keep_domains`, a derivative is undefined wherever the thing differentiated is.
    """

    def visit(term: Term, parts: list[Term]) -> Term:
        if term.operator == "substitute":
            value = replace(parts[0], dict(zip(parts[1::2], parts[2::2], strict=True)))
            needed = parts[2::2]
        elif term.operator == "derivative":
            value, needed = differentiate(*parts), parts[:1]
        else:
            return rebuild(term, parts)
        for part in needed if keep_domains else ():
            value = make("if", make("defined", part), value, make("undefined"))
        return value

    return fold(root, visit)


def with_bodies(root: Term, bodies: Witness) -> Term:
    """Put in the body of each undefined function, which is a term in `slot(0)`, `slot(1)`..."""

    def visit(term: Term, parts: list[Term]) -> Term:
        if term.operator != "apply":
            return rebuild(term, parts)
        name, orders, _ = term.data
        if name not in bodies:
            raise Unsupported(f"no value is given for {name}")
        body = bodies[name]
        for index, order in enumerate(orders):
            for _ in range(order):
                body = differentiate(body, slot(index))
        return replace(body, {slot(index): part for index, part in enumerate(parts)})

    return fold(root, visit)
