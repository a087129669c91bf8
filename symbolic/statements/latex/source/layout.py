"""Tokens as atoms. Macros are expanded, and what prints nothing of the mathematics is dropped."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from ....notation.escape import INVISIBLE
from ...text.tokens import plain_name
from . import commands
from .atoms import Atom, Atoms, has_relation, spelled
from .commands import BARS, CLOSERS, DROPPING, FONTS, LARGE, SIGNS, SIZES
from .macros import DEFINERS, PREFIXES, Expander, Macros, definitions, environment_names
from .tokens import MOST_TOKENS, Stream, Token

MOST_NESTING = 50
_WORD = re.compile(r"[A-Za-z](?:[A-Za-z0-9]|\\?_)+")
_LENGTH = re.compile(r"[-+]?[0-9.]*[a-z]{0,2}")
_LIKE_A_FONT = ("mathrm", "mathit")  # A run of letters in one of these is one word.
_INEXACT = re.compile(r"[dDcC+]|\+[cC]|\\mathcal\{[DL]\}|const\.?|law|dist")
_RAISED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀ₀₁₂₃₄₅₆₇₈₉", "0123456789-⊤0123456789", strict=True))


class Layout:
    """Reads one formula from a stream."""

    def __init__(self, stream: Stream, macros: Macros) -> None:
        self._stream, self._expander = stream, Expander(stream, macros)
        self._depth = self._count = 0
        self.labels: list[Token] = []  # Each has the label for its text.

    def read(self, opener: Token, closer: str = "", font: str = "") -> Atoms:
        """Up to the closer, which is taken too, or else to the end of the stream."""
        self._depth += 1
        if self._depth > MOST_NESTING:
            opener.place.refuse(f"this is nested over {MOST_NESTING} deep. Name its parts")
        row: list[Atom] = []
        while (token := self._next()) and token.text != closer:
            if token.text in commands.SWITCHES:
                font = commands.SWITCHES[token.text]
            elif token.text.startswith(("}", "\\end{", "\\]", "$")):
                if closer and token.text != "}":
                    break
                token.place.refuse(f"this {token.text} closes nothing. Remove it, or open it")
            else:
                self._add(row, token, font)
        if closer and not (token and token.text == closer):
            opener.place.refuse(f"a {opener.text} is not closed. Add the {closer}")
        self._depth -= 1
        return _with_words(_divided(row))

    def environment(self) -> Atoms:
        """The display that starts with the next token, which may be of the paper's own making."""
        while (token := self._next()) and not token.text.startswith("\\begin{"):
            pass
        assert token
        return tuple(self._environment(token, ""))

    def _next(self) -> Token | None:
        """An environment's start or end is one token here."""
        while token := self._expander.next():
            self._count += 1
            if self._count > MOST_TOKENS:
                token.place.refuse(f"this formula has over {MOST_TOKENS:,} tokens. Split it")
            if token.text not in ("\\begin", "\\end"):
                return token
            name = self._stream.word(token)
            token = token._replace(text=environment_names(name)[token.text == "\\end"])
            if name in commands.LAYOUTS or not self._expander.expand(token):
                return token._replace(is_final=True)
        return None

    def _argument(self, owner: Token, font: str = "") -> Atoms:
        opener, closer = owner._replace(text="{"), owner._replace(text="}")
        tokens = self._stream.argument(owner)
        if len(tokens) == 1 and (tokens[0].text in FONTS or tokens[0].text in commands.ACCENTS):
            tokens += [opener, *self._stream.argument(tokens[0]), closer]  # As in \hat\mathbf{x}.
        self._stream.push([*tokens, closer])
        return _without_gaps(self.read(opener, "}", font))

    def _add(self, row: list[Atom], token: Token, font: str) -> None:
        text, stream = token.text, self._stream
        if text in ("^", "_", "'", "′", "’") or text in _RAISED:
            self._script(row, token, font)
        elif text == "{":
            self._group(row, token, self.read(token, "}", font))
        elif text.isdigit() and text.isascii():
            row.append(self._number(token, font))
        elif text in commands.LETTERS or (len(text) == 1 and text.isalpha()):
            row.append(_letter(token, font))
        elif text in SIGNS:
            _add_sign(row, Atom("sign", SIGNS[text], token.place, side=_side(text)))
        elif text in SIZES:
            row += self._delimiter(token)
        elif text in FONTS or text in commands.TEXTS:
            self._group(row, token, self._styled(token, font))
        elif text in ("&", "\\\\", "\\cr") or text in commands.GAPS:
            row.append(self._gap(token))
        elif text in DROPPING or text in commands.BRACES:
            self._decoration(row, token, font)
        elif text == "\\label":
            self.labels.append(token._replace(text=stream.word(token) or " "))
        elif text in DEFINERS:
            self._expander.macros.update(definitions(token, stream, self._expander.macros))
        elif text in ("\\kern", "\\mkern", "\\mskip"):
            self._skip_length()
        elif text not in commands.SILENT and text not in PREFIXES and not INVISIBLE.match(text):
            row += self._structure(token, font)

    def _structure(self, token: Token, font: str) -> Sequence[Atom]:
        text, place = token.text, token.place
        if text in commands.WORDS:
            return [Atom("word", text[1:], place)]
        if text in commands.REFERENCES:
            self._stream.optional(token)
            return [Atom("text", f"({self._stream.word(token)})", place)]
        if text == "\\because":
            return [Atom("text", "because", place)]
        if text in commands.FRACTIONS:
            sides = self._argument(token, font), self._argument(token, font)
            return [Atom("fraction", "\\frac", place, parts=sides)]
        if text == "\\sqrt":
            degree = self.read(token._replace(text="["), "]") if self._stream.takes("[") else ()
            return [Atom("root", text, place, parts=(self._argument(token, font), degree))]
        if text in commands.ACCENTS:
            marked = self._argument(token, font)
            if len(marked) != 1 or marked[0].kind not in ("letter", "word", "number"):
                place.refuse(f"{text} can only mark one letter, as part of a name")
            return [replace(marked[0], accents=(*marked[0].accents, commands.ACCENTS[text]))]
        if text in commands.STACKS:
            return self._stack(token)
        if text.startswith("\\begin{"):
            return self._environment(token, font)
        if text == "\ufffd":
            place.refuse("a character here is not UTF-8. Save the file as UTF-8")
        unknown = "is no known command. Define it with \\newcommand, in terms of those that are"
        advice = commands.ADVICE.get(text, unknown if token.is_command else "has no meaning here")
        place.refuse(f"{text} {advice}")

    def _stack(self, token: Token) -> Atoms:
        """A relation with a reason over it, or an operator with its subscript."""
        reason = self._stream.argument(token)
        base = self._argument(token)
        if len(base) == 1 and base[0].is_sign(*commands.RELATIONS, *commands.ARROWS):
            said = "".join(x.text for x in reason if x.text not in ("\\text", "\\mathrm"))
            if base[0].text == "=" and _INEXACT.fullmatch(re.sub(r"^\{(.*)\}$", r"\1", said)):
                token.place.refuse(f"= with {said} over it is no plain equation")
            return base
        if len(base) != 1 or token.text != "\\underset" or base[0].below:
            token.place.refuse(f"{token.text} can only put a reason on a relation")
        self._stream.push([token._replace(text="{"), *reason, token._replace(text="}")])
        return (replace(base[0], below=self._argument(token)),)

    def _environment(self, token: Token, font: str) -> Sequence[Atom]:
        name = token.text.removeprefix("\\begin{").removesuffix("}")
        if name not in commands.LAYOUTS and name.rstrip("*") not in commands.GRIDS:
            token.place.refuse(f"the environment {name} is not known in a formula")
        if name in ("array", "aligned", "gathered", "multlined") or name.endswith("matrix*"):
            self._skip_option(r"[tbclr]")
        for _ in range(commands.LAYOUTS.get(name, name == "array")):
            self._stream.argument(token)
        atoms = self.read(token, environment_names(name)[1], font)
        if name in commands.LAYOUTS or (name == "array" and has_relation(atoms)):
            return atoms
        rows = [_pieces(row, "&") for row in _pieces(atoms, "\\\\") if row]
        width = max(map(len, rows), default=0)
        if not width or width * len(rows) > MOST_TOKENS:
            token.place.refuse(f"this {name} is empty, or too large")
        cells = (_without_gaps(x) for row in rows for x in (*row, *[()] * (width - len(row))))
        return [Atom("grid", name.rstrip("*"), token.place, parts=tuple(cells), width=width)]

    def _skip_option(self, pattern: str) -> None:
        """Take `[...]` only if it is an option. Otherwise it is a bracket of the formula."""
        seen: list[Token] = []
        while len(seen) < 20 and (token := self._stream.next()):
            seen.append(token)
            if seen[0].text != "[" or token.text == "]":
                break
        if not re.fullmatch(rf"\[(?:{pattern})\]", "".join(token.text for token in seen)):
            self._stream.push(seen)

    def _skip_length(self) -> None:
        length = ""
        while (token := self._stream.next()) and _LENGTH.fullmatch(length + token.text):
            length += token.text
        self._stream.push([token] if token else [])

    def _gap(self, token: Token) -> Atom:
        if token.text in ("\\\\", "\\hspace"):
            self._stream.takes("*", if_spaced=False)
        if token.text == "\\\\":
            self._skip_option(r"[-+]?[0-9.]*(?:pt|mm|cm|in|ex|em|\\jot|\\[a-z]*skip[a-z]*)")
        elif token.text == "\\hspace":
            self._stream.argument(token)
        elif token.text == "\\hskip":
            self._skip_length()
        name = "\\\\" if token.text == "\\cr" else commands.GAPS.get(token.text, token.text)
        return Atom("gap", name, token.place)

    def _decoration(self, row: list[Atom], token: Token, font: str) -> None:
        if token.text in commands.BRACES:
            row += self._argument(token, font)
            if self._stream.takes("_" if "under" in token.text else "^"):
                # Its label may be anything, so it is not read. A command there takes one argument.
                label = self._stream.argument(token)
                if len(label) == 1 and (label[0].text in FONTS or label[0].text in commands.TEXTS):
                    self._stream.argument(token)
            return
        if DROPPING[token.text]:
            self._stream.takes("*")
            self._stream.optional(token)
            self._stream.argument(token)
        elif token.text == "\\smash":
            self._skip_option("[tb]")
        if "intertext" in token.text:
            row.append(Atom("gap", "\\\\", token.place))

    def _number(self, first: Token, font: str) -> Atom:
        tokens = [first]
        while token := self._stream.next():
            tokens.append(token)
            is_point = token.text == "." and sum(each.text == "." for each in tokens) == 1
            if not (is_point or (token.text.isdigit() and token.text.isascii())):
                break
        digits = re.match(r"[0-9]+(?:\.[0-9]+)?", "".join(each.text for each in tokens))
        assert digits
        self._stream.push(tokens[digits.end() :])
        return Atom("number", digits[0], first.place, font)

    def _delimiter(self, size: Token) -> Sequence[Atom]:
        token = self._next()
        side = SIZES[size.text]
        if token and token.text == ".":
            return []
        sign = SIGNS.get(token.text, "") if token else ""
        sign = {"<": "⟨", ">": "⟩"}.get(sign, sign)
        if not token or sign not in (*CLOSERS, *CLOSERS.values(), *BARS, "/"):
            size.place.refuse(f"{size.text} needs a bracket after it")
        side = (_side(token.text) or side) if sign in BARS else ""
        return [Atom("sign", sign, token.place, side=side)]

    def _styled(self, command: Token, font: str) -> Atoms:
        if command.text == "\\operatorname":
            self._stream.takes("*")
        tokens = self._stream.argument(command)
        spaces = (" " * token.is_spaced + token.text for token in tokens)
        text = re.sub(r"\\[ ,;:]|~", " ", "".join(spaces))
        style = FONTS.get(command.text, "mathrm")
        is_text = command.text.startswith("\\text") or command.text in commands.TEXTS
        if style in _LIKE_A_FONT and text.strip() in ("and", "or", "not"):
            return (Atom("sign", text.strip(), command.place),)
        if style in _LIKE_A_FONT and _WORD.fullmatch(text.strip()) and "_" not in text[:2]:
            return (Atom("word", text.strip().replace("\\", ""), command.place),)
        if is_text and not re.fullmatch(r"\s*(?:\w+|\\[A-Za-z]+)\s*", text):
            if text.strip() in (",", ".", ";"):
                return (Atom("sign", text.strip(), command.place),)
            return (Atom("text", " ".join(text.split()), command.place),) if text.strip() else ()
        self._stream.push([command._replace(text="{"), *tokens, command._replace(text="}")])
        is_weaker = style == "mathit" or (font, style) == ("mathbf", "mathrm")
        atoms = self._argument(command, font if is_weaker and font else style)
        if font == "boldsymbol" and style not in ("mathit", "boldsymbol", "mathbf", ""):
            bold = "mathbf" if style == "mathrm" else f"bold{style}"
            return tuple(replace(x, font=bold) if x.font == style else x for x in atoms)
        return atoms

    def _group(self, row: list[Atom], opener: Token, atoms: Atoms) -> None:
        """Braces print nothing, so they count only before a script or after an operator."""
        following = self._next()
        self._stream.push([following] if following else [])
        mark = following.text if following else ""
        is_scripted = mark in ("^", "_", "'")
        if is_scripted and not atoms and row:
            atoms = (row.pop(),)
        if len(atoms) == 1:
            is_kept = is_scripted and bool(atoms[0].above or (mark == "_" and atoms[0].below))
        elif opener.text != "{":
            is_kept = False
        else:
            is_operand = row and (row[-1].kind == "word" or row[-1].is_sign(*LARGE))
            is_kept = bool(atoms and (is_scripted or (is_operand and _is_unbracketed(atoms))))
        if is_kept:
            row.append(Atom("group", "", opener.place, parts=(_without_gaps(atoms),)))
        else:
            for atom in atoms:
                _add_sign(row, atom)

    def _script(self, row: list[Atom], mark: Token, font: str) -> None:
        if not row or row[-1].kind in ("gap", "text"):
            mark.place.refuse(f"this {mark.text} follows nothing")
        base = row[-1]
        if mark.text not in ("^", "_"):
            sign = _RAISED.get(mark.text, "'")
            atom = Atom("number" if sign.isdigit() else "sign", sign, mark.place)
            name = "below" if mark.text in "₀₁₂₃₄₅₆₇₈₉" else "above"
            earlier = list(getattr(base, name))
            if earlier and earlier[-1].kind == atom.kind == "number":
                atom = replace(atom, text=earlier.pop().text + sign)
            row[-1] = replace(base, **{name: (*earlier, atom)})  # type: ignore[arg-type]
            return
        # A script is an index or an exponent, whatever font surrounds it.
        script = self._one_script(mark, font if base.is_sign("∇", "∂") else "")
        if mark.text == "_" and not base.below:
            is_point = base.is_sign("|") and has_relation(script)
            row[-1] = Atom("sign", "at", base.place) if is_point else base
            row[-1] = replace(row[-1], below=script, above=base.above)
        elif mark.text == "^" and all(atom.is_sign("'") for atom in base.above):
            row[-1] = replace(base, above=(*base.above, *script))
        else:
            mark.place.refuse(f"{spelled([base])} has a second {mark.text}. Bracket the first")

    def _one_script(self, mark: Token, font: str) -> Atoms:
        token = self._next()
        if token is None or token.text in ("}", "^", "_", "&", "\\\\") or "\\end{" in token.text:
            mark.place.refuse(f"this {mark.text} lacks its script")
        if token.text == "{":
            return _without_gaps(self.read(token, "}", font))
        if token.text.isdigit() and token.text.isascii():
            return (Atom("number", token.text, token.place),)
        if token.text in FONTS or token.text in commands.TEXTS:
            return self._styled(token, font)
        row: list[Atom] = []
        self._add(row, token, font)
        return tuple(row) or mark.place.refuse(f"put the script of this {mark.text} in braces")


def _side(text: str) -> str:
    return commands.SIDES.get(text, "")


def _letter(token: Token, font: str) -> Atom:
    letter = commands.LETTERS.get(token.text) or plain_name(token.text)
    if "MATHEMATICAL BOLD" in unicodedata.name(letter[0], ""):
        font = "boldsymbol" if "ITALIC" in unicodedata.name(letter) else "mathbf"
        letter = unicodedata.normalize("NFKC", letter)
    elif letter in ("𝔼", "ℝ"):
        letter, font = unicodedata.normalize("NFKC", letter), "mathbb"
    return Atom("letter", letter, token.place, font)


def _add_sign(row: list[Atom], atom: Atom) -> None:
    """Two characters that are one sign become one atom."""
    pair = (row[-1].text, atom.text) if row and row[-1].kind == atom.kind == "sign" else None
    single = {
        (":", "="): "=",
        ("=", ":"): "=",
        ("<", "="): "≤",
        (">", "="): "≥",
        ("/not", "="): "≠",
    }
    if pair in single:
        row[-1] = replace(atom, text=single[pair])
    elif pair == (".", ".") or pair == ("…", "."):
        row[-1] = replace(atom, text="…")
    else:
        row.append(atom)


def _is_unbracketed(atoms: Atoms) -> bool:
    return not (atoms[0].is_sign(*CLOSERS) and atoms[-1].is_sign(*CLOSERS.values()))


def _without_gaps(atoms: Sequence[Atom]) -> Atoms:
    return tuple(atom for atom in atoms if atom.kind != "gap")


def _pieces(atoms: Atoms, gap: str) -> list[Atoms]:
    pieces: list[list[Atom]] = [[]]
    for atom in atoms:
        if atom.kind == "gap" and atom.text == gap:
            pieces.append([])
        else:
            pieces[-1].append(atom)
    return list(map(tuple, pieces))


def _divided(row: list[Atom]) -> list[Atom]:
    """`{a \\over b}` is a fraction."""
    for at, atom in enumerate(row):
        if atom.is_sign("over"):
            sides = _without_gaps(row[:at]), _without_gaps(row[at + 1 :])
            return [Atom("fraction", "\\frac", atom.place, parts=sides)]
    return row


def _with_words(row: list[Atom]) -> Atoms:
    """The upright letters of `{\\rm tr}` are one word."""
    is_upright = all(x.kind == "letter" and x.font == "mathrm" and x.text.isascii() for x in row)
    is_marked = any(atom.has_scripts or atom.accents for atom in row[:-1])
    word = "".join(atom.text for atom in row) if is_upright and not is_marked else ""
    return (replace(row[-1], kind="word", text=word, font=""),) if word[1:] else tuple(row)
