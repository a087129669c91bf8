import os
import re
import shutil
import warnings
from xml.etree import ElementTree

import pytest
from playwright.sync_api import sync_playwright

from covarify.reports.graph import diagrams
from covarify.reports.html import html
from covarify.reports.mathml import mathml
from covarify.runner.results import Entry, Result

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


@pytest.fixture
def page():
    chromium = shutil.which("chromium")
    if chromium is None:
        reason = "the browser test of the HTML report cannot run: there is no chromium on PATH"
        assert not os.environ.get("COVARIFY_REQUIRE_BROWSER"), reason
        warnings.warn(reason, stacklevel=1)  # By default, pytest does not say why it skips.
        pytest.skip(reason)
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        yield browser.new_page(viewport={"width": 375, "height": 700})
        browser.close()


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
        return page.locator("article:visible h4").all_inner_texts()

    assert page.inner_text("#summary").startswith("3 of 4 claims as expected")
    assert "ValueError: <b>no</b>" in page.inner_text("header")
    assert page.locator(".pair h3").all_inner_texts() == ["Slip", "Theorem"]
    assert page.locator(".pair math").first.is_visible()
    assert shown() == [MARKUP, "Theorem", "Slip", "Hope"]
    assert page.inner_text("#claim-lemma > p:not(.facts)") == MARKUP
    assert page.locator("img, b, i").count() == 0
    for verdict, titles in {"proved": [MARKUP, "Theorem"], "failed": ["Hope"]}.items():
        page.get_by_role("radio", name=verdict).check()
        assert shown() == titles
    assert not page.locator("#claim-hope pre").is_visible()
    page.click("#claim-hope summary")
    assert "x = -1" in page.inner_text("#claim-hope pre")
    page.locator("svg text", has_text="lemma").click()  # The filter is hiding this claim.
    assert "<i>&lt;" in page.inner_text("#claim-lemma pre")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert (requests, errors) == ([address], [])


@pytest.mark.parametrize(("name", "listed"), [("slip_as_printed", True), ("tempting", False)])
def test_an_erratum_is_listed_even_with_no_correction(name, listed):
    report = html([Result(Entry(name, "a.py", "refuted"), status="refuted")], [])
    assert ('id="errata"' in report) is listed


def test_text_in_a_formula_stays_text():
    formula = ElementTree.fromstring(mathml(r"\text{<b>a&b</b>} \alpha"))
    assert [(each.tag, each.text) for each in formula] == [("mtext", "<b>a&b</b>"), ("mi", "α")]


def test_an_exponent_belongs_to_the_whole_matrix():
    [power] = ElementTree.fromstring(mathml(r"\begin{bmatrix} 4 \end{bmatrix}^{+}"))
    assert (power.tag, ["".join(each.itertext()) for each in power]) == ("msup", ["[4]", "+"])


def test_a_formula_can_wrap_at_its_outer_operators_only():
    pieces = mathml(r"\left(a + b\right) c < -d + e").split("<wbr>")
    texts = ["".join(ElementTree.fromstring(piece).itertext()) for piece in pieces]
    assert texts == ["(a+b)c", "<−d", "+e"]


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
