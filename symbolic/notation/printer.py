"""What plain text and LaTeX share: which form each term takes, and where brackets go."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from flint import arb, ctx

from ..kernel.terms import ONE, VARIABLES, Term, subterms
from .spellings import SPELLINGS, Spelling

LOGIC, RELATION, SUM, PRODUCT, POWER, ATOM = range(6)
MOST_DIGITS = 60


class Factors(NamedTuple):
    """A printed product: its sign, and what stands above and below the line."""

    negative: bool
    above: tuple[str, ...]
    below: tuple[str, ...] = ()


class Call(NamedTuple):
    """A printed function of matrices, or a derivative of one, at its inputs."""

    head: str
    inputs: tuple[Term, ...]
    texts: tuple[str, ...]
    order: int = 0  # Of the derivative, if the one input is a scalar.

    def holds_alone(self, variables: Sequence[Term]) -> bool:
        """Whether each variable is one whole input, and occurs nowhere else."""
        others = subterms(*(each for each in self.inputs if each not in variables))
        return all(self.inputs.count(each) == 1 and each not in others for each in variables)


class Text(NamedTuple):
    """A printed term. `binding` says how tightly it holds together without brackets."""

    text: str
    binding: int = ATOM
    factors: Factors | None = None  # For a product or a fraction, so that a larger one joins it.
    derivative: tuple[tuple[str, ...], str] | None = None  # The variables, and the body.
    call: Call | None = None
    inner: tuple[str, ...] = ()  # Its blocks or entries, a variable's sizes, the indices of a δ.


class Notation(ABC):
    """Writes one term from its written arguments. A subclass gives the signs, as templates."""

    brackets: str
    bars: str
    prose: str
    rounded: str
    size: str
    index: str
    point: str
    choice: tuple[str, int]
    slope: str
    partial: str
    constants: dict[str, tuple[str, str]]  # Each one's letter, and what serves if that is taken.
    shows_sizes = False  # Those of I and 0.
    digits: int | None = MOST_DIGITS  # A number with more is rounded.

    @abstractmethod
    def name(self, term: Term) -> str: ...
    @abstractmethod
    def is_taken(self, letter: str) -> bool: ...
    @abstractmethod
    def sign(self, spelling: Spelling) -> str: ...
    @abstractmethod
    def raised(self, exponent: Any) -> str: ...
    @abstractmethod
    def root(self, base: Text) -> str: ...
    @abstractmethod
    def quotient(self, above: list[str], below: list[str]) -> str: ...
    @abstractmethod
    def matrix(self, rows: list[list[str]]) -> str: ...
    @abstractmethod
    def differentiated(self, name: str, orders: tuple[int, ...]) -> str: ...

    def within(self, part: Text, binding: int) -> str:
        return part.text if part.binding >= binding else self.brackets % part.text

    def write(self, term: Term, parts: Sequence[Text]) -> Text:
        spelling, texts = SPELLINGS[term.operator], [part.text for part in parts]
        if term.operator == "exp" and term.arguments[0] is ONE and not self.is_taken("e"):
            return Text("e")
        if term.operator == "trace" and term.arguments[0].rows is ONE:
            return Text(texts[0], parts[0].binding, call=parts[0].call)
        if term.operator == "abs" and "|" not in texts[0]:
            return Text(self.bars % texts[0])
        if term.operator == "delta":
            usual, other = self.constants["delta"]
            head = other if self.is_taken(usual) else usual
            return Text(head + self.brackets % ", ".join(texts), inner=tuple(texts))
        if spelling.form == "call":
            return Text(self.sign(spelling) + self.brackets % ", ".join(texts))
        if spelling.form == "suffix":
            return Text(self.within(parts[0], ATOM) + self.sign(spelling), POWER)
        if spelling.form == "property":
            return Text(texts[0] + self.sign(spelling), RELATION)
        if spelling.form == "infix":
            return self._infix(term, parts, self.sign(spelling))
        return self._own(term, parts, texts)

    def _own(self, term: Term, parts: Sequence[Text], texts: list[str]) -> Text:
        operator = term.operator
        if operator in VARIABLES:
            name, shape = self.name(term), tuple(self.within(size, PRODUCT) for size in parts)
            # The square of x^- must not read as x to the power −2.
            return Text(
                name,
                POWER if name.endswith(("^-", "^+", "^{-}", "^{+}", "^{-}}")) else ATOM,
                inner=shape,
            )
        if operator in ("apply", "unknown"):
            head = self.differentiated(self.name(term), term.data[1])
            return Text(head + self.brackets % ", ".join(texts))
        if operator in self.constants:
            usual, other = self.constants[operator]
            sizes = [self.within(part, PRODUCT) for part in parts]
            size = self.size % (sizes[0], sizes[-1]) if sizes and self.shows_sizes else ""
            return Text((other if self.is_taken(usual) else usual) + size)
        match operator:
            case "number":
                return self._number(term.data)
            case "add":
                return self._sum(parts)
            case "multiply":
                return self._product(parts)
            case "power":
                return self._power(term.arguments[1], *parts)
            case "derivative":
                return self._derivative(*parts)
            case "not":
                return Text(self.prose % "not " + self.brackets % texts[0], RELATION)
            case "matrix":
                width = term.data[1]
                rows = [texts[i : i + width] for i in range(0, len(texts), width)]
                return Text(self.matrix(rows), inner=tuple(texts))
            case "entry":
                return Text(self.within(parts[0], ATOM) + self.index % term.data)
            case "if":
                return Text(self.choice[0] % (texts[1], texts[0], texts[2]), self.choice[1])
            case "substitute":
                point = ", ".join(map(" = ".join, zip(texts[1::2], texts[2::2], strict=True)))
                return Text(self.point % (texts[0], point), ATOM if "(" in self.point else POWER)
        raise ValueError(f"{operator} has no printed form")

    def _infix(self, term: Term, parts: Sequence[Text], sign: str) -> Text:
        if not parts:
            return Text(self.prose % ("true" if term.operator == "and" else "false"))
        if term.sort != "f":
            return Text(f" {sign} ".join(self.within(part, POWER) for part in parts), SUM)
        texts = [
            part.text
            if inner.operator == term.operator in ("and", "or")
            else self.within(part, RELATION)
            for inner, part in zip(term.arguments, parts, strict=True)
        ]
        return Text(f" {sign} ".join(texts), LOGIC if term.arguments[0].sort == "f" else RELATION)

    def _number(self, value: Any) -> Text:
        """Its digits, with a long run of zeros as a power of ten."""
        sides = str(abs(value.p)), str(value.q)
        if self.digits and sum(len(side.rstrip("0")) for side in sides) > self.digits:
            with ctx.workprec(64):
                rough = self.rounded % arb(abs(value)).str(12, radius=False)
            return self._fraction(Factors(value < 0, (rough,)))

        def factors(text: str) -> tuple[str, ...]:
            zeros = len(text) - len(text.rstrip("0"))
            pieces = (text,) if zeros < 12 else (text[:-zeros], "10" + self.raised(zeros))
            return tuple(piece for piece in pieces if piece != "1")

        return self._fraction(Factors(value < 0, *map(factors, sides)))

    def _fraction(self, factors: Factors) -> Text:
        above, below = (sorted(side, key=lambda text: not text.isdecimal()) for side in factors[1:])
        text = self.quotient(above or ["1"], below)
        binding = SUM if factors.negative else ATOM if text.isdecimal() else PRODUCT
        return Text("-" * factors.negative + text, binding, factors)

    def _sum(self, parts: Sequence[Text]) -> Text:
        if len(parts) == 1:
            return parts[0]
        texts = [self.within(part, SUM) for part in parts]
        if texts[0].startswith("-"):
            texts.sort(key=lambda text: text.startswith("-"))
        rest = (f" - {text[1:]}" if text.startswith("-") else f" + {text}" for text in texts[1:])
        return Text(texts[0] + "".join(rest), SUM)

    def _product(self, parts: Sequence[Text]) -> Text:
        parts = [part for part in parts if part.text != "1"] or parts[:1]
        if len(parts) == 1:
            return parts[0]
        factors = [part.factors or Factors(False, (self.within(part, POWER),)) for part in parts]
        negative = sum(each.negative for each in factors) % 2 == 1
        above = tuple(text for each in factors for text in each.above)
        below = tuple(text for each in factors for text in each.below)
        return self._fraction(Factors(negative, above, below))

    def _power(self, exponent: Term, base: Text, written: Text) -> Text:
        if exponent.operator != "number" or exponent.data.height_bits() > 30:
            return Text(self.within(base, ATOM) + self.raised(written), POWER)
        if (value := exponent.data) == 1:
            return base
        size = int(abs(value).p) if value.q == 1 else Text(str(abs(value)), PRODUCT)
        if abs(value) * 2 == 1:
            text = self.root(base)
        else:
            text = self.within(base, POWER if size == 1 else ATOM) + self.raised(size)
        return self._fraction(Factors(False, (), (text,))) if value < 0 else Text(text, POWER)

    def _derivative(self, body: Text, variable: Text) -> Text:
        earlier, inner = body.derivative or ((), body.text)
        variables = (variable.text, *earlier)
        runs = (
            self.partial % (name + self.raised(len([*run]))) for name, run in groupby(variables)
        )
        text = self.slope % (self.raised(len(variables)), "".join(runs).strip(), inner)
        return Text(text, PRODUCT, derivative=(variables, inner))
