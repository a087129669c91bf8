"""Commands with arguments: fractions, roots, accents, fonts, sized brackets and decorations."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from . import commands, spacing, words
from .atoms import Atom, Atoms
from .commands import BARS, CLOSERS, DROPPING, FONTS, SIDES, SIGNS, SIZES
from .tokens import Token

if TYPE_CHECKING:
    from .layout import Layout

_INEXACT = re.compile(r"[dDcC+]|\+[cC]|\\mathcal\{[DL]\}|const\.?|law|dist")


def structure(layout: Layout, token: Token, font: str) -> Sequence[Atom]:
    """Any token that nothing else reads. One that is unknown goes to the layout's troubles."""
    text, place = token.text, token.place
    if text in commands.WORDS:
        return [Atom("word", text[1:], place)]
    if text in commands.REFERENCES:
        layout.stream.optional(token)
        return [Atom("text", f"({layout.stream.word(token)})", place)]
    if text in commands.MARKS:
        return [Atom("text", text[1:], place)]
    if text in commands.FRACTIONS:
        sides = layout.argument(token, font), layout.argument(token, font)
        return [Atom("fraction", "\\frac", place, parts=sides)]
    if text == "\\sqrt":
        degree = layout.read(token._replace(text="["), "]") if layout.stream.takes("[") else ()
        return [Atom("root", text, place, parts=(layout.argument(token, font), degree))]
    if text in commands.ACCENTS:
        marked = layout.argument(token, font)
        if len(marked) != 1 or marked[0].kind not in ("letter", "word", "number"):
            place.refuse(f"{text} can only mark one letter, as part of a name")
        return [replace(marked[0], accents=(*marked[0].accents, commands.ACCENTS[text]))]
    if text in commands.STACKS:
        return _stack(layout, token)
    if text == "\ufffd":
        place.refuse("a character here is not UTF-8. Save the file as UTF-8")
    unknown = "is no known command. Define it with \\newcommand, in terms of those that are"
    advice = commands.ADVICE.get(text, unknown if token.is_command else "has no meaning here")
    layout.troubles.append(place.error(f"{text} {advice}"))
    return [Atom("letter", "?", place)]


def _stack(layout: Layout, token: Token) -> Atoms:
    """A relation with a reason over it, or an operator with a limit."""
    reason = layout.stream.argument(token)
    base = layout.argument(token)
    if len(base) == 1 and base[0].is_sign(*commands.RELATIONS, *commands.ARROWS):
        said = "".join(x.text for x in reason if x.text not in ("\\text", "\\mathrm"))
        if base[0].text == "=" and _INEXACT.fullmatch(re.sub(r"^\{(.*)\}$", r"\1", said)):
            token.place.refuse(f"= with {said} over it is no plain equation")
        return base
    side = "below" if token.text == "\\underset" else "above"
    if len(base) != 1 or getattr(base[0], side) or (side == "above" and not base[0].below):
        token.place.refuse(f"{token.text} can only put a reason on a relation")
    layout.stream.push([token._replace(text="{"), *reason, token._replace(text="}")])
    script = layout.argument(token)
    return (replace(base[0], below=script) if side == "below" else replace(base[0], above=script),)


def add_decoration(layout: Layout, row: list[Atom], token: Token, font: str) -> None:
    if token.text in commands.BRACES:
        row += layout.argument(token, font)
        if layout.stream.takes("_" if "under" in token.text else "^"):
            # Its label may be anything, so it is not read. A command there takes one argument.
            label = layout.stream.argument(token)
            if len(label) == 1 and (label[0].text in FONTS or label[0].text in commands.TEXTS):
                layout.stream.argument(token)
        return
    if DROPPING[token.text]:
        layout.stream.takes("*")
        layout.stream.optional(token)
        layout.stream.argument(token)
    elif token.text == "\\bbox":
        layout.stream.optional(token)
    elif token.text == "\\smash":
        spacing.skip_option(layout.stream, "[tb]")
    if "intertext" in token.text:
        row.append(Atom("gap", "\\\\", token.place))


def delimiter(layout: Layout, size: Token) -> Sequence[Atom]:
    token = layout.next()
    side = SIZES[size.text]
    if token and token.text == ".":
        return []
    sign = SIGNS.get(token.text, "") if token else ""
    sign = {"<": "⟨", ">": "⟩"}.get(sign, sign)
    if not token or sign not in (*CLOSERS, *CLOSERS.values(), *BARS, "/"):
        size.place.refuse(f"{size.text} needs a bracket after it")
    side = SIDES.get(token.text, side) if sign in BARS else ""
    return [Atom("sign", sign, token.place, side=side)]


def styled(layout: Layout, command: Token, font: str) -> Atoms:
    if command.text == "\\operatorname":
        layout.stream.takes("*")
    tokens = layout.stream.argument(command)
    if (said := words.before_a_formula(command, tokens, layout.is_in_cases)) is not None:
        layout.stream.push(said[1])
        return (said[0],)
    if (prose := words.as_words(command, tokens)) is not None:
        return prose
    style = FONTS.get(command.text, "mathrm")
    layout.stream.push([command._replace(text="{"), *tokens, command._replace(text="}")])
    is_weaker = style == "mathit" or (font, style) == ("mathbf", "mathrm")
    atoms = layout.argument(command, font if is_weaker and font else style)
    if font == "boldsymbol" and style not in ("mathit", "boldsymbol", "mathbf", ""):
        bold = "mathbf" if style == "mathrm" else f"bold{style}"
        return tuple(replace(x, font=bold) if x.font == style else x for x in atoms)
    return atoms
