"""The HTML report of all the bundled claims, in a browser that has no mathematics font."""

import re

import pytest

from covarify.reports.html import html
from docs import build_papers

from .. import browser

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("bundled")]

FONTS = """<fontconfig>
  <include ignore_missing="yes">/etc/fonts/fonts.conf</include>
  <selectfont><rejectfont><glob>*math*</glob><glob>*Math*</glob></rejectfont></selectfont>
</fontconfig>"""


@pytest.fixture(scope="module")
def results():
    return build_papers.bundled_results()


@pytest.fixture(scope="module", params=browser.WIDTHS)
def opened(request, results, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "report.html").write_text(html(results, []), encoding="utf-8")
    (folder / "fonts.conf").write_text(FONTS)
    with browser.chromium(FONTCONFIG_FILE=str(folder / "fonts.conf")) as chromium:
        page = chromium.new_page(viewport={"width": request.param, "height": 800})
        page.set_default_timeout(120_000)
        page.goto((folder / "report.html").as_uri())
        yield page


@pytest.fixture
def page(opened):
    opened.fill("#search", "")
    opened.get_by_role("radio", name="all").check()
    return opened


def shown(page):
    ids = page.eval_on_selector_all("article:not([hidden])", "all => all.map(each => each.id)")
    return {each.removeprefix("claim-") for each in ids}


def is_in_view(page, selector):
    """Its heading is on the screen, and not under the search bar."""
    page.wait_for_function(
        """selector => {
          const box = document.querySelector(selector + " h4").getBoundingClientRect();
          return document.elementFromPoint(box.left + 3, box.top + 3)?.closest(selector);
        }""",
        arg=selector,
    )
    return True


def test_no_formula_is_cut_or_overflows(page):
    assert page.locator("article").count() == 99
    assert browser.faults(page) == {}


def test_each_name_is_defined_and_each_symbol_is_in_the_legend(page):
    for part in page.eval_on_selector_all(
        "article .part",
        """all => all.map(part => ({
          claim: part.closest("article").id,
          used: [...part.querySelectorAll("mi.sans")].map(x => x.parentNode.closest("msub, msubsup").children[1].textContent),
          defined: [...part.querySelectorAll("dd.with .said, .proof .said")].map(x => x.textContent),
          legend: part.querySelector("dd.where")?.textContent ?? "",
          letters: [...part.querySelectorAll("dd.claim mi.italic")].map(x => x.textContent),
        }))""",  # noqa: E501
    ):
        heads = (re.match(r"(?:Write )?[S-Z](\d+)(?:\(.*?\))?=", each) for each in part["defined"])
        assert set(part["used"]) <= {head[1] for head in heads if head}, part["claim"]
        assert part["legend"] or not part["letters"], part["claim"]
    legend = page.text_content("#claim-theorem_1 dd.where")
    for entry in ("β,lf∈ℝn", "ψ:ℝn→ℝm", "g:ℝd×ℝm→ℝ", "x,y,z∈ℝd (variable of a measure)"):
        assert entry in legend
    assert page.locator("#claim-theorem_1 dd.with math").count()


def test_proofs_and_counterexamples_are_typeset(page, results):
    assert page.locator("article .part").count() == sum(len(each.parts) for each in results)
    assert page.locator("article .part:not(:has(.proof math))").count() == 0
    assert page.locator("article pre").count() == 0
    assert page.text_content("#claim-equation_16_as_printed dd.right").strip() == "24"
    rounded = page.locator("article :is(dd.left, dd.right)").all_text_contents()
    assert not [each for each in rounded if each.strip().startswith("≈")]
    false_parts = page.locator("#claim-maml_optimum_puts_tasks_on_one_leaf .line.untrue")
    assert false_parts.count() == 2
    links = page.locator("#claim-pseudoinverse_of_pulled_back_metric .reason").all_text_contents()
    assert re.fullmatch(r"by \(\d+\)", links[-1])


def test_tall_signs_are_drawn_without_a_mathematics_font(page):
    sizes = page.evaluate(
        """() => {
          const claim = document.getElementById("claim-theorem_17_on_a_chart");
          claim.scrollIntoView();
          const height = (each) => each.getBoundingClientRect().height;
          const bar = claim.querySelector("dd.claim mo[style]");
          const matrix = document.querySelector("article .matrix > mtable");
          return [height(bar) / height(bar.parentNode), getComputedStyle(matrix).borderLeftStyle];
        }"""
    )
    assert sizes[0] > 0.6 and sizes[1] == "solid"
    assert page.locator("msqrt, [stretchy=true]:not(mover > *)").count() == 0
    assert not re.search("[\U0001d400-\U0001d537\U0001d56c-\U0001d7ff]", page.text_content("main"))


def test_the_errata_are_counted_listed_marked_and_filtered(page, results):
    errata = {each.entry.name for each in results if each.entry.as_printed}
    assert (len(errata), page.locator("#errata li").count()) == (12, 11)
    assert "11 errata" in page.text_content("#summary")
    page.get_by_role("radio", name="errata").check()
    assert shown(page) == errata
    assert page.locator("article.errata dd.claim > .false").count() == 12
    assert page.locator("article.proved .untrue").count() == 0


def test_search_goes_by_all_the_words_and_joins_the_filter(page):
    page.fill("#search", "REVERSE order")
    assert {"reverse_order_law", "reverse_order_law_without_ranks"} <= shown(page)
    assert len(shown(page)) < 6 and not page.locator("#contents").is_visible()
    page.get_by_role("radio", name="refuted").check()
    assert shown(page) == {"reverse_order_law_without_ranks"}
    page.fill("#search", "zebra")
    assert page.text_content("#shown") == "Showing 0 of 99."


def test_the_contents_lead_to_every_claim(page):
    assert page.locator("#contents a").count() == 99
    page.locator("#contents summary").last.click()
    link = page.locator("#contents a").last
    link.click()
    assert is_in_view(page, link.get_attribute("href"))


def test_a_link_reaches_a_claim_that_is_hidden(page):
    page.get_by_role("radio", name="errata").check()
    page.click("#claim-maml_flow_as_printed a[href='#claim-maml_flow']")
    assert is_in_view(page, "#claim-maml_flow")
    page.fill("#search", "zebra")
    page.evaluate("location.hash = '#claim-theorem_1'")
    assert is_in_view(page, "#claim-theorem_1")
    assert page.input_value("#search") == ""
