"""The printed forms of norms, blocks, binders, and functions of matrices with their derivatives."""

import re
from abc import abstractmethod
from collections.abc import Sequence

from ..kernel.terms import (
    CLASSES,
    MEANS,
    MEASURES,
    NAMING,
    ONE,
    TRUE,
    VARIABLES,
    ZERO,
    Term,
    entries_moved,
    inputs_of,
    subterms,
)
from .printer import ATOM, POWER, PRODUCT, RELATION, Call, Notation, Text
from .spellings import SPELLINGS

_LIKE_A_TRANSPOSE = ("T", "-T")


class MatrixNotation(Notation):
    """Writes the operators whose spelling has the form "template"."""

    templates: dict[str, tuple[str, int]]  # With $0 for the first argument, and so on.

    @abstractmethod
    def blocks(self, rows: Sequence[Sequence[str]]) -> str: ...
    @abstractmethod
    def lowered(self, number: int) -> str: ...

    def fill(self, form: str, *texts: str) -> Text:
        template, binding = self.templates[form]
        return Text(re.sub(r"\$(\d)", lambda match: texts[int(match[1])], template), binding)

    def write(self, term: Term, parts: Sequence[Text]) -> Text:
        if call := self._call(term, parts):
            return Text(self._head(call) + self.brackets % ", ".join(call.texts), call=call)
        if SPELLINGS[term.operator].form != "template":
            return super().write(term, parts)
        form = self._binder if term.operator in NAMING else self._structured
        return form(term, parts, [part.text for part in parts])

    def _structured(self, term: Term, parts: Sequence[Text], texts: list[str]) -> Text:
        operator, arguments = term.operator, term.arguments
        if operator in ("beside", "above"):
            texts = [
                part.inner[0] if block.operator == "matrix" and len(part.inner) == 1 else part.text
                for block, part in zip(arguments, parts, strict=True)
            ]
        match operator:
            case "element" if arguments[0].columns is ONE and arguments[2] is ZERO:
                return self.fill("component", self.within(parts[0], ATOM), texts[1])
            case "element":
                return Text(self.within(parts[0], ATOM) + self.index % tuple(texts[1:]))
            case "norm" if arguments[0].columns is not ONE:
                return self.fill("frobenius_norm", *texts)
            case "ones" if term.columns is ONE:
                return self.fill("column_of_ones", *texts)
            case "ones":
                return self.fill(operator, *(self.within(part, PRODUCT) for part in parts))
            case "band":
                return self.fill(operator, texts[0], ", ".join(texts[1:]))
            case "beside":
                return Text(self.blocks([texts]), inner=tuple(texts))
            case "above":
                rows = [
                    (row.operator == "beside" and part.inner) or (text,)
                    for row, part, text in zip(arguments, parts, texts, strict=True)
                ]
                is_grid = len(set(map(len, rows))) == 1
                return Text(self.blocks(rows if is_grid else [[text] for text in texts]))
            case "power_of" if _is_plain_power(*arguments) and texts[1] not in _LIKE_A_TRANSPOSE:
                is_count = texts[1].isdecimal() and texts[1] != "1"
                raised = self.raised(int(texts[1]) if is_count else parts[1])
                return Text(self.within(parts[0], ATOM) + raised, POWER)
            case "power_of":
                operator = "whole_power"
            case "bound" | "bound_matrix":
                return self.fill("bound", str(term.data))
        if operator in self.templates:
            return self.fill(operator, *texts)
        return Text(self.prose % operator.replace("_", " ") + self.brackets % ", ".join(texts))

    def _binder(self, term: Term, parts: Sequence[Text], texts: list[str]) -> Text:
        operator, (body, variable, *rest) = term.operator, term.arguments
        if operator in MEANS:
            return self.fill(operator, texts[0], self._together(texts[1:]))
        if operator in MEASURES:
            declared = self.fill(operator, self._together(list(map(self._shaped, parts[1:]))))
            inside = self.within(parts[0], RELATION)
            return declared if body is TRUE else self.fill("supported", declared.text, inside)
        if operator in ("forall", *CLASSES):
            constants = (self.within(part, ATOM) for part in parts[3:])
            over = self._shaped(parts[1]) if operator == "forall" else self._in_space(parts[1])
            if rest[0] is not TRUE:
                over = self.fill("guarded", over, self.within(parts[2], RELATION)).text
            return self.fill(operator, texts[0], over, *constants)
        if operator == "map" and body.arguments == (variable,):
            bracketed = self.brackets % texts[1]
            if texts[0].endswith(bracketed) and parts[0].binding == ATOM:
                return Text(f"{texts[0].removesuffix(bracketed)}.{self.brackets % texts[2]}")
        if operator == "tabulate" and term.columns is ONE and rest[0] not in subterms(body):
            is_unit = body.operator == "delta" and body.arguments[0] is variable and parts[0].inner
            if is_unit and variable not in subterms(body.arguments[1]):
                return self.fill("unit", parts[0].inner[1], texts[3])
            return self.fill("column", *texts)
        return self.fill(operator, *texts, self.within(parts[0], PRODUCT))

    def _together(self, names: Sequence[str]) -> str:
        return self.brackets % ", ".join(names) if names[1:] else names[0]

    def _shaped(self, variable: Text) -> str:
        """A bound variable with its size, which no other line shows."""
        name, sizes = variable.text, variable.inner
        return self.fill("shaped", name, *sizes).text if sizes else name

    def _in_space(self, variable: Text) -> str:
        """The same, as y ∈ ℝ^n."""
        if not variable.inner:
            return variable.text
        rows, columns = variable.inner
        is_column = columns == "1" != rows
        if is_column and rows.isdecimal():
            return self.fill("in_space", variable.text, self.raised(int(rows))).text
        if is_column and rows.isalpha():
            return self.fill("in_space", variable.text, self.raised(Text(rows))).text
        size = self.fill("by", rows, columns)
        return self.fill("in_space", variable.text, self.raised(size)).text

    def _call(self, term: Term, parts: Sequence[Text]) -> Call | None:
        """A function of matrices, its derivative in a whole input, or either at a point."""
        if term.operator == "mapping":
            inputs, head = inputs_of(term), self.name(term)
            texts = [part.text for part in parts[2:]]
            places = zip(texts[len(inputs) :: 2], texts[len(inputs) + 1 :: 2], strict=True)
            for (slot, *_), place in zip(entries_moved(term), places, strict=True):
                head = self.fill("in_entry", head, self._slot(slot, inputs), *place).text
            return Call(head, inputs, tuple(texts[: len(inputs)]))
        if term.operator not in ("derivative", "gradient", "jacobian", "hessian", "substitute"):
            return None
        call, variables = parts[0].call, term.arguments[1::2]
        if not call or not call.holds_alone(variables):
            return None
        if term.operator == "substitute":
            values, texts = list(call.inputs), list(call.texts)
            for name, value, part in zip(variables, term.arguments[2::2], parts[2::2], strict=True):
                slot = call.inputs.index(name)
                values[slot], texts[slot] = value, part.text
            return call._replace(inputs=tuple(values), texts=tuple(texts))
        if term.operator == "derivative" and len(call.inputs) == 1:
            return call._replace(order=call.order + 1)
        slot_text = self._slot(call.inputs.index(variables[0]), call.inputs)
        head = self.fill(f"{term.operator}_of", self._head(call), slot_text).text
        return call._replace(head=head, order=0)

    def _slot(self, slot: int, inputs: Sequence[Term]) -> str:
        return self.lowered(slot + 1) if inputs[1:] else ""

    def _head(self, call: Call) -> str:
        return self.differentiated(call.head, (call.order,))


def _is_plain_power(matrix: Term, exponent: Term) -> bool:
    """An exponent that is no literal must be whole, which 1×1 or a constant one would not show."""
    varies = any(part.operator in VARIABLES for part in subterms(exponent))
    return exponent.operator == "number" or (varies and matrix.rows is not ONE)
