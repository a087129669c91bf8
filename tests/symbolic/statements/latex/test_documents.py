"""Whole papers: macros, files, scopes, hypotheses, and input as people save it."""

import random
import re

import pytest

import covarify as cv
from covarify.symbolic.notation.plain import show
from covarify.symbolic.prover.prove import prove_statement
from tests.oracle.sampling import EFFORT

SCALARS = "% covarify: scalar a, b\n"
CHECK = "% covarify: check\n"
PLAIN = f"{SCALARS}{CHECK}\\[ a = b \\]\n"


def goals(links):
    return [show(link.reading.statement.goal) for link in links]


def given(link):
    return [show(each) for each in link.reading.statement.hypotheses]


def directives(*lines):
    return "".join(f"% covarify: {line}\n" for line in lines)


@pytest.mark.parametrize(
    ("preamble", "display", "goal"),
    [
        (r"\newcommand*\sq[2][2]{(#2)^#1}", r"\sq{a+1} = \sq[3]b", "(a + 1)² = b³"),
        (r"\def\two{2a}\def\f#1#2{\frac#1#2}", r"\frac\two b = \f ab", "2·a/b = a/b"),
        (r"\def\two{2a}", r"b^\two = 1", "b²·a = 1"),
        (r"\let\old\sin \renewcommand{\sin}{2\old}", r"\sin a = b", "2·sin(a) = b"),
        (r"\def\p{a}\let\q=\p\def\p{b}", r"\p = \q", "b = a"),
        (r"\def\p{a}\providecommand\p{b}", r"\p = 1", "a = 1"),
        (r"\DeclareMathOperator*{\mx}{max}", r"\mx(a, b) = 1", "max(a, b) = 1"),
        (r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}", r"\abs*{a} = \abs[\big]b", "|a| = |b|"),
        (r"\NewDocumentCommand{\twice}{m}{2#1}", r"\twice a = b", "2·a = b"),
        (r"\def\p{a} text {\def\p{b}} \begin{quote}\def\p{1}\end{quote}", r"\p = 2", "a = 2"),
        (r"\def\p{a} text {\gdef\p{b}}", r"\p = 2", "b = 2"),
        (r"\def\p{a}\iffalse\def\p{b}\ifx a\fi\else\def\p{1}\fi", r"\p = 2", "1 = 2"),
        (r"\newif\ifdraft\drafttrue\ifdraft\def\p{a}\else\def\p{b}\fi", r"\p = 2", "a = 2"),
        (r"\AtBeginDocument{\def\p{a}}\def\p@own{b}\def\loop{\loop}\loop", r"\p = 2", "a = 2"),
    ],
)
def test_macros_expand_as_in_tex(read, preamble, display, goal):
    assert goals(read(f"{preamble}\n{SCALARS}{CHECK}$${display}$$")) == [goal]


@pytest.mark.parametrize(
    "display",
    [
        r"\begin{subequations}\begin{alignat*}{2} a &= b \end{alignat*}\end{subequations}",
        r"Prose with $x$$y$ and 5\% first: \[ \begin{split} a \\ = b \end{split} \]",
        r"\def\be{\begin{eqnarray}}\def\ee{\end{eqnarray}} \be a &=& b \ee",
        r"\newcommand{\eq}[1]{\[#1\]} \eq{a = b}",
        r"\newenvironment{own}{\begin{gather}}{\end{gather}} \begin{own} a = b \end{own}",
        "\\begin{verbatim}\n$$ 1 = 2 $$ % covarify: no\n\\end{verbatim}\\verb|\\[| \\[a = b\\]",
        "% \\[ 1 = 2 \\]\n\\[ a % + 1\n = b \\]",
    ],
)
def test_the_next_display_is_checked(read, display):
    assert goals(read(f"{SCALARS}{CHECK}{display}\n\\[ \\unknown \\dots \\]")) == ["a = b"]


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace("\n", "\r").encode(),
        (PLAIN + "Café }}{ \\unknown{").encode("latin-1"),
        PLAIN.replace("% covarify: ", "  %%Covarify :\t").replace(" = ", "\u00a0=\u2009").encode(),
        (
            PLAIN + "% covarify check paper.tex\n% % covarify: check\n\\end{document}" + CHECK
        ).encode(),
    ],
)
def test_how_it_was_saved_does_no_harm(read, saved):
    [link] = read(saved)
    assert (goals([link]), str(link.place)) == (["a = b"], "paper.tex:3")


def test_a_link_has_the_line_of_its_relation_and_its_own_label(read):
    rows = "a &= b \\label{one} \\\\\n& + 1 \\\\\n&= 2 \\label{two}"
    main = f"\\usepackage[x]{{amsmath,own}}{SCALARS}\\input{{parts/first}}\\input parts/last\n"
    links = read(
        main,
        own_dot_sty=r"\def\q{b}\input{system}\expandafter\def\csname x\endcsname{",
        parts__first_dot_tex=f"{CHECK}\\begin{{align}}\n{rows}\n\\end{{align}}",
        parts__last_dot_tex="% covarify: check refuted\n$$ \\q = 1 $$",
    )
    assert [(str(x.place), x.label, x.expected) for x in links] == [
        ("parts/first.tex:3", "one", "proved"),
        ("parts/first.tex:5", "two", "proved"),
        ("parts/last.tex:2", None, "refuted"),
    ]


def test_a_directive_ends_with_its_environment(read):
    check = f"{CHECK}$$a = b$$\n"
    inside = f"\\begin{{proof}}\n{directives('given')}$$b > 0, a > 1$$\n{check}\\end{{proof}}\n"
    start = directives("scalar a, b, c", "given $a > 0$", "given c > 0")
    links = read(f"{start}{inside}{check}{directives('reset')}{SCALARS}{check}")
    assert list(map(given, links)) == [["a > 0", "b > 0", "a > 1"], ["a > 0"], []]


def test_markdown(read):
    text = (
        "It costs $5. $\\def\\p{a}$ and `$$`\n<!-- covarify: scalar a, b\ncovarify: check -->\n\n"
        "```\n<!-- covarify: nonsense -->\n$$ 1 = 2 $$\n```\n\n> $$\n> \\p = b\n> $$\n\n"
        "<!-- covarify: check --> $$\\def\\q{b}$$\n\n```math\n\\q > 1\n```\n"
    )
    links = read(text, "notes.md")
    assert [(*goals([x]), x.place.line) for x in links] == [("a = b", 11), ("b > 1", 17)]


@pytest.mark.parametrize(
    ("lines", "display", "status"),
    [
        (["random x, y"], r"\mathbb{E}[xy] = \mathbb{E}[x]\mathbb{E}[y]", "refuted"),
        (
            ["random x, y"],
            r"\mathbb{E}_x[\mathbb{E}_y[xy]] = \mathbb{E}_x[x]\mathbb{E}_y[y]",
            "proved",
        ),
        (["random z", "given z > 0"], r"\mathbb{E}[z] > 0", "proved"),
        (["random z", "given z > -1"], r"\mathbb{E}[z] > 0", "refuted"),
        (["matrix S : n x n", "given positive definite(S)"], "|S| > 0", "proved"),
        (
            ["function f, g", "scalar a", "given convex(f), convex(g)"],
            r"2f(a) \le f(0) + f(2a)",
            "proved",
        ),
        (["function f", r"given \forall a \in \mathbb{R}: f(a) > 0"], "f(1) > 0", "proved"),
        (
            ["function f", "scalar a", r"given \forall a \in [0, 1]: f(a) > 0"],
            "f(1/2) > 0",
            "proved",
        ),
        (["sequence a", r"given \forall t \ge 0: a_{t+1} = 2a_t"], "a_2 = 4a_0", "proved"),
        (["vector x : 2n", "vector y : n + n"], r"x^\top y = y^\top x", "proved"),
        (["vector x : n"], r"\mathbf{1}^\top \mathbf{1} = n", "proved"),
        (
            ["vector x, z, b : n", "matrix W : nxn", "given z = Wx + b"],
            r"\nabla_x (b^TWx) = W^Tb",
            "proved",
        ),
    ],
)
def test_what_directives_mean(read, lines, display, status):
    [link] = read(f"{directives(*lines, 'check')}$${display}$$")
    assert prove_statement(link.reading, 30).status == status


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (f"\\def\\p{{\\p\\p}}{SCALARS}{CHECK}$$\\p = a$$", 3, "use itself"),
        (
            f"\\def\\p{{a}}\\ifx ab\\def\\p{{b}}\\fi{SCALARS}{CHECK}$$\\p = a$$",
            3,
            "under a condition",
        ),
        (f"\\def\\p#1.{{#1}}{SCALARS}{CHECK}$$\\p a. = a$$", 3, "delimited"),
        (f"\\newcommand{{\\p}}{{a\n\n{PLAIN}", 3, "inside a formula"),
        (f"{PLAIN}\\input{{paper}}", 4, "includes itself"),
        (f"{PLAIN}\\input{{absent}}", 4, "no file absent"),
        (f"{PLAIN}\\input{{../paper}}", 4, "outside the paper's folder"),
        (f"{PLAIN}% covarify: chek", 4, "Did you mean check?"),
        (f"{PLAIN}% covarfy: check", 4, "write `covarify: check`"),
        (f"{PLAIN}% covarify scalar c", 4, "write `covarify: scalar`"),
        (f"{PLAIN}% covarify: check refutd", 4, "cannot follow"),
        (f"{PLAIN}{CHECK}$a = b$", 4, "no display follows"),
        (f"\\begin{{proof}}{CHECK}\\end{{proof}}$$1 = 1$$", 1, "no display follows"),
        (f"\\begin{{align}}\n{CHECK}1 = 1\\end{{align}}", 2, "inside a formula"),
        (f"{SCALARS}{CHECK}\\begin{{align}} a = b \\end{{gather}}", 3, "not closed"),
        (f"{SCALARS}$$a = b$$", 1, "nothing is checked"),
        (directives("vector x"), 1, "vector x, y : n"),
        (directives("scalar a b"), 1, "commas"),
        (directives("function f(x)"), 1, "no name"),
        (directives("scalar n", "vector x : n"), 2, "cannot be a size"),
        (directives("scalar a", "given a > 0", "vector a : n"), 3, "declared otherwise"),
        (directives("matrix A : 2 x 2", "given positive_definit(A)"), 2, "positive_definite?"),
        (f"{SCALARS}{directives('given')}$$a > 0 \\quad \\text{{if $b > 0$}}$$", 3, "passed over"),
        (
            f"{SCALARS}{directives('given b = 2a', 'check')}$$\\frac{{d}}{{da}}(ab) = b$$",
            4,
            "ties it",
        ),
        (
            f"{SCALARS}{directives('random z', 'given a = 2z', 'check')}$$E[az] = b$$",
            3,
            "random too",
        ),
        (directives("matrix A : 2 x 2", "integer T", "check") + "$$A^T = A$$", 4, "T is a number"),
        (PLAIN.replace("a = b", "é = b").encode("latin-1"), 3, "UTF-8"),
    ],
)
def test_bad_input_gets_one_line(read, text, line, cause):
    with pytest.raises(cv.StatementError, match=rf"^paper\.tex:{line}: .*{re.escape(cause)}.*\Z"):
        read(text)


def test_a_link_out_of_the_folder_is_not_followed(read, tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "link.tex").symlink_to(tmp_path / "secret.tex")
    with pytest.raises(cv.StatementError, match="outside"):
        read(r"\input{link}", "inner/paper.tex", secret_dot_tex=PLAIN)


def test_undeclared_names_come_at_once_with_directives_that_work(read):
    first = r"$$f(\mathbf{w}_{t+1}) \le f(\mathbf{w}_t) - \eta \|\nabla f(\mathbf{w}_t)\|^2$$"
    text = f"{CHECK}{first}\n{CHECK}$$x^\\top A x = \\sum_{{i,j}} A_{{ij}} x_i x_j$$"
    with pytest.raises(cv.StatementError) as error:
        read(text)
    heading, *lines = str(error.value).splitlines()
    assert heading.startswith(r"paper.tex:2: f, \mathbf{w}, t, \eta, x, A are not declared")
    assert len(read("\n".join([*lines, text]))) == 2


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        (r"\newcommand\open[1]{\begin{proof}[#1]}", "\\open{Sketch}\n%s\\end{proof}"),
        (r"\newcommand\lemma[1]{\begin{lem}#1\end{lem}}", "\\lemma{\n%s}"),
        (r"\newcommand\hide[1]{}", "\\hide{\n%s}"),
    ],
)
def test_a_hypothesis_does_not_leak_from_a_macro(read, definition, use):
    [link] = read(f"{definition}{SCALARS}{use % directives('given a > 0')}\n{CHECK}$$a = b$$")
    assert given(link) == []


@pytest.mark.parametrize(
    "display",
    [
        r"\newenvironment{own}{\[}{\]} \begin{own} a = b \end{own}",
        r"\def\one{\begin{equation}}\def\two{\one} \two a = b \end{equation}",
        r"\newcommand\hide[1]{} \hide{\[ 1 = 2 \]} \(1 = 2\) \[ a = b \]",
        r"\providecommand\le{>} \[ \left. a \right. = b \]",
    ],
)
def test_no_later_display_is_taken_for_the_next(read, display):
    assert goals(read(f"{SCALARS}{CHECK}{display}\n\\[ 1 = 2 \\]")) == ["a = b"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{CHECK}\\begin{{empheq}}{{align}} a = b \\end{{empheq}} $$1 = 1$$", "no display that"),
        (f"{CHECK}\\beq a \\le b \\eeq $$1 = 1$$", "no display that is known"),
        (f"\\[ a = 1 \\\\\n{CHECK} a = b \\] $$1 = 1$$", "inside a formula"),
        (f"\\def\\p{{a}}\\def\\swap{{\\def\\p{{b}}}}\\swap\n{CHECK}$$\\p = 1$$", "another command"),
        (f"{directives('given')}$$a = b \\text{{ only if $a > 0$}}$$", "passed over"),
        (f"{CHECK}$a = b$.\n\n$$1 = 1$$", "is inline"),
        ("{" * 300, "over 255 groups"),
        (directives("given a > 0,"), "ends with a comma"),
    ],
)
def test_what_would_be_lost_is_refused(read, text, cause):
    with pytest.raises(cv.StatementError, match=cause):
        read(SCALARS + text)


@pytest.mark.parametrize(
    ("hypotheses", "display", "cause"),
    [
        (["w_1 = w_0 - z"], r"\mathbb{E}[w_1^2] = \mathbb{E}[w_1]^2", "w depends on a random"),
        (["a - b = z"], r"\mathbb{E}[z^2] = \mathbb{E}[z]^2", "a depends on a random"),
        (["a = z"], r"\mathbb{E}[z^2] = \mathbb{E}[z]^2", "a depends on a random"),
        (["w_1 = aw_0"], r"\frac{d}{da}(aw_1) = 2w_1", "would hold w fixed"),
        (["b = 2w_0"], r"\frac{\partial}{\partial w_0}(bw_0) = 2b", "would hold b fixed"),
        (["f(a) = 2b"], r"\frac{d}{da}(ab) = b", "would hold b fixed"),
        (["b = 2a"], "[a + b]_{a=1} = 3", "would hold b fixed"),
        (["b = 2a", r"\forall a: f(a) = b^2"], "f'(a) = 8a", "would hold b fixed"),
        (["b = w_k"], r"\sum_{k=1}^2 b = w_1 + w_2", "would hold b fixed"),
        (["f(a) = a^2"], "f'(a) = 2a", "start it with .forall a"),
        (["f(a) = a^2"], "f(b) = b^2", "start it with .forall a"),
        (["f(x) = x^T x"], r"\nabla f(x) = 2x", "start it with .forall x"),
        ([r"\forall k: w_{k+1} = w_k"], "w_1 = w_2", "no term of the sequence w"),
    ],
)
def test_a_name_that_stands_for_more_is_refused(read, hypotheses, display, cause):
    names = ["scalar a, b", "integer k", "sequence w", "function f", "random z", "vector x : n"]
    names += ["scalar w_2"] * ("sequence" in cause)
    with pytest.raises(cv.StatementError, match=cause):
        read(
            directives(*names, *(f"given {each}" for each in hypotheses), "check")
            + f"$${display}$$"
        )


def test_a_class_still_bounds_its_constants_where_its_function_is_absent(read):
    lines = "scalar L, m", "function f", "given strongly_convex(f, m) and lipschitz_gradient(f, L)"
    [link] = read(directives(*lines, "check") + r"$$m \le L$$")
    assert len(given(link)) == 2


def test_a_bare_function_is_taken_at_the_letters_that_define_it(read):
    start = directives("scalar a, b, c", "function L", r"given \forall a, b: L(a, b) = ab", "check")
    bare = read(start + r"$$\frac{\partial L}{\partial a} = \partial_b L$$")
    assert goals(bare) == goals(read(start + r"$$\partial_a L(a, b) = \partial_b L(a, b)$$"))
    with pytest.raises(cv.StatementError, match="with its argument"):
        read(start + r"$$\frac{\partial L}{\partial c} = 0$$")


@pytest.mark.parametrize(("display", "count"), [(r"\sum_{k=1}^9 w_k > 0", 1), ("w_k^2 > 0", 0)])
def test_a_hypothesis_on_one_index_is_noted(read, display, count):
    [link] = read(
        directives("sequence w", "integer k", "given w_k > 0", "check") + f"$${display}$$"
    )
    assert sum("for one k only" in note for note in link.reading.notes) == count


def test_all_refusals_come_at_once(read):
    displays = [r"a \approx b", "a = b", "a = 1/2b", r"a = \unknown_1"]
    with pytest.raises(cv.StatementError) as error:
        read(SCALARS + "".join(f"{CHECK}$${each}$$\n" for each in displays))
    assert re.findall(r"^paper\.tex:(\d+)", str(error.value), re.MULTILINE) == ["3", "7", "9"]


@pytest.mark.parametrize(
    "text",
    [
        "<!-- covarify: check -->\n\\\\[ a &lt; b\\_1 \\\\]",
        "<!--- covarify: check --->\n```{math}\n:label: one\na < b_1\n```",
        "!!! note\n\n    <!-- covarify: check -->\n    $$a < b_1$$",
    ],
)
def test_markdown_dialects(read, text):
    links = read(f"<!-- covarify: scalar a, b_1 -->\n\n{text}\n\n$$1 = 2$$", "notes.md")
    assert goals(links) == ["a < b_1"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<!-- covarify: check -->\n$1 = 2$\n\n$$1 = 1$$", "is inline"),
        ("% covarify: given 1 > 2\n", "in Markdown, write"),
        ("<!-- covarify: check -->\n\n    $$1 = 2$$\n", "indented"),
        ("<!-- covarify: check -->\n$$\n% covarify: given 1 > 2\n1 = 2$$", "inside a formula"),
    ],
)
def test_markdown_loses_nothing(read, text, cause):
    with pytest.raises(cv.StatementError, match=cause):
        read(f"{text}\n<!-- covarify: check -->\n$$1 = 1$$", "notes.md")


def test_any_document_gives_links_or_a_statement_error(read):
    listed = r"""
        $ $$ \[ \] \( { } [ ] # #1 % \ & \\ = a \p \p{a} \def\p \def\p#1 \let\p \newif <!-- ``` >
        \newcommand \newenvironment{own} \begin \end \begin{own} \end{own} \input \verb $$a=b$$
        \begin{align} \end{align} \begin{proof} \end{proof} \iffalse \ifx \else \fi \label \left\{
        \global \usepackage \endinput \DeclarePairedDelimiterX \text{
    """
    pieces = [*listed.split(), SCALARS, CHECK, PLAIN, "\n\n", "    ", "<!-- covarify: check -->"]
    pieces += [directives("given"), directives("given a > 0"), "<!-- covarify: scalar a, b -->"]
    rng, accepted = random.Random(1), 0
    for _ in range(300 * EFFORT):
        name = rng.choice(["paper.tex", "paper.md"])
        start = PLAIN if name == "paper.tex" else "<!-- covarify: check -->\n$$1 = 1$$\n"
        text = start + "".join(rng.choices(pieces, k=rng.randrange(12)))
        try:
            accepted += bool(read(text, name))
        except cv.StatementError as error:
            assert re.match(r"paper\.\w+:\d+: ", str(error)), text
    assert accepted > 100


@pytest.mark.parametrize(
    ("before", "display", "assumed", "claimed"),
    [
        ([], "a = 2b = b + b", ["a = 2·b"], ["2·b = b + b"]),
        ([], r"a = 2b, \quad c = 3a = 6b", ["a = 2·b", "c = 3·a"], ["3·a = 6·b"]),
        ([], r"a = b \text{ and } c = a \le b", ["a = b", "c = a"], ["a ≤ b"]),
        ([], r"a = 2b \\ a = b + b", ["a = 2·b"], ["a = b + b"]),
        ([], r"a = 2b \\ a^2 = 4b^2 \\ c \le a", ["a = 2·b"], ["a² = 4·b²", "c ≤ a"]),
        ([], r"a = b \\ f'(a) = c", ["a = b"], ["f′(a) = c"]),
        (["given a = b"], "a = 2b, c = a", ["a = b"], ["a = 2·b"]),
        ([], "w_1 = 2w_0 > 0", ["w(1) = 2·w(0)"], ["2·w(0) > 0"]),
        (["given 2b = a"], "a = 3b", ["2·b = a"], ["a = 3·b"]),
        (["given a > 0, a = 2b"], "b = c^2 > 0", ["a > 0", "a = 2·b", "b = c²"], ["c² > 0"]),
    ],
)
def test_define_assumes_only_the_first_equation_for_a_name(read, before, display, assumed, claimed):
    lines = "scalar a, b, c", "function f", "sequence w", *before, "define"
    links = read(f"{directives(*lines)}\\begin{{gather}}{display}\\end{{gather}}")
    assert (goals(links), given(links[-1])) == (claimed, assumed)
    assert {link.expected for link in links} == {"proved"}


NAMES = directives(
    "scalar a, b, c", "integer k, j, K", "function f", "sequence w, m", "vector x, y : n"
)


@pytest.mark.parametrize(
    ("before", "display", "cause"),
    [
        ("", "a = a - b c", "depends on it"),
        ("", r"a = 2b, \quad b = a/3", "depends on it"),
        ("a = 2b, b = 2c", "c = a", "depends on it"),
        ("", "f(a) = f(b) + a - b", "depends on it"),
        ("", r"w_{k+1} = w_k - f'(w_{k+1})", "depends on it"),
        (r"\forall j: m_j = f'(w_j)", r"\forall k: w_{k+1} = w_k - m_{k+1}", "depends on it"),
        (r"a = f'(w_{k+1})", r"w_{k+1} = w_k - a", "depends on it"),
        ("", r"\forall k: w_k = a^k w_0", "depends on it"),
        ("", r"f(w_{k+1}) = f(w_k - a)", "different names"),
        ("", r"f(a + b) = a", "different names"),
        ("", r"f(a, a) = a", "different names"),
        ("", r"w_{2k} = a", "different names"),
        ("", r"\forall b: a = b^2", "for all b"),
        ("", r"\forall a: a = b", "for all a"),
        ("", r"\forall i: a = x_i", "for all i"),
        ("", r"\forall k \in [0, K]: w_j = m_k", "for all k"),
        ("", r"a = b, \quad x_1 = 2a", "a whole name"),
        ("a + b = 1", "a = 1 + b", "restricts a"),
        (r"\nabla f(x) = 0", "x = y", "restricts x"),
        ("a = 2b, a = 2", "b = 3", "restricts b"),
        ("c^2 = 1, c^2 = a^2", "a = 2", "restricts a"),
        (r"\forall a: f'(a) = -f(a)", r"\forall a: f(a) = e^a", "restricts f"),
        (r"\forall a: f(a) = a^2", "f(b) = 2b", "has an equation at paper.tex:6"),
        (r"\forall a > 0: f(a) = a", r"\forall a \le 0: f(a) = 0", "has an equation"),
        (r"\forall k: w_{k+1} = 2w_k", "w_{k+2} = 3w_k", "has an equation"),
        (r"\forall k: w_{k+1} = 2w_k", "w_1 = 3w_0", "has an equation"),
        (r"\forall k: w_k = 2^k", "w_0 = 0", "has an equation"),
        (r"w_0 = 1, w_{k+1} = 2w_k", "w_1 = 3", "has an equation"),
    ],
)
def test_an_equation_that_would_restrict_other_names_is_no_definition(read, before, display, cause):
    lines = [f"given {before}"] * bool(before)
    with pytest.raises(cv.StatementError, match=f"cannot define .*{cause}"):
        read(f"{NAMES}{directives(*lines, 'define')}$${display}$$\n{CHECK}$$a = b$$")


@pytest.mark.parametrize(
    "rows",
    [
        ["w_0 = a", r"\forall k \ge 0: w_{k+1} = 2w_k"],
        [r"\forall k \in [0, K-1]: w_{k+1} = 2w_k", "w_0 = a"],
        ["m_{k+1} = a m_k + f'(w_k)", "w_{k+1} = w_k - m_{k+1}"],
        ["a = f'(w_k)", "w_{k+1} = w_k - a"],
        [r"\forall k: w_k = m_k + a w_{k+1}"],
        [r"\forall k \in [1, K] \text{ with } k > j: w_k = a"],
        [r"a = \|x\|^2", "x = 2y"],
        [r"\forall x: f(x) = a \|x\|^2", "b = f(y)"],
    ],
)
def test_starts_recurrences_and_names_in_any_order_are_definitions(read, rows):
    displays = "".join(f"{directives('define')}$${row}$$\n" for row in rows)
    [link] = read(f"{NAMES}{displays}{CHECK}$$a > 0$$")
    assert len(given(link)) == len(rows)


def test_a_second_definition_is_a_claim_that_points_to_the_first(read):
    first, second = (f"{directives('define')}$$a = {value}$$\n" for value in ("b", "2b"))
    [link] = read(SCALARS + first + second)
    assert "defined at paper.tex:3" in link.reading.notes[0]


def test_an_entry_of_what_is_defined_is_a_claim(read):
    [link] = read(f"{NAMES}{directives('define')}$$x = 2y, \\quad x_1 = 2y_1$$")
    assert given(link) == ["x = 2·y"]


def test_a_time_limit_holds_to_the_end_of_its_environment(read):
    proof = f"\\begin{{proof}}\n{directives('timeout 2.5 s')}{PLAIN}\\end{{proof}}\n"
    links = read(PLAIN + directives("timeout 60", "reset") + PLAIN + proof + PLAIN)
    assert [link.seconds for link in links] == [10, 60, 2.5, 60]


@pytest.mark.parametrize("limit", ["", "0", "-1", "nan", "inf", "1e999", "2 min"])
def test_a_time_limit_is_a_positive_number(read, limit):
    with pytest.raises(cv.StatementError, match=r"paper\.tex:1: write `timeout 60`"):
        read(directives(f"timeout {limit}") + PLAIN)


@pytest.mark.parametrize(
    ("first", "second", "are_one"),
    [
        (r"p(x \mid y)", r"p(y \mid x)", False),
        (r"p(x \mid y)", r"p(z \mid y)", False),
        (r"p(x \mid y)", r"p(x \mid z)", False),
        (r"p(w_k \mid w_{k-1})", r"p(w_{k-1} \mid w_k)", False),
        (r"p(w_k \mid w_{k-1})", r"p(w_k \mid w_0)", False),
        (r"\forall x_1: p(x_1 \mid y)", r"p(x_2 \mid y)", False),
        (r"p(x; y, z)", r"p(x, y; z)", False),
        (r"\forall x: p(x \mid y)", r"p(x_1 \mid y) + p(x_2 \mid y)", True),
        (r"p(x \mid y)", r"p(\hat{x} \mid y + z) + p(0 \mid y)", True),
        (r"p(w_k \mid w_{k-1})", r"p(w_k | w_{k-1})", True),
        (r"p(x \| y)", r"p(y \| x)", True),
        (r"p(x; y)", r"p(y, x)", True),
    ],
)
def test_what_may_be_two_densities_is_not_read_as_one_function(read, first, second, are_one):
    names = r"scalar x, y, z, x_1, x_2, \hat{x}", "integer k", "sequence w", "function p"
    text = f"{directives(*names, f'given {first} > 0', 'check')}$${second} > 0$$"
    if are_one:
        assert given(read(text)[0])
    else:
        with pytest.raises(cv.StatementError, match="give each its own name"):
            read(text)


def test_a_definition_holds_from_its_line_to_the_end_of_its_environment(read):
    start = directives("vector x : n", "function f")
    chain = r"$$\forall x: f(x) = \|x\|^2 = x^\top x$$" + "\n"
    later = f"{CHECK}$$\\nabla f(x) = 2x$$\n"
    proof = f"\\begin{{proof}}\n{directives('define')}{chain}{later}\\end{{proof}}"
    links = read(start + proof + later)
    statuses = [prove_statement(link.reading, 30).status for link in links]
    assert statuses == ["proved", "proved", "refuted"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (directives("define") + r"$$a \le b = b$$", "nothing is defined"),
        (directives("define") + r"$$a = b \implies b = a$$", "nothing is defined"),
        (directives("define") + r"$$a = b = b \quad \text{if $b > 0$}$$", "passed over"),
        (directives("define a = b") + "$$a = b$$", "`given` before a formula"),
    ],
)
def test_what_defines_nothing_is_refused(read, text, cause):
    with pytest.raises(cv.StatementError, match=cause):
        read(SCALARS + text)


@pytest.mark.parametrize(
    ("before", "display", "noted"),
    [
        ([], "a = 2b = b + b", [True, False]),
        ([], "w_1 = 2w_0", [True]),
        ([], "a = 2a - a", [False]),
        ([], r"a \le b", [False]),
        (["given a = b"], "a = 2b", [False]),
    ],
)
def test_a_link_that_looks_like_a_definition_is_noted(read, before, display, noted):
    links = read(f"{SCALARS}{directives('sequence w', *before, 'check')}$${display}$$")
    assert ["`define`" in "".join(link.reading.notes) for link in links] == noted


def test_a_function_keeps_its_bar_while_a_hypothesis_may_use_it(read):
    start = directives("scalar a, b", "function p")
    plain = f"{CHECK}$$p(a, b) > 0$$\n"
    barred = f"\\begin{{proof}}\n{CHECK}$$p(a \\mid b) > 0$$\\end{{proof}}\n"
    first, second = read(start + barred + plain)
    assert "read as a comma" in first.reading.notes[0] and not second.reading.notes
    with pytest.raises(cv.StatementError, match="no bar elsewhere"):
        read(start + directives("given p(a, b) > 0") + barred)


@pytest.mark.parametrize(
    "display",
    [
        r"\pi^*(y \mid x) = \frac{1}{Z(x)} \pi_{\text{ref}}(y \mid x) e^{r(x, y) / \beta}",
        r"\pi(a \mid s) \le 1",
        r"\sigma'(z) = \sigma(z) (1 - \sigma(z))",
        r"D_{\mathrm{KL}}(q \,\|\, p) \ge 0",
        r"\mathbf{P}_{k|k} = (\mathbf{I} - \mathbf{K}_k \mathbf{H}) \mathbf{P}_{k|k-1}",
    ],
)
def test_the_guesses_let_a_usual_formula_be_read(read, display):
    text = f"{CHECK}$${display}$$"
    with pytest.raises(cv.StatementError, match="not declared") as error:
        read(text)
    assert read("\n".join([*str(error.value).splitlines()[1:], text]))


def test_names_are_listed_from_a_formula_that_fails_for_their_lack(read):
    with pytest.raises(cv.StatementError, match="a, g, c are not declared"):
        read(f"{CHECK}$$a = 1$$\n{CHECK}$$\\mathbb{{E}}[g] = c$$")
