"""The commands of LaTeX that are known, by what they print."""

from ....notation.lettering import GREEK


def _commands(listed: str) -> list[str]:
    return [f"\\{word}" for word in listed.split()]


def _rows(table: dict[str, str]) -> dict[str, str]:
    return {command: key for key, listed in table.items() for command in _commands(listed)}


def _spelled(table: dict[str, str]) -> dict[str, str]:
    return {spelling: key for key, listed in table.items() for spelling in (key, *listed.split())}


LETTERS = {command: letter for letter, command in GREEK.items() if len(letter) == 1}
LETTERS |= {
    command: command
    for command in _commands(
        "varepsilon vartheta varphi varrho varsigma varpi varkappa ell hbar imath jmath Upsilon"
    )
}
LETTERS |= {"ℓ": "\\ell", "ϵ": "ε", "µ": "μ"}

# Each sign, and its other spellings.
SIGNS = _spelled(
    {
        **{"+": "", "-": "− –", "/": r"\div \slash", "*": r"\ast ∗", "\\star": "⋆", ".": ""},
        **{"⋅": r"\cdot \cdotp ·", "×": r"\times", "⊗": r"\otimes", "⊙": r"\odot \circ ∘"},
        **{"=": r"\triangleq \coloneqq \coloneq \eqqcolon \equiv \doteq ≜ ≔ ≡", "≠": r"\neq \ne"},
        **{"<": r"\lt", "≤": r"\le \leq \leqslant \leqq ⩽", "≺": r"\prec"},
        **{">": r"\gt", "≥": r"\ge \geq \geqslant \geqq ⩾", "≻": r"\succ"},
        **{"⪯": r"\preceq \preccurlyeq ≼", "⪰": r"\succeq \succcurlyeq ≽"},
        **{"⇒": r"\Rightarrow \therefore \implies \Longrightarrow ⟹", "and": r"\land \wedge ∧"},
        **{"⇔": r"\Leftrightarrow \iff \Longleftrightarrow ⟺", "or": r"\lor \vee ∨"},
        **{"not": r"\neg \lnot ¬", "∀": r"\forall", "∈": r"\in", "∼": r"\sim"},
        **{"(": r"\lparen", "[": r"\lbrack", "\\{": r"\lbrace", "⟨": r"\langle", "⌊": r"\lfloor"},
        **{")": r"\rparen", "]": r"\rbrack", "\\}": r"\rbrace", "⟩": r"\rangle", "⌋": r"\rfloor"},
        **{"⌈": r"\lceil", "⌉": r"\rceil", ",": "", ";": "", "'": r"\prime ′ ’"},
        **{"|": r"\vert \lvert \rvert \mid", "‖": r"\| \Vert \lVert \rVert \parallel ∥"},
        **{"⊤": r"\top \intercal", "†": r"\dagger \dag", "∇": r"\nabla", "∂": r"\partial"},
        **{"∑": r"\sum", "∏": r"\prod", "∫": r"\int", "…": r"\dots \ldots \cdots \dotsc \dotsb"},
        **{":": r"\colon \vcentcolon", "over": r"\over", "/not": r"\not", "∞": r"\infty"},
    }
)
CLOSERS = {"(": ")", "[": "]", "\\{": "\\}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉"}
BARS = ("|", "‖")
RELATIONS = ("=", "≠", "<", "≤", ">", "≥", "≺", "⪯", "≻", "⪰")
ARROWS = ("⇒", "⇔")
CONDITIONS = ("if", "for", "where", "when", "with", "in")
PRODUCTS = ("⋅", "×", "*", "/", "⊗", "⊙")
LARGE = ("∑", "∏", "∫")

# How each says which side of a pair its delimiter is.
SIZES = _rows(
    {
        "open": "left bigl Bigl biggl Biggl mleft",
        "close": "right bigr Bigr biggr Biggr mright",
        "": "big Big bigg Bigg middle bigm Bigm biggm Biggm delimsize",
    }
)
SIDES = _rows({"open": "lvert lVert", "close": "rvert rVert"})

FONTS = _rows(
    {
        **{"mathbf": "mathbf textbf", "boldsymbol": "boldsymbol bm pmb mathbold mathbfit symbf"},
        **{"mathrm": "mathrm mathup operatorname", "mathit": "mathit", "": "mathnormal"},
        **{"mathcal": "mathcal", "mathbb": "mathbb mathbbm mathds Bbb", "mathsf": "mathsf textsf"},
        **{"mathscr": "mathscr", "mathfrak": "mathfrak", "mathtt": "mathtt texttt"},
    }
)
SWITCHES = _rows({"mathbf": "bf", "mathrm": "rm", "mathit": "it", "mathcal": "cal", "mathsf": "sf"})
TEXTS = _commands("text textrm textnormal textup textit textsc emph mbox hbox")
ACCENTS = _rows(
    {
        **{"hat": "hat widehat", "tilde": "tilde widetilde", "bar": "bar overline widebar"},
        **{"vec": "vec overrightarrow", "dot": "dot", "ddot": "ddot", "check": "check"},
        **{"breve": "breve", "underline": "underline", "mathring": "mathring"},
    }
)
FRACTIONS = _commands("frac dfrac tfrac cfrac nicefrac sfrac")
REFERENCES = _commands("ref eqref cref Cref autoref cite citep citet")
MARKS = _commands("because square blacksquare Box checkmark triangleright")  # Read as prose.
STACKS = _commands("overset stackrel underset")
WORDS = _commands(
    "exp log ln det max min sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan"
)

GAPS = _rows({"quad": "quad hspace hskip hfill eqno", "qquad": "qquad"})
SILENT = {
    *_commands(
        ", ! / - thinspace medspace negthinspace space xspace "
        "displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag "
        "allowbreak nobreak qedhere qed relax protect strut mathstrut bgroup egroup aftergroup "
        "small footnotesize scriptsize tiny normalsize large Large hline displaybreak "
        "allowdisplaybreaks MoveEqLeft"
    ),
}
# How many arguments each drops. What follows, in braces or not, is read as if it stood alone.
DROPPING = {
    **dict.fromkeys(_commands("tag vspace hspace mspace phantom vphantom hphantom"), 1),
    **dict.fromkeys(_commands("color textcolor mathcolor footnote noalign cancelto"), 1),
    **dict.fromkeys(_commands("intertext shortintertext"), 1),
    **dict.fromkeys(_commands("ensuremath boxed bbox smash cancel bcancel xcancel lefteqn"), 0),
    **dict.fromkeys(_commands("mathop mathbin mathrel mathord mathopen mathclose mathinner"), 0),
    **dict.fromkeys(_commands("mathclap mathllap mathrlap shoveleft shoveright"), 0),
}
BRACES = _commands("underbrace overbrace underbracket overbracket")

# Each display, and how many arguments it has.
DISPLAYS = {
    f"{name}{star}": int(name in ("alignat", "IEEEeqnarray"))
    for name in (
        *("equation", "align", "alignat", "flalign", "gather", "multline", "eqnarray"),
        *("displaymath", "dmath", "IEEEeqnarray"),
    )
    for star in ("", "*")
}
LAYOUTS = {"aligned": 0, "split": 0, "gathered": 0, "multlined": 0, "alignedat": 1, **DISPLAYS}
GRIDS = [f"{kind}{size}matrix" for kind in ("", "p", "b", "B", "v") for size in ("", "small")]
GRIDS += ["array", "cases", "dcases"]

_SUM = "cannot be read: a pattern has no one meaning. Write it with \\sum or \\prod"
ADVICE = {
    **dict.fromkeys(("…", "\\vdots", "\\ddots"), _SUM),
    **dict.fromkeys(
        (*_commands("approx simeq cong propto lesssim gtrsim ll gg asymp"), "≈", "∼"),
        "is no exact relation, so it cannot be checked. Check the exact lines in their own display",
    ),
    **dict.fromkeys(
        _commands("leftarrow gets"), "is an assignment. Name the new value, and write ="
    ),
    **dict.fromkeys(_commands("pm mp"), "is two claims. Write each"),
    **dict.fromkeys(
        _commands("lim sup inf arg limsup liminf"),
        "cannot be stated. Name its value, and say in a `given` what is known of it",
    ),
    "∞": "is no real number. Use a finite limit",
    "\\exists": "cannot be stated. Name the value, and say in a `given` what is known of it",
}
