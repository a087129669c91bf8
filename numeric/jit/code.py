"""One function of LLVM's assembly language, written by computing with its values as with arrays.

A value answers NumPy's functions by writing their instructions. So the loop takes its formulas from
the same rows as the NumPy code. The text holds only numbers, and names made here.
"""

import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from .machine import Native, Processor

FLOAT, WHOLE, TRUTH, POINTER = "double", "i64", "i1", "ptr"


class Lacking(Exception):
    """The loop has no form of something that the model needs."""


def type_of(kind: str, width: int) -> str:
    return kind if width == 1 else f"<{width} x {kind}>"


class Value(np.lib.mixins.NDArrayOperatorsMixin):
    """`width` numbers of one kind. A pointer counts in steps of eight bytes."""

    def __init__(self, code: "Code", name: str, kind: str, width: int = 1) -> None:
        self.code, self.name, self.kind, self.width = code, name, kind, width
        self.type = type_of(kind, width)

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **options: Any) -> Any:
        function = _OPERATIONS.get(ufunc.__name__) or self.code.functions.get(ufunc.__name__)
        if function is None or method != "__call__" or options:
            raise Lacking(ufunc.__name__)
        return function(*operands)

    def __array_function__(self, function: Any, types: Any, operands: Any, options: Any) -> Any:
        if function is not np.where:
            raise Lacking(function.__name__)
        (condition,), (yes, no) = alike(operands[:1], TRUTH, self), alike(operands[1:], like=self)
        return yes.derive(f"select {condition}, {yes}, {no}")

    def __array__(self, *options: Any, **more: Any) -> Any:
        raise Lacking("an array")

    def derive(self, instruction: str, kind: str | None = None) -> "Value":
        return self.code.emit(instruction, kind or self.kind, self.width)

    def view(self, kind: str) -> Any:
        """The same bits."""
        return self.derive(f"bitcast {self} to {type_of(kind, self.width)}", kind)

    def load(self, width: int = 1, kind: str = FLOAT) -> "Value":
        return self.code.emit(f"load {type_of(kind, width)}, {self}, align 8", kind, width)

    def store(self, value: "Value") -> None:
        self.code.write(f"store {value}, {self}, align 8")

    def spread(self, width: int) -> "Value":
        vector = type_of(self.kind, width)
        first = self.code.emit(f"insertelement {vector} poison, {self}, i32 0", self.kind, width)
        return first.shuffle(first, [0] * width)

    def shuffle(self, other: "Value", places: Sequence[int]) -> "Value":
        mask = f"<{len(places)} x i32> <{', '.join(f'i32 {place}' for place in places)}>"
        return self.code.emit(f"shufflevector {self}, {other}, {mask}", self.kind, len(places))


class Code:
    """`functions` has, by NumPy's names, those that are more than an instruction or two."""

    def __init__(
        self,
        processor: Processor,
        arguments: Sequence[tuple[str, int]],
        functions: Mapping[str, Callable[..., Any]] = {},
    ) -> None:
        self.processor, self.functions = processor, functions
        self.arguments = [Value(self, f"%a{k}", *each) for k, each in enumerate(arguments)]
        self.results_of_calls: dict[Any, list[Value]] = {}
        self._lines, self._block, self._count = ["start:"], "start", 0
        self._globals: dict[str, None] = {}
        self._callees: set[Native] = set()

    def _name(self) -> str:
        self._count += 1
        return f"v{self._count}"

    def _enter(self, block: str) -> None:
        self._block = block
        self.write(f"{block}:")

    def write(self, line: str) -> None:
        self._lines.append(line)

    def emit(self, instruction: str, kind: str, width: int = 1) -> Value:
        value = Value(self, f"%{self._name()}", kind, width)
        self.write(f"{value.name} = {instruction}")
        return value

    def constant(self, number: Any, kind: str, width: int = 1) -> Value:
        if kind == FLOAT:
            text = f"0x{struct.pack('>d', number).hex()}"
        else:
            text = str(int(number != 0 if kind == TRUTH else number))
        return Value(self, text if width == 1 else f"splat ({kind} {text})", kind, width)

    def table(self, numbers: Sequence[int]) -> Value:
        name, entries = f"@{self._name()}", ", ".join(f"i64 {int(each)}" for each in numbers)
        self._globals[f"{name} = private constant [{len(numbers)} x i64] [{entries}]"] = None
        return Value(self, name, POINTER)

    def intrinsic(self, name: str, returned: str, *operands: Value) -> str:
        """The instruction that calls one of LLVM's own functions."""
        types = ", ".join(operand.type for operand in operands)
        self._globals[f"declare {returned} @llvm.{name}({types})"] = None
        return f"call {returned} @llvm.{name}({', '.join(map(str, operands))})"

    def call(self, callee: Native, count: int, *operands: Value) -> list[Value]:
        """`callee` returns `count` values, of the type of its first operand."""
        self._callees.add(callee)
        first, address = operands[0], f"inttoptr (i64 {callee.address} to ptr)"
        returned = _record([first] * count)
        record = self.emit(f"call {returned} {address}({', '.join(map(str, operands))})", returned)
        return [first.derive(f"extractvalue {record}, {index}") for index in range(count)]

    @contextmanager
    def loop(
        self, start: Any, stop: Any, step: int = 1, carried: list[Value] | None = None
    ) -> Iterator[Value]:
        """Like `range`. The body reads and replaces the items of `carried`, which outlive it."""
        carried = [] if carried is None else carried
        first = [start if isinstance(start, Value) else self.constant(start, WHOLE), *carried]
        before, head, body, after = self._block, self._name(), self._name(), self._name()
        self.write(f"br label %{head}")
        self._enter(head)
        place = len(self._lines)
        index, *current = (value.derive("phi") for value in first)
        self.write(f"br {index < stop}, label %{body}, label %{after}")
        self._enter(body)
        carried[:] = current
        # Hidden from LLVM's strength reduction, which is slow and has nothing to gain here.
        yield index.derive(f'call i64 asm "", "=r,0"({index})')
        for line, (old, new) in enumerate(zip(first, [index + step, *carried], strict=True), place):
            self._lines[line] += (
                f" {old.type} [{old.name}, %{before}], [{new.name}, %{self._block}]"
            )
        self.write(f"br label %{head}")
        self._enter(after)
        carried[:] = current

    def unless(
        self, usual: Value, values: Sequence[Any], otherwise: Callable[[], Sequence[Value]]
    ) -> list[Value]:
        """`values` in the usual lanes. `otherwise` is computed only if there is another lane."""
        always = self.intrinsic(f"vector.reduce.and.v{usual.width}i1", TRUTH, usual)
        before, rare, after = self._block, self._name(), self._name()
        self.write(f"br {self.emit(always, TRUTH)}, label %{after}, label %{rare}")
        self._enter(rare)
        mixed: list[Any] = [np.where(usual, *x) for x in zip(values, otherwise(), strict=True)]
        self.write(f"br label %{after}")
        self._enter(after)
        return [
            old.derive(f"phi {old.type} [{old.name}, %{before}], [{new.name}, %{rare}]")
            for old, new in zip(values, mixed, strict=True)
        ]

    def compile(self, results: Sequence[Value] = ()) -> Native:
        returned, record = _record(results), "poison"
        for index, result in enumerate(results):
            record = self.emit(f"insertvalue {returned} {record}, {result}, {index}", returned).name
        head = f"define {returned} @main({', '.join(map(str, self.arguments))}) nounwind {{"
        lines = [*self._globals, head, *self._lines, f"ret {returned} {record}", "}"]
        return Native("\n".join(lines), self.processor, self._callees)


def _record(values: Sequence[Value]) -> str:
    return f"{{{', '.join(value.type for value in values)}}}"


def alike(operands: Sequence[Any], kind: str | None = None, like: Any = None) -> list[Value]:
    """Numbers and values as values of one type, by default that of the first value, or floats."""
    values = [operand for operand in operands if isinstance(operand, Value)]
    kind = kind or (WHOLE if values and values[0].kind == WHOLE else FLOAT)
    like = values[0] if values else like

    def converted(operand: Any) -> Any:
        if not isinstance(operand, Value):
            return like.code.constant(operand, kind, like.width)
        if operand.kind == kind:
            return operand
        if kind == TRUTH:
            return operand != 0
        return operand.derive(f"uitofp {operand} to {type_of(kind, operand.width)}", kind)

    return [converted(operand) for operand in operands]


def builtin(name: str, *operands: Any) -> Any:
    """LLVM's function of floats. One that is no instruction is taken from the C library."""
    first, *rest = alike(operands, FLOAT)
    return first.derive(first.code.intrinsic(f"{name}.v{first.width}f64", first.type, first, *rest))


def _binary(for_floats: str, for_wholes: str, result: str | None, *operands: Any) -> Value:
    if isinstance(operands[0], Value) and operands[0].kind == POINTER:
        (steps,) = alike(operands[1:], WHOLE, operands[0])
        return operands[0].derive(f"getelementptr double, {operands[0]}, {steps}")
    left, right = alike(operands)
    instruction = for_wholes if left.kind == WHOLE else for_floats
    return left.derive(f"{instruction} {left}, {right.name}", result)


def _bitwise(instruction: str, *operands: Any) -> Value:
    is_whole = any(isinstance(operand, Value) and operand.kind == WHOLE for operand in operands)
    left, right = alike(operands, WHOLE if is_whole else TRUTH)
    return left.derive(f"{instruction} {left}, {right.name}")


def _negative(operand: Value) -> Value:
    (value,) = alike([operand], FLOAT)
    return value.derive(f"fneg {value}")


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "add": partial(_binary, "fadd", "add", None),
    "subtract": partial(_binary, "fsub", "sub", None),
    "multiply": partial(_binary, "fmul", "mul", None),
    "divide": partial(_binary, "fdiv", "sdiv", None),
    "equal": partial(_binary, "fcmp oeq", "icmp eq", TRUTH),
    "not_equal": partial(_binary, "fcmp une", "icmp ne", TRUTH),
    "less": partial(_binary, "fcmp olt", "icmp slt", TRUTH),
    "less_equal": partial(_binary, "fcmp ole", "icmp sle", TRUTH),
    "greater": partial(_binary, "fcmp ogt", "icmp sgt", TRUTH),
    "greater_equal": partial(_binary, "fcmp oge", "icmp sge", TRUTH),
    **dict.fromkeys(("logical_and", "bitwise_and"), partial(_bitwise, "and")),
    **dict.fromkeys(("logical_or", "bitwise_or"), partial(_bitwise, "or")),
    **dict.fromkeys(("logical_not", "invert"), partial(_bitwise, "xor", -1)),
    "bitwise_xor": partial(_bitwise, "xor"),
    "left_shift": partial(_bitwise, "shl"),
    "right_shift": partial(_bitwise, "lshr"),
    "negative": _negative,
    "absolute": partial(builtin, "fabs"),
    **{name: partial(builtin, name) for name in ("sqrt", "floor", "ceil", "copysign")},
    "square": lambda x: x * x,
    "sign": lambda x: np.where(x == 0, 0.0, np.where(x == x, np.copysign(1.0, x), x)),
    "maximum": lambda x, y: np.where((x > y) | (x != x), x, y),
    "minimum": lambda x, y: np.where((x < y) | (x != x), x, y),
}
