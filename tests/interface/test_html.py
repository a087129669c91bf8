import re
from xml.etree import ElementTree

import pytest
import sympy

import covarify as cv
from covarify.reports.graph import diagrams
from covarify.reports.html import html
from covarify.reports.wrapping import formula
from covarify.runner.results import Entry, Result
from covarify.runner.run_claim import result_of
from covarify.symbolic.kernel.terms import Statement, greater, variable
from covarify.symbolic.verdicts.verdict import Finding, Status, issue

from .. import browser

MARKUP = "<img src=x onerror=alert(1)> &amp; {{ 7 * 7 }} </script>"
CLAIMS = f"""
@cv.claim({MARKUP!r})
def lemma():
    {MARKUP!r}
    odd = Symbol("<i>&lt;", real=True)
    return cv.prove(odd**2 + 1 > odd)

@cv.claim("Theorem", uses=[lemma])
def theorem(): return true()

@cv.claim("Slip", expect="refuted", corrected_by=theorem)
def slip(): return false()

@cv.claim("Hope")
def hope(): return false()
"""


OWN_KINDS = r"""
import sympy
from sympy import And, Matrix, MatrixSymbol, Piecewise, Rational, exp, log, symbols
n, T = symbols("n T", integer=True, positive=True)
L, estimate = Symbol("L", positive=True), Symbol(r"\hat{x}_k^-", real=True)
u, v = MatrixSymbol("u", n, 1), MatrixSymbol("v", n, 1)
f = cv.function("f")

@cv.claim
def descent():
    step = v - cv.grad(f(u), u, at=v) / L
    return cv.prove(f(step) <= f(v), given=[cv.lipschitz_gradient(f(u), u, L)])

@cv.claim
def momentum(): return cv.covariance(cv.rules.momentum, "orthogonal", steps="all")

@cv.claim(expect="refuted")
def adam(): return cv.covariance(cv.rules.adam, "orthogonal", steps=2)

@cv.claim(expect="refuted")
def bounds_as_printed():
    '"Both bounds hold." The second does not.'
    return cv.prove(And(estimate**2 + 1 > estimate, exp(estimate) >= 2 + estimate))

@cv.claim(expect="refuted")
def wide():
    terms = sum(x**k / (k + 7**40) for k in range(12))
    grid = Matrix(6, 6, lambda i, j: sqrt(1 + (i + 1) * x**2) + j)
    choice = Piecewise((terms, x > 1), (sqrt(1 + terms**2) ** terms, True))
    return cv.prove(And(cv.equal(grid, 2 * grid), choice / (1 + terms**2) > 0), hint={x: 0})

@cv.claim(expect="conditional")
def logarithm(): return cv.prove(cv.equal(log(x**2), 2 * log(x)))
"""
PAPER = r"""% covarify: scalar a, b
% covarify: check
\begin{align} (a + b)^2 &= a^2 + 2ab + b^2 \\ &\ge 5ab \end{align}
"""


@pytest.fixture
def page():
    with browser.chromium() as chromium:
        yield chromium.new_page(viewport={"width": 375, "height": 700})


@pytest.mark.long
def test_the_report_works_in_a_browser_with_no_network(page, project):
    project.write("mine.py", CLAIMS)
    project.write("broken.py", "raise ValueError('<b>no</b>')")
    run = project.covarify("check", ".", "-j", "1", "--html", "out/report.html")
    assert run.returncode == 2
    address, requests, errors = (project.folder / "out/report.html").as_uri(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)
    page.goto(address)

    def shown():
        return browser.titles(page)

    assert page.inner_text("#summary").startswith("3 of 4 claims as expected")
    assert "ValueError: <b>no</b>" in page.inner_text("header")
    page.click("#corrected summary")
    assert page.locator(".pair h3").all_inner_texts() == ["Slip", "Theorem"]
    assert page.locator(".pair math").first.is_visible()
    assert shown() == [MARKUP, "Theorem", "Slip", "Hope"]
    assert page.text_content("#claim-lemma > p:not(.facts)") == MARKUP
    assert page.locator("img, b:not(.badge), i").count() == 0
    for verdict, titles in {"proved": [MARKUP, "Theorem"], "failed": ["Hope"]}.items():
        page.get_by_role("radio", name=verdict).check()
        assert shown() == titles
    assert page.text_content("#claim-hope dd.at").strip() == "x=−1"
    assert not page.locator("#claim-hope .proof .line").first.is_visible()
    page.click("#claim-hope summary")
    assert page.locator("#claim-hope .proof .line").first.is_visible()
    page.get_by_role("radio", name="all").check()
    page.click("#graph summary")
    page.locator("svg text", has_text="lemma").click()
    assert "‹<i>&lt;›" in page.text_content("#claim-lemma .proof[open]")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert (requests, errors) == ([address], [])


@pytest.mark.long
def test_papers_lemmas_and_optimisers_are_readable_at_both_widths(page, project):
    project.write("mine.py", OWN_KINDS)
    (project.folder / "paper.tex").write_text(PAPER)
    run = project.covarify("check", ".", "-j", "1", "--html", "report.html")
    assert "7 of 8 claims as expected" in run.stdout, run.stdout + run.stderr
    for width in browser.WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((project.folder / "report.html").as_uri())
        too_many_columns = {"claim-wide": ["has a matrix that scrolls"]} if width < 500 else {}
        assert browser.faults(page) == too_many_columns
    assert page.locator("#errata li").count() == 2  # The paper's false link is one.
    assert page.text_content("#claim-bounds_as_printed > .untrue q") == "Both bounds hold."
    [false_part] = page.locator("#claim-bounds_as_printed .line.untrue").all_text_contents()
    assert "exp" in false_part and "‹" not in false_part
    assert "(sequence)" in page.text_content("#claim-momentum dd.where")
    assert "f:ℝn→ℝ (smooth function)" in page.text_content("#claim-descent dd.where")


@pytest.mark.parametrize(
    ("name", "problems", "listed"),
    [("slip_as_printed", (), True), ("tempting", (), False), ("a_as_printed", ("doubt",), False)],
)
def test_an_erratum_is_listed_even_with_no_correction(name, problems, listed):
    report = html([Result(Entry(name, "a.py", "refuted"), "refuted", problems=problems)], [])
    assert ('id="errata"' in report) is listed


@pytest.mark.parametrize("status", ["refuted", "proved", "undecided"])
def test_a_quotation_is_marked_false_only_if_its_claim_is_refuted(status):
    entry = Entry("a", "a.py", "refuted", description='"It holds." Or so it says.')
    assert (">False<" in html([Result(entry, status)], [])) is (status == "refuted")


def test_a_statement_that_cannot_be_typeset_is_still_whole():
    name = "z" * 100 + "q"
    verdict = cv.prove(sympy.Symbol(name) ** 2 >= 0)
    assert f'"said">{name}² ≥ 0<' in html([result_of(Entry("a", "a.py", "proved"), verdict)], [])


def test_a_deep_statement_is_typeset_whole():
    deep = variable("x")
    for count in range(400):
        deep = variable("y") * (deep + (count + 1000))
    verdict = issue(Finding(Statement(greater(deep, 0)), Status.UNDECIDED, "nothing"))
    report = html([result_of(Entry("a", "a.py", "undecided"), verdict)], [])
    assert all(f"<mn>{count + 1000}</mn>" in report for count in range(400))


def rows(latex):
    return list(ElementTree.fromstring(formula(latex)).iter("math"))


def texts(elements):
    return ["".join(each.itertext()) for each in elements]


def test_text_in_a_formula_stays_text():
    [row] = rows(r"\text{<b>a&b</b>} \alpha")
    assert [(each.tag, each.text) for each in row] == [("mtext", "<b>a&b</b>"), ("mi", "α")]


def test_an_exponent_belongs_to_the_whole_matrix():
    [[power]] = rows(r"\begin{bmatrix} 4 \end{bmatrix}^{+}")
    assert (power.tag, texts(power)) == ("msup", ["[4]", "+"])


def test_a_wide_formula_is_cut_at_its_weakest_operators_first():
    latex = r"\left(a + b\right) \, c < -d + \left(e + f + g + h + i + j + k\right)^{2}"
    assert texts(rows(latex)) == ["(a+b)c", "<−d", "+(e", "+f", "+g", "+h", "+i", "+j", "+k)2"]


def test_letters_in_different_alphabets_stay_different():
    [row] = rows(r"\theta \boldsymbol{\theta} w \mathbf{w} \mathsf{w} \mathrm{w}")
    letters = [(each.text, each.get("class")) for each in row.iter() if each.text]
    assert len(set(letters)) == 6 and {text for text, _ in letters} == {"θ", "w"}


def test_the_graph_puts_each_claim_once_below_all_that_it_uses():
    entries = [Entry("root", "a.py", "proved")]
    for index in range(1, 95):
        entries.append(Entry(f"c{index}", "a.py", "proved", uses=(entries[index // 2],)))
    namesake = Entry("user", "b.py", "proved", uses=(Entry("root", "b.py", "proved"),))
    large, small = diagrams([namesake, Entry("alone", "a.py", "proved"), *reversed(entries)])
    y = {node.entry.name: node.y for node in large.nodes}
    assert len(large.nodes) == len(set(y.values())) == 95 and len(large.arcs) == 94
    assert all(y[arc.used.name] < y[arc.user.name] for arc in large.arcs)
    assert large.width < 375
    assert [node.entry.name for node in small.nodes] == ["root", "user"]


def test_an_arrow_is_solid_only_if_the_kernel_checked_that_use(project):
    project.write(
        "mine.py",
        """
from sympy import exp, sin
u = Symbol("u", real=True)

@cv.claim
def lemma():
    print("proving the lemma")
    return cv.prove(exp(u) >= 1 + u)

@cv.claim(uses=[lemma])
def applies(): return cv.prove(exp(sin(u)) >= 1 + sin(u), using=[lemma()])

@cv.claim(uses=[lemma])
def declares(): return cv.prove(u**2 + 1 > u, using=[lemma()])
""",
    )
    run = project.covarify("check", ".", "-j", "1", "--html", "report.html")
    assert run.stderr.count("proving the lemma") == 1
    text = (project.folder / "report.html").read_text(encoding="utf-8")
    arcs = re.findall(r'<path class="(arc[a-z ]*)".*<title>(\w+) uses lemma', text)
    assert arcs == [("arc", "applies"), ("arc declared", "declares")]
