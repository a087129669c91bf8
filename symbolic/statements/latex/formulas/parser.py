"""Sums, products and brackets, and the state that the readers of all other forms share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NoReturn, TypeVar

from ....kernel.errors import Rejected
from ....kernel.terms import ONE, ZERO, Term, product, total
from ....kernel.variables import free_variables
from ...text import matrices, shapes
from ...text.constants import Constants
from ..source.atoms import Atom, Atoms, spelled
from ..source.commands import ADVICE, BARS, CLOSERS, CONDITIONS, PRODUCTS
from ..source.layout import MOST_NESTING
from . import factors, logic, points
from .context import Context
from .names import Declaration, Match
from .quantifiers import Link
from .sizes import OpenSizes

MOST_STEPS = 500_000
Result = TypeVar("Result")
Rule = Callable[["Parser"], Result]


class Parser:
    """Reads the atoms of one statement, by recursive descent."""

    def __init__(self, atoms: Atoms, context: Context) -> None:
        self.whole, self.context, self.names = atoms, context, context.names
        self.sizes = OpenSizes(self.names.of_kind("size"))
        self._steps = 0
        self.restart()

    def restart(self) -> None:
        self.atoms, self.position, self.last = self.whole, 0, self.whole[0]
        self.constants = Constants()
        self.bound: Mapping[str, Term] = {}  # By spelling.
        self.indices: dict[Term, set[Term | None]] = {}  # The sizes that each bound one indexes.
        self.notes: list[str] = []
        self.bars: list[str] = []  # Those that are open, inside the innermost bracket.
        self.is_operand = False  # Of a derivative, with no bracket around it.
        self.ended: set[Term] = set()  # The indices of the sums so far, in this bracket.
        self._depth, self._is_looking_ahead = 0, False

    def peek(self, ahead: int = 0) -> Atom | None:
        at = self.position + ahead
        return self.atoms[at] if at < len(self.atoms) else None

    def sees(self, *signs: str) -> bool:
        return (atom := self.peek()) is not None and atom.is_sign(*signs)

    def sees_word(self, *words: str) -> bool:
        atom = self.peek()
        return atom is not None and atom.kind in ("word", "text") and atom.text in words

    def take(self, count: int = 1) -> Atom:
        self._steps += count
        if self._steps > MOST_STEPS:
            self.last.refuse("this formula takes too long to read. Split it, or add brackets")
        if self.position + count > len(self.atoms):
            self.last.refuse(f"something is missing after {spelled([self.last])}")
        self.position += count
        self.last = self.atoms[self.position - 1]
        return self.last

    def takes(self, *signs: str) -> Atom | None:
        """A sign between values, which has no scripts."""
        if not self.sees(*signs):
            return None
        if self.take().has_scripts:
            self.last.refuse(f"{spelled([self.last])} is no known operation")
        return self.last

    def stuck(self, otherwise: str = "cannot stand here") -> NoReturn:
        atom = self.peek() or self.take()
        if atom.kind == "text" or self.sees_word(*CONDITIONS):
            atom.refuse(
                f"the words `{atom.text}` cannot be read here. A reason goes at the end of a line, "
                "all in \\text{...}, and a condition in a `given`"
            )
        fix = "matches nothing before it" if atom.nesting < 0 else ADVICE.get(atom.text, otherwise)
        atom.refuse(f"{atom.nucleus} {fix}")

    @contextmanager
    def nested(self) -> Iterator[None]:
        if self._depth >= MOST_NESTING:
            self.last.refuse(f"this is nested over {MOST_NESTING} deep. Name its parts")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    @contextmanager
    def enclosed(self, *bars: str) -> Iterator[None]:
        outer = self.bars, self.is_operand, self.ended
        self.bars, self.is_operand, self.ended = list(bars), False, set()
        try:
            yield
        finally:
            self.bars, self.is_operand, self.ended = outer

    @contextmanager
    def binding(self, variables: Mapping[str, Term], are_indices: bool = False) -> Iterator[None]:
        outer = self.bound, self.indices
        self.bound = {**self.bound, **variables}
        self.indices = {x: uses for x, uses in self.indices.items() if x not in variables.values()}
        self.indices |= {each: set() for each in variables.values() if are_indices}
        try:
            yield
        finally:
            self.bound, self.indices = outer

    def inside(self, atoms: Sequence[Atom], rule: Rule[Result], leftover: str = "") -> Result:
        """Read all of a script, or of a part."""
        if not atoms:
            self.last.refuse(f"a part of {spelled([self.last])} is empty")
        outer = self.atoms, self.position, self.last
        self.atoms, self.position = tuple(atoms), 0
        try:
            with self.enclosed():
                result = rule(self)
            if self.peek():
                self.last.refuse(leftover) if leftover else self.stuck()
            self.last = outer[2]
        finally:
            self.atoms, self.position = outer[:2]
        return result

    def value(self, atoms: Sequence[Atom]) -> Term:
        return shapes.value(self.inside(atoms, Parser.sum))

    def scalar(self, atoms: Sequence[Atom]) -> Term:
        return shapes.scalar(self.value(atoms))

    def declared_name(self) -> tuple[Declaration, Match] | None:
        """The declared name that comes next, unless a bound variable hides it."""
        match = self.names.match(self.atoms, self.position)
        if match is None or match.spelling in self.bound:
            return None
        declaration = self.names.declared[match.spelling]
        if declaration.kind == "twice":
            raise Rejected(f"{match.spelling} may mean either of two SymPy objects. Rename one")
        for index in declaration.labels.intersection(self.bound):
            if self.bound[index] in self.indices:
                raise Rejected(
                    f"{match.spelling} is declared as one name, so it does not vary with {index}. "
                    "Declare it without the index, as a vector, a sequence or a function"
                )
        return declaration, match

    def factor(self) -> Term:
        return factors.factor(self)

    def links(self) -> list[Link]:
        return logic.links(self)

    def formula(self) -> Term:
        return shapes.claim(logic.formula_or_value(self))

    def listed(self) -> list[Term]:
        """What is in the bracket that comes next. `last` is then its closer."""
        opener = self.take()
        if opener.has_scripts:
            opener.refuse(f"{spelled([opener])} has a script before its content")
        with self.enclosed():
            parts = [logic.formula_or_value(self)]
            while self.takes(",", ";"):
                parts.append(logic.formula_or_value(self))
        if not self.peek():
            opener.refuse(f"a {opener.text} is not closed")
        if not self.sees(CLOSERS[opener.text]):
            self.stuck(f"cannot stand inside {opener.text} {CLOSERS[opener.text]}")
        self.take()
        return parts

    def sum(self) -> Term:
        self.ended = set()
        signs, terms = [self._signs()], [self.term()]
        while self.sees("+", "-"):
            ended = set() if self.names.are_open else set(self.ended)
            signs.append(self._signs())
            terms.append(self.term())
            for index in ended.intersection(free_variables(terms[-1]) if ended else ()):
                raise Rejected(
                    f"{index.data} occurs after its sum has ended: a sum covers one term, so "
                    "bracket it"
                )
        if len(terms) == 1 and signs[0] > 0:
            return terms[0]
        fitted = zip(signs, self.sizes.alike(list(map(shapes.value, terms))), strict=True)
        record = self.constants.record
        return record(total(record(-term) if sign < 0 else term for sign, term in fitted))

    def _signs(self) -> int:
        result = 1
        while sign := self.takes("+", "-"):
            result = -result if sign.text == "-" else result
        return result

    def term(self, first: Term | None = None) -> Term:
        """Juxtaposition, ⋅ and / bind before ⊗ and ⊙."""
        parts, signs = [self._product(first)], set()
        while sign := self.takes("⊗", "⊙"):
            signs.add(sign.text)
            parts.append(self._product())
        if len(signs) > 1:
            raise Rejected("bracket what is meant: (A ⊗ B) ⊙ C, or A ⊗ (B ⊙ C)")
        if "⊗" in signs:
            return matrices.kronecker(*parts)
        if signs and all(shapes.lowered(part).shape is None for part in parts):
            return shapes.multiplied(parts)
        return matrices.same_shaped("hadamard", *self.sizes.alike(parts)) if signs else parts[0]

    def term_ahead(self) -> Term | None:
        """The factors that follow, which stay unread. Inside one look ahead there is no other."""
        if self._is_looking_ahead or not self.starts_a_factor():
            return None
        position, last, self._is_looking_ahead = self.position, self.last, True
        try:
            return self.term()
        finally:
            self.position, self.last, self._is_looking_ahead = position, last, False

    def _product(self, first: Term | None = None) -> Term:
        done, is_dotted = self._run(first), False
        while sign := self.takes("⋅", "×", "*", "/"):
            is_negative = self._signs() < 0
            if sign.text == "/":
                more = [self._divisor()]
            else:
                more = self._run()
                left, right = self.sizes.multiplied(done), self.sizes.multiplied(more)
                if sign.text == "*" and shapes.lowered(left).shape and shapes.lowered(right).shape:
                    raise Rejected(
                        "* between matrices has several meanings. Write AB or A \\odot B"
                    )
                if sign.text == "⋅" and _is_column(right) and (is_dotted or _is_column(left)):
                    if is_dotted:
                        raise Rejected("bracket the inner product: (x ⋅ y) z, or x (y ⋅ z)")
                    done, more, is_dotted = [self.inner_product(left, right)], [], True
            done += [-ONE] * is_negative + more
        return self.constants.record(self.sizes.multiplied(done)) if done[1:] else done[0]

    def _divisor(self) -> Term:
        divisor = self.factor()
        if self.starts_a_factor():
            raise Rejected("does a/bc divide by c too? Write \\frac{a}{bc}, or \\frac{a}{b}c")
        return self.reciprocal(divisor)

    def reciprocal(self, divisor: Term) -> Term:
        if shapes.lowered(shapes.value(divisor)).shape:
            raise Rejected(f"cannot divide by {shapes.describe(divisor)}. Multiply by its inverse")
        is_a_product = divisor.operator == "multiply" and not divisor.shape
        return product(map(shapes.reciprocal, divisor.arguments if is_a_product else [divisor]))

    def inner_product(self, left: Term, right: Term) -> Term:
        if ZERO in (left, right):
            left, right = self.sizes.alike([left, right])
        return matrices.same_shaped("dot", *self.sizes.alike([*map(shapes.matrix, (left, right))]))

    def _run(self, first: Term | None = None) -> list[Term]:
        """Factors that stand side by side."""
        run = [first] if first else []
        while not run or self.starts_a_factor():
            start = self.peek()
            is_number = run and self.last.kind == "number" and not self.last.has_scripts
            if is_number and start and start.kind == "number" and start.nucleus == start.text:
                start.refuse("write a number without spaces, or put \\cdot between two")
            factor = self.factor()
            if self.sees("at") and not self.is_operand:
                factor = points.after_a_bar(self, factor, run, bool(start and start.nesting))
            run.append(factor)
        return run

    def starts_a_factor(self) -> bool:
        atom = self.peek()
        if atom is None or not atom.starts_a_value or self.sees_word(*logic.KEYWORDS):
            return False
        is_closer = atom.is_sign(*BARS) and not atom.side and self.bars[-1:] == [atom.text]
        return not is_closer

    def continues_a_term(self) -> bool:
        return self.starts_a_factor() or self.sees(*PRODUCTS)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)


def _is_column(term: Term) -> bool:
    return term.shape is not None and term.columns is ONE and term.rows is not ONE
