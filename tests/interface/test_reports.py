import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import covarify as cv
from covarify.reports import markdown_escape
from covarify.reports.errata import false_sentence
from covarify.reports.markdown import markdown
from covarify.runner.results import Entry
from covarify.runner.run_claim import result_of
from covarify.symbolic.notation.escape import printable
from docs import build_papers

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>&#|~$!-+=:.1aé \n\x1b", "```", "&amp;", "<b>", "1. ", "http://"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join).filter(str.strip)
x = sympy.Symbol("x", real=True)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXTS)
def test_text_stays_text(content):
    plain = printable(" ".join(content.split()))
    escaped = markdown_escape.text(content)
    for page, count in (
        (escaped, 3),
        (f"## {escaped}", 3),
        (markdown_escape.table("a", [[content]]), 20),
    ):
        tokens = PARSER.parse(page)
        *_, last = (token for token in tokens if token.type == "inline")
        assert len(tokens) <= count
        assert [(child.type, child.content) for child in last.children] == [("text", plain)]
    [fence] = PARSER.parse(markdown_escape.block(content))
    assert fence.content == content + "\n"


def test_the_report_has_the_docstring_the_verdicts_and_the_witness(project):
    file = project.write("mine.py", '@cv.claim("<b>Root</b>")\ndef root(): return false()')
    file.write_text('"""My *notes*."""\n' + file.read_text())
    run = project.covarify("check", "mine.py", "--markdown", "out/report.md")
    page = PARSER.render((project.folder / "out/report.md").read_text(encoding="utf-8"))
    assert run.returncode == 1
    assert "<h2>mine.py</h2>\n<p>My *notes*.</p>" in page
    assert "<h3>&lt;b&gt;Root&lt;/b&gt;</h3>" in page
    assert "refuted (expected: proved)" in page and "x = -1" in page


@pytest.mark.parametrize(
    "options", [("--json", "-", "--markdown", "-"), ("--json", "a", "--markdown", "./a")]
)
def test_two_reports_cannot_share_a_place(project, options):
    run = project.covarify("check", *options)
    assert run.returncode == 2 and "different places" in run.stderr


def test_a_report_never_replaces_code(project):
    file = project.write("mine.py", "")
    assert project.covarify("check", "--markdown", "mine.py").returncode == 2
    assert "import covarify" in file.read_text()


@pytest.mark.parametrize(
    ("goal", "hypotheses", "trivial"),
    [(cv.equal(x + x, 2 * x), [], True), (x > 1, [x > 1], True), (x > 0, [x > 1], False)],
)
def test_a_statement_that_says_nothing_is_marked(goal, hypotheses, trivial):
    result = result_of(Entry("a", "a.py", "proved"), cv.prove(goal, given=hypotheses))
    assert [(part.trivial, part.has_instance) for part in result.parts] == [(trivial, True)]
    assert "points" not in markdown([result], [])


def test_only_a_claim_as_printed_is_an_erratum():
    false, true = cv.prove(x > 0), cv.prove(x**2 + 1 > x)
    file = "foliated_a.py"
    page = build_papers.page(
        [
            result_of(Entry("tempting", file, "refuted"), false),
            result_of(Entry("slip_as_printed", file, "refuted", corrected_by="fixed"), false),
            result_of(Entry("fixed", file, "proved", description="So it is."), true),
        ]
    )
    errata, others = page.partition("### Errata")[2].split("### Refuted, but not errata")
    assert "slip_as_printed" in errata and "**Correction** (fixed, proved). So it is." in errata
    assert "#### tempting" in others and "tempting" not in errata


@pytest.mark.parametrize(
    ("description", "marked"),
    [
        ("“Each x is positive.” Not 0.", "Each x is positive."),
        ('"Each x is positive". Not 0.', "Each x is positive"),
        ('"x > 0"\n\nNot 0.', "x > 0"),
        ('"Adam" is not covariant.', ""),
        ('"Squares are never negative"\nis true, but x need not be one.', ""),
    ],
)
def test_only_a_quoted_sentence_is_marked_false(description, marked):
    result = result_of(Entry("slip", "a.py", "refuted", description=description), cv.prove(x > 0))
    assert false_sentence(result) == (marked, "Not 0." if marked else description)
