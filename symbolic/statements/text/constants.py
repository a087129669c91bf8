"""Numbers in a text: read exactly, and refused before they grow too large."""

import math
import re
from typing import Any

from flint import fmpq, fmpz

from ...kernel.errors import Rejected
from ...kernel.terms import ONE, Term, make, number, whole_number
from ...notation.plain import show
from .matrices import square
from .shapes import E, lowered, scalar, value

MOST_DIGITS = 100_000
MOST_EXPONENT = 1_000_000
_MOST_BITS = math.ceil(MOST_DIGITS * math.log2(10)) + 1
_MOST_BITS_IN_ALL = 50 * _MOST_BITS
_TOO_LARGE = f"this number would have over {MOST_DIGITS:,} digits. Use a variable in its place"


def remark_on(power: Term) -> str | None:
    """What a reader must be told about a result of `Constants.power`."""
    if power.operator != "power_of" or power.arguments[1].operator == "number":
        return None
    return f"the power {show(power.arguments[1], 40)} of a matrix was read as a whole number"


class Constants:
    """The exact values of constant terms, so that a power's size is known before it is computed."""

    def __init__(self) -> None:
        self._values: dict[Term, Any] = {}
        self._bits = 0

    def literal(self, text: str) -> Term:
        digits, _, exponent = text.lower().replace("_", "").replace("−", "-").partition("e")
        if re.match("0[0-9]", digits):
            raise Rejected("write a number without leading zeros or commas")
        whole, _, fraction = digits.partition(".")
        if len(exponent) > 10 or len(whole + fraction) > MOST_DIGITS:
            raise Rejected(_TOO_LARGE)
        scale = self._power(fmpq(10), fmpq(int(exponent or 0) - len(fraction)))
        return number(self._counted(fmpz(whole + fraction) * scale))

    def fraction(self, above: Term, below: Term) -> Term:
        return number(self._counted(above.data / below.data))

    def power(self, base: Term, exponent: Term) -> Term:
        exponent = scalar(exponent, "Write expm(A) for the exponential" if base is E else "")
        if (known := self._value(exponent)) is not None:
            exponent = number(known)
        if value(base) is E:
            return make("exp", exponent)
        if known is not None and abs(known) > MOST_EXPONENT:
            raise Rejected(f"an exponent can be {MOST_EXPONENT:,} at most. Use a variable for it")
        order = whole_number(exponent)
        if lowered(base).shape:
            square(base, "a root or a power")
            if order is None:
                return make("power_of", base, exponent)
        if base.shape and order is not None and order < 0:
            return make("inverse", base) ** -order if order < -1 else make("inverse", base)
        result = (base if order is not None else lowered(base)) ** exponent
        inner = self._value(base)
        if known is not None and inner:
            whole = self._power(inner, fmpq(known.floor()))
            if order is not None:
                self._values[result] = whole
        return result

    def record(self, term: Term) -> Term:
        """Work out the value of a sum or a product, if it is constant."""
        if term.operator in ("add", "multiply") and term not in self._values:
            parts = [self._value(part) for part in term.arguments]
            if all(part is not None for part in parts):
                result = parts[0]
                for part in parts[1:]:
                    result = result + part if term.operator == "add" else result * part
                    self._counted(result)
                self._values[term] = result
        return term

    def _value(self, term: Term) -> Any:
        if term.operator == "power" and term.arguments[1] is -ONE and term not in self._values:
            divisor = self._values.get(term.arguments[0], term.arguments[0].data)
            return 1 / divisor if isinstance(divisor, fmpq) and divisor else None
        return term.data if term.operator == "number" else self._values.get(term)

    def _power(self, base: Any, exponent: Any) -> Any:
        if math.log2(int(max(abs(base.p), base.q))) * abs(int(exponent.p)) > _MOST_BITS:
            raise Rejected(_TOO_LARGE)
        return self._counted(base ** int(exponent.p))

    def _counted(self, result: Any) -> Any:
        self._bits += result.height_bits()
        if result.height_bits() > _MOST_BITS:
            raise Rejected(_TOO_LARGE)
        if self._bits > _MOST_BITS_IN_ALL:
            raise Rejected("the numbers are too large, taken together. Use variables for some")
        return result
