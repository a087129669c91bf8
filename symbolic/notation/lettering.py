"""Users' names in print: typeset if they are plainly names, and otherwise quoted.

A name must never pass for a formula, a built-in function, a word of the printer, or markup.
"""

import re
import unicodedata

from ..kernel.terms import Term
from .escape import printable
from .spellings import SPELLINGS

LONGEST_NAME = 60
_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
GREEK = {
    key: f"\\{name}"
    for name, letter in zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", strict=True)
    for key in (name, letter)
} | {"lamda": r"\lambda"}
_LETTERS = [*_GREEK_NAMES.split(), "varepsilon", "vartheta", "varphi", "varrho", "ell", "hbar"]
_ACCENTS = "hat|widehat|bar|overline|tilde|widetilde|dot|ddot|vec|check"
_FONTS = "mathbf|boldsymbol|mathcal|mathbb|mathsf"

_LETTER = rf"\\(?:{'|'.join(_LETTERS)})(?![A-Za-z])"
_WORD = "[A-Za-zΑ-ΡΣ-Ωα-ω]+"
_PIECE = re.compile(rf"\\(?:mathrm|text)\{{[A-Za-z]+\}}|{_LETTER}|{_WORD}|[0-9]+|[-+,]")
_INDEX = rf"(?:(?>{_PIECE.pattern}) ?)+"
_DECORATED = re.compile(rf"\\({_ACCENTS}|{_FONTS})(?![A-Za-z]) ?(?:\{{(.+)\}}|([A-Za-z]|\\.+))")
_MARK = r"[-+*]|\\star|\\ast"
_LABEL = r"\\(?:mathrm|text)\{[A-Za-z]{2,}\}"  # One letter could be a transpose.
_NAME = re.compile(
    rf"(?P<nabla>∇|\\nabla )?(?P<base>{_WORD}|\\.+?)(?P<digits>[0-9]*)"
    rf"(?P<below>(?:_(?:\{{{_INDEX}\}}|{_LETTER}|[A-Za-z0-9Α-ΡΣ-Ωα-ω]+))*)"
    rf"(?P<above>['′]+|\^(?:{_MARK}|\{{(?:{_MARK}|{_LABEL}|\({_INDEX}\))\}}))?"
)
_WORDS = {"true", "false", "undefined", "and", "or", "not", "implies", "if", "else", "at", "is"}
_WORDS |= {"given", "where", "Identity", "for", "with", "of"}
_BUILT_IN = {name.lower() for row in SPELLINGS.values() for name in row.text} - {"delta"}
_BUILT_IN |= {"sqrt", "norm", "diff", "log2", "log10", "log1p"}
_LIKE_A_MEAN = re.compile(r"𝔼_|\\mathbb ?\{?E\}?[_0-9₀-₉]")
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
# The renderers share no escapes inside \text, so markup characters become their full-width twins.
_INERT = {ord(each): ord(each) + 0xFEE0 for each in '\\{}$%#&_^~<>`*[]|"@'}
_TWINS = {code: f"∖u{code:04x}" for code in range(0xFF01, 0xFF5F)}  # So no twin is two things.
_ALIKE = {"overline": "bar", "widehat": "hat", "widetilde": "tilde", "boldsymbol": "mathbf"}


def text_name(name: str, is_function: bool = False) -> str:
    """The name as it was typed, in ‹ › unless it can only be read as a name."""
    if not _misleads(name, is_function) and (_is_identifier(name) or _typeset(name)):
        return name
    return quoted(name)


def part_of_a_measure(term: Term) -> list[str]:
    """The names x and y, if this is the count N[x,y] or a weight w[x,y](k) of their measure."""
    letter = {"variable": "N", "apply": "w"}.get(term.operator)
    name = "" if not letter else term.data if letter == "N" else term.data[0]
    names = name[2:-1].split(",") if name.startswith(f"{letter}[") and name.endswith("]") else []
    return names if all(map(_is_identifier, names)) else []


def quoted(name: str) -> str:
    return _bracketed(name.replace("\\", "\\\\"))


def latex_name(name: str, is_function: bool = False) -> str:
    """A name with its Greek letters, accents, indices and primes. Any other is quoted as text."""
    return (not _misleads(name, is_function) and _typeset(name)) or latex_quoted(name)


def look(typeset: str) -> str:
    """The same for two typeset names that a reader could not tell apart."""
    # These fonts have no small Greek letters, and the renderers fall back on the usual ones.
    plain = re.sub(r"\\math(?:bf|cal|bb|sf)\{(\\[a-z]+)(?=[_}])", r"{\1", typeset)
    plain = re.sub("|".join(_ALIKE), lambda match: _ALIKE[match[0]], plain)
    return re.sub(r"(?<![A-Za-z_^])\{(\\[a-z]+(?:_\{[^{}]*\})?)\}", r"\1", plain)


def latex_known(name: str) -> str:
    """One of SymPy's functions: upright, so that gamma is never taken for a user's γ."""
    is_word = name.isascii() and name.isalnum() and not _misleads(name, is_function=True)
    return rf"\mathrm{{{name}}}" if is_word else latex_quoted(name)


def latex_quoted(name: str) -> str:
    short = name[:LONGEST_NAME] + ("…" if len(name) > LONGEST_NAME else "")
    return r"\text{" + _bracketed(short.translate(_INERT | _TWINS)).replace("\\", "∖") + "}"


def _bracketed(name: str) -> str:
    return "‹" + printable(name).replace("‹", r"\u2039").replace("›", r"\u203a") + "›"


def _misleads(name: str, is_function: bool) -> bool:
    """On a function, a prime, a raised bracket or ∇ would read as a derivative."""
    if _LIKE_A_MEAN.match(name):
        return True
    if not is_function:
        return name in _WORDS
    return (
        name in _WORDS or name.lower() in _BUILT_IN or bool(re.search(r"['′∇]|\^\{\(|nabla", name))
    )


def _is_identifier(name: str) -> bool:
    core = name.translate(_SUBSCRIPTS).rstrip("′")
    raised = any(unicodedata.decomposition(each).startswith("<super>") for each in core)
    letters = all(unicodedata.category(each)[0] in "LMN" or each == "_" for each in core)
    return core.isidentifier() and printable(core) == core and letters and not raised


def _typeset(name: str) -> str | None:
    """LaTeX built from the pieces that are recognised, so nothing of the name is copied unread."""
    match = _NAME.fullmatch(name.translate(_SUBSCRIPTS)) if len(name) <= LONGEST_NAME else None
    if not match or not (base := _base(match["base"])):
        return None
    indices = [_index(each) for each in (match["digits"], *match["below"].split("_")) if each]
    text = (r"\nabla " if match["nabla"] else "") + base
    text += f"_{{{','.join(indices)}}}" if indices else ""
    if above := match["above"]:
        if "(" in above:
            return f"{{{text}^{{({_index(above)})}}}}"
        if "+" in above:  # Unmarked, it would be a pseudo-inverse.
            return rf"{{\text{{‹}}{text}^{{+}}\text{{›}}}}"
        mark = r"\prime" * len(above) if above[0] != "^" else "-" if "-" in above else r"\ast"
        mark = _piece(label[0]) if (label := re.search(_LABEL, above)) else mark
        return f"{{{text}^{{{mark}}}}}"
    return text


def _base(text: str) -> str | None:
    if re.fullmatch(f"{_LETTER}|{_WORD}", text):
        return _piece(text)
    match = _DECORATED.fullmatch(text)
    inner = match and _typeset(match[2] or match[3])
    return f"\\{match[1]}{{{inner}}}" if match and inner else None


def _index(text: str) -> str:
    pieces = [_piece(each) for each in _PIECE.findall(text)]
    return re.sub(r" ?([-+,]) ?", r"\1", " ".join(pieces)).replace(" ", r"\,")


def _piece(text: str) -> str:
    if text.startswith("\\"):
        return text.replace(r"\text", r"\mathrm")
    is_word = len(text) > 1 and not text.isdecimal()
    return GREEK.get(text) or (rf"\mathit{{{text}}}" if is_word else text)
