"""Tokens as atoms. Macros are expanded, and what prints nothing of the mathematics is dropped."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ....notation.escape import INVISIBLE
from ...errors import StatementError
from . import commands, joining, spacing, words
from .atoms import Atom, Atoms, has_relation, spelled, without_gaps
from .commands import BARS, CLOSERS, DROPPING, FONTS, LARGE, SIGNS, SIZES
from .environments import arranged
from .macros import DEFINERS, PREFIXES, Expander, Macros, definitions, environment_names
from .tokens import MOST_TOKENS, Stream, Token

MOST_NESTING = 50
_INEXACT = re.compile(r"[dDcC+]|\+[cC]|\\mathcal\{[DL]\}|const\.?|law|dist")
_RAISED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵀ₀₁₂₃₄₅₆₇₈₉", "0123456789-⊤0123456789", strict=True))


class Layout:
    """Reads one formula from a stream."""

    def __init__(self, stream: Stream, macros: Macros, is_shared: bool = False) -> None:
        """If `is_shared`, what the formula defines is added to the macros."""
        self._stream, self._expander = (
            stream,
            Expander(stream, macros if is_shared else dict(macros)),
        )
        self._depth = self._count = 0
        self._is_in_cases = False
        self.troubles: list[StatementError] = []  # Those after which reading can go on.
        self.labels: list[Token] = []  # Each has the label for its text.

    def formula(self, opener: Token) -> Atoms:
        """All of the stream."""
        atoms = self.display(opener, "")
        if self.troubles:
            raise self.troubles[0]
        return atoms

    def display(self, opener: Token, closer: str | None) -> Atoms:
        """With no closer, the environment that comes next. See `troubles` afterwards."""
        try:
            return self._outer_environment() if closer is None else self._read(opener, closer)
        except StatementError as error:
            raise (self.troubles[0] if self.troubles else error) from None

    def _read(self, opener: Token, closer: str, font: str = "") -> Atoms:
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
        return joining.with_words(joining.divided(row))

    def _outer_environment(self) -> Atoms:
        """It may be of the paper's own making, with other commands before the known one."""
        while (token := self._next()) and not token.text.startswith("\\begin{"):
            pass
        assert token
        return tuple(self._environment([], token, ""))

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
        return without_gaps(self._read(opener, "}", font))

    def _add(self, row: list[Atom], token: Token, font: str) -> None:
        text, stream = token.text, self._stream
        if text in ("^", "_", "'", "′", "’") or text in _RAISED:
            self._script(row, token, font)
        elif text == "{" and row and stream.sees("^", "_"):
            stream.push(stream.up_to("}", token))  # As in A{^T}.
        elif text == "{":
            self._group(row, token, self._read(token, "}", font))
        elif joining.is_digit(token):
            joining.add_number(row, stream, token, font)
        elif text in commands.LETTERS or (len(text) == 1 and text.isalpha()):
            row.append(joining.letter(token, font))
        elif text in SIGNS:
            joining.add_atom(row, Atom("sign", SIGNS[text], token.place, side=_side(text)))
        elif text in SIZES:
            row += self._delimiter(token)
        elif text in FONTS or text in commands.TEXTS:
            self._group(row, token, self._styled(token, font))
        elif text in ("&", *spacing.ROW_ENDS, *commands.GAPS):
            row.append(spacing.gap(stream, token))
        elif text in spacing.SPACES:
            row += spacing.run_of_spaces(stream, token)
        elif text.startswith("\\begin{"):
            row += self._environment(row, token, font)
        elif text in DROPPING or text in commands.BRACES:
            self._decoration(row, token, font)
        elif text == "\\label":
            self.labels.append(token._replace(text=stream.word(token) or " "))
        elif text in DEFINERS:
            self._expander.macros.update(definitions(token, stream, self._expander.macros))
        elif text in ("\\kern", "\\mkern", "\\mskip"):
            spacing.skip_length(stream)
        elif text not in commands.SILENT and text not in PREFIXES and not INVISIBLE.match(text):
            row += self._structure(token, font)

    def _structure(self, token: Token, font: str) -> Sequence[Atom]:
        text, place = token.text, token.place
        if text in commands.WORDS:
            return [Atom("word", text[1:], place)]
        if text in commands.REFERENCES:
            self._stream.optional(token)
            return [Atom("text", f"({self._stream.word(token)})", place)]
        if text in commands.MARKS:
            return [Atom("text", text[1:], place)]
        if text in commands.FRACTIONS:
            sides = self._argument(token, font), self._argument(token, font)
            return [Atom("fraction", "\\frac", place, parts=sides)]
        if text == "\\sqrt":
            degree = self._read(token._replace(text="["), "]") if self._stream.takes("[") else ()
            return [Atom("root", text, place, parts=(self._argument(token, font), degree))]
        if text in commands.ACCENTS:
            marked = self._argument(token, font)
            if len(marked) != 1 or marked[0].kind not in ("letter", "word", "number"):
                place.refuse(f"{text} can only mark one letter, as part of a name")
            return [replace(marked[0], accents=(*marked[0].accents, commands.ACCENTS[text]))]
        if text in commands.STACKS:
            return self._stack(token)
        if text == "\ufffd":
            place.refuse("a character here is not UTF-8. Save the file as UTF-8")
        unknown = "is no known command. Define it with \\newcommand, in terms of those that are"
        advice = commands.ADVICE.get(text, unknown if token.is_command else "has no meaning here")
        self.troubles.append(place.error(f"{text} {advice}"))
        return [Atom("letter", "?", place)]

    def _stack(self, token: Token) -> Atoms:
        """A relation with a reason over it, or an operator with a limit."""
        reason = self._stream.argument(token)
        base = self._argument(token)
        if len(base) == 1 and base[0].is_sign(*commands.RELATIONS, *commands.ARROWS):
            said = "".join(x.text for x in reason if x.text not in ("\\text", "\\mathrm"))
            if base[0].text == "=" and _INEXACT.fullmatch(re.sub(r"^\{(.*)\}$", r"\1", said)):
                token.place.refuse(f"= with {said} over it is no plain equation")
            return base
        side = "below" if token.text == "\\underset" else "above"
        if len(base) != 1 or getattr(base[0], side) or (side == "above" and not base[0].below):
            token.place.refuse(f"{token.text} can only put a reason on a relation")
        self._stream.push([token._replace(text="{"), *reason, token._replace(text="}")])
        script = self._argument(token)
        return (
            replace(base[0], below=script) if side == "below" else replace(base[0], above=script),
        )

    def _environment(self, row: list[Atom], token: Token, font: str) -> Sequence[Atom]:
        name = token.text.removeprefix("\\begin{").removesuffix("}")
        if name not in commands.LAYOUTS and name.rstrip("*") not in commands.GRIDS:
            token.place.refuse(f"the environment {name} is not known in a formula")
        if name in ("array", "aligned", "gathered", "multlined") or name.endswith("matrix*"):
            spacing.skip_option(self._stream, "[tbclr]")
        for _ in range(commands.LAYOUTS.get(name, name == "array")):
            self._stream.argument(token)
        was_in_cases = self._is_in_cases
        self._is_in_cases = "cases" in name or bool(row and row[-1].is_sign("\\{"))
        atoms = self._read(token, environment_names(name)[1], font)
        self._is_in_cases = was_in_cases
        is_braced = bool(row) and row[-1].is_sign("\\{") and self._takes_no_bracket()
        if is_braced:
            row.pop()
        return arranged(name, atoms, token.place, without_gaps(row[-3:]), is_braced)

    def _takes_no_bracket(self) -> bool:
        """`\\right.`, which closes a lone brace."""
        ahead = [token for _ in range(2) if (token := self._stream.next())]
        is_it = [token.text for token in ahead] == ["\\right", "."]
        self._stream.push([] if is_it else ahead)
        return is_it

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
        elif token.text == "\\bbox":
            self._stream.optional(token)
        elif token.text == "\\smash":
            spacing.skip_option(self._stream, "[tb]")
        if "intertext" in token.text:
            row.append(Atom("gap", "\\\\", token.place))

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
        if (said := words.before_a_formula(command, tokens, self._is_in_cases)) is not None:
            self._stream.push(said[1])
            return (said[0],)
        if (prose := words.as_words(command, tokens)) is not None:
            return prose
        style = FONTS.get(command.text, "mathrm")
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
            row.append(Atom("group", "", opener.place, parts=(without_gaps(atoms),)))
        else:
            for atom in atoms:
                joining.add_atom(row, atom)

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
            return without_gaps(self._read(token, "}", font))
        if joining.is_digit(token):
            following = self._stream.next()
            if following and joining.is_digit(following) and not following.is_spaced:
                digits = token.text + following.text
                mark.place.refuse(f"only one digit of {mark.text}{digits} is a script. Add braces")
            self._stream.push([following] if following else [])
            return (Atom("number", token.text, token.place),)
        if token.text in FONTS or token.text in commands.TEXTS:
            return self._styled(token, font)
        row: list[Atom] = []
        self._add(row, token, font)
        return without_gaps(row) or mark.place.refuse(
            f"put the script of this {mark.text} in braces"
        )


def _side(text: str) -> str:
    return commands.SIDES.get(text, "")


def _is_unbracketed(atoms: Atoms) -> bool:
    return not (atoms[0].is_sign(*CLOSERS) and atoms[-1].is_sign(*CLOSERS.values()))
