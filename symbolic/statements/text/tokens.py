"""The characters of a claim as tokens, each with its place in the text as it was typed."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NoReturn

from ...notation.escape import INVISIBLE, printable
from ..errors import StatementError

LATEX = re.compile(r"[\\${}]")  # A text with one of these is for the other reader.
MOST_CHARACTERS = 200_000

# Each kind of token, and its spellings.
_SPELLINGS = {
    **{"+": "+ ＋", "-": "- − – ‐ ‑ －", "*": "* · ⋅ ∙ × ∗ \u2062", "/": "/ ÷ ∕", "@": "@"},
    **{"**": "** ^ ˆ", "==": "= == ＝", "!=": "!= ≠", "<": "< ＜", ">": "> ＞", "root": "√"},
    **{"<=": "<= ≤ ⩽ ≦", ">=": ">= ≥ ⩾ ≧", "(": "( （", ")": ") ）", "[": "[", "]": "]"},
    **{",": ", ，", "bar": "| ∣", "and": "and & && ∧", "or": "or ∨", "not": "not ¬"},
    **{"implies": "implies => ==> -> ⇒ ⟹ →", "iff": "iff <=> <==> <-> ⇔ ⟺ ↔"},
    **{"if": "if", "else": "else", "transpose": ".T ᵀ ⊤ ^⊤", "inverse": ".I"},
    **{"inverse_transpose": "⁻ᵀ", "pseudoinverse": "⁺ ^+"},
    **{"norm": "‖ ∥", "⟨": "⟨ \u2329 \u3008", "⟩": "⟩ \u232a \u3009", "⊗": "⊗", "⊙": "⊙"},
    **{"⪯": "⪯ ≼", "⪰": "⪰ ≽", "≺": "≺", "≻": "≻", "gradient": "∇", "hessian": "∇² ∇^2"},
}
_KINDS = {spelling: kind for kind, listed in _SPELLINGS.items() for spelling in listed.split()}
_SIGNS = sorted((each for each in _KINDS if not each.isascii() or not each.isalpha()), key=len)
PRIMES = {"'": 1, "’": 1, "‘": 1, "′": 1, "´": 1, "ʹ": 1, "″": 2, "‴": 3}
_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_TOKEN = re.compile(
    r"(?P<space>[\s\u200b-\u200f\u2060\u2061\ufeff]+)"
    rf"|(?P<number>(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][-+−]?{_DIGITS})?)"
    r"|(?P<superscript>[⁻⁺]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+)"
    r"|(?P<subscript>[₀-₉]+)|(?P<entrywise>\.(?=\())"
    rf"|(?P<prime>[{''.join(PRIMES)}]+)"
    r"|(?P<power>\^(?=\+[\w(]))"
    rf"|(?P<sign>{'|'.join(map(re.escape, reversed(_SIGNS)))})"
)
_QUOTED = re.compile(r"""\s*(?:"(.*)"|“(.*)”|['‘](.*)['’]|`(.*)`)\s*""", re.DOTALL)
_ADVICE = {
    ".": "a full stop can only end the text. Join claims with `and`",
    "~!": "write `not` for negation, and != for ≠. There is no factorial",
    "†ᴴ": "write A' for the transpose, or pinv(A) for the pseudo-inverse",
    ";": "join claims with `and`",
    "∈:": "every name is a real number. Give the rest as hypotheses, such as integer(n)",
    "∞": "everything is a real number, so leave out bounds at infinity",
    "∂": "write a derivative as diff(f(x), x)",
    "∑": "write a sum as sum(x[i], (i, 0, n - 1))",
    "∏": "write a product as product(x[i], (i, 0, n - 1))",
    "∫": "write integral(f(z), z), which is over any signed measure of z",
    "∘": "write A ⊙ B for the entrywise product, and f(g(x)) for a composition",
}


_METHOD = "only .T and .I can follow a dot. Write a product with *, and det(A) for A.det()"
_QUANTIFIER = re.compile(
    r"(?P<all>∀|\bfor\s*(?:all|any|each|every)\b(?=\s+\w))"
    r"|∃|\bthere\s+(?:is|are|exists?)\b|\bfor\s+some\b|\bexists\b(?=\s+\w)",
    re.IGNORECASE,
)
_ALL = (
    "leave this out: a claim is already about all values. Give their limits as hypotheses. "
    "In a hypothesis, write forall(x, ...)"
)
_SOME = "a claim is about all values. To find one, deny it: the counterexample is such a value"
_CLOSING = re.compile(r"(?<![.,;])[.,;。]\s*\Z")


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    start: int


@dataclass(frozen=True)
class Source:
    """A text, and what to call it in an error."""

    text: str
    role: str

    def refuse(self, position: int, reason: str) -> NoReturn:
        start = self.text.rfind("\n", 0, position) + 1
        number = self.text.count("\n", 0, position) + 1
        line = f"line {number}, " if number > 1 else ""
        near = printable(self.text[position : position + 20].strip())
        place = f"{line}column {position - start + 1}" + (f", at `{near}`" if near else "")
        raise StatementError(f"{self.role}, {place}: {printable(reason)}") from None


def tokens_of(source: Source) -> list[Token]:
    if len(source.text) > MOST_CHARACTERS:
        raise StatementError(
            f"{source.role} has over {MOST_CHARACTERS:,} characters. Split it, or use SymPy"
        )
    if phrase := _QUANTIFIER.search(source.text):
        source.refuse(phrase.start(), _ALL if phrase["all"] else _SOME)
    tokens = list(_scan(source))
    if not tokens:
        raise StatementError(f"{source.role} is empty. Write a claim, such as x^2 >= 0")
    return tokens


def _scan(source: Source) -> Iterator[Token]:
    text = _CLOSING.sub("", source.text)  # A formula often ends a sentence.
    quoted = _QUOTED.fullmatch(text)
    position, stop = quoted.span(quoted.lastindex or 0) if quoted else (0, len(text))
    if quoted and (closing := _CLOSING.search(text, position, stop)):
        stop = closing.start()
    while position < stop:
        if match := _TOKEN.match(text, position, stop):
            end, group = match.end(), match.lastgroup or ""
            if group != "space":
                kind = _KINDS[match[0]] if group in ("sign", "power") else group
                yield Token(kind, match[0], position)
        else:
            end = position
            while end < stop and _in_name(text[end]):
                end += 1
            name = plain_name(text[position:end])
            if not name.isidentifier():
                source.refuse(position, _advice(text[position], text[position + 1 : position + 2]))
            yield Token(_KINDS.get(name, "name"), name, position)
        position = end


def _in_name(character: str) -> bool:
    if character.isascii():
        return character.isalnum() or character == "_"
    raised = unicodedata.decomposition(character).startswith("<super>")
    apart = raised or character in _KINDS or character in PRIMES
    letter = unicodedata.category(character)[0] in "LM" or character in "₀₁₂₃₄₅₆₇₈₉"
    return letter and not apart


def _advice(character: str, following: str) -> str:
    if character == "." and following.isalpha():
        return _METHOD
    if character == "." and following in ("*", "/", "^"):
        return "entry by entry, write A ⊙ B or hadamard(A, B), and [u^2 for u in A]"
    known = (advice for characters, advice in _ADVICE.items() if character in characters)
    name = unicodedata.name(character, "this character").lower()
    return next(known, f"{name} has no meaning here. Write plain text, such as x^n/2 <= sqrt(x)")


def plain_name(name: str) -> str:
    """The name without italics or the micro sign, which never tell two variables apart."""
    if name.isascii():
        return name
    letters = (
        unicodedata.normalize("NFKC", letter)
        if letter in "µℎ₀₁₂₃₄₅₆₇₈₉" or "MATHEMATICAL ITALIC" in unicodedata.name(letter, "")
        else letter
        for letter in name
    )
    return unicodedata.normalize("NFC", "".join(letters))


def likeness(name: str) -> str:
    """What names share if they may be one variable spelled in two ways, as α and alpha may."""

    def spelled(letter: str) -> str:
        match unicodedata.name(letter, "").lower().replace("lamda", "lambda").split():
            case ["greek", size, "letter", word]:
                return word if size == "small" else word.title()
        return letter

    return "".join(
        map(spelled, unicodedata.normalize("NFKC", INVISIBLE.sub("", name)).replace("_", ""))
    )
