"""Papers under the commands and under pytest."""

import json

from covarify.runner import documents

PAPER = r"""% covarify: scalar a, b
% covarify: check
\begin{align}\label{eq:<b>square}
  (a + b)^2 &= a^2 + 2ab + b^2 \\
            &\ge 5ab
\end{align}
\input{parts/more}
"""


def paper_in(project):
    (project.folder / "draft" / "parts").mkdir(parents=True)
    files = {
        "paper.tex": PAPER,
        "parts/more.tex": "% covarify: check refuted\n$$ a = b $$",
        "slides.tex": r"\input{absent} $$ 1 = 2 $$",
        "README.md": "Write:\n\n```\n<!-- covarify: check -->\n```\n",
    }
    for name, text in files.items():
        (project.folder / "draft" / name).write_text(text, encoding="utf-8")


def test_a_folder_yields_its_papers_as_ordinary_claims(project):
    paper_in(project)
    run = project.check("draft", "--certificates", "kept", "--html", "report.html")
    assert (run.returncode, run.errors) == (1, {})
    assert [(x["name"], x["status"], x["source"], x["passed"]) for x in run.claims.values()] == [
        ("eq_b_square_1", "proved", "draft/paper.tex:4", True),
        ("eq_b_square_2", "refuted", "draft/paper.tex:5", False),
        ("more_2", "refuted", "draft/parts/more.tex:2", True),
    ]
    assert run.claims["more_2"]["reading"] == "a = b"
    assert "\n      (a + b)² = a² + 2·a·b + b²\n" in run.stderr
    assert "\ndraft/paper.tex:5: refuted  eq_b_square_2   expected: proved\n" in run.stderr
    assert "eq:&lt;b&gt;square" in (project.folder / "report.html").read_text(encoding="utf-8")
    assert "3 of 3 certificates" in project.covarify("replay", "kept").stdout
    assert "  at      a = " in project.covarify("show", "more_2", "draft/paper.tex").stdout


def test_a_paper_sets_the_time_for_its_links(project, monkeypatch):
    monkeypatch.setattr(documents, "prove_statement", lambda reading, seconds: seconds)
    paper = project.folder / "paper.tex"
    paper.write_text("% covarify: timeout 60\n% covarify: check\n$$1 < 2$$", encoding="utf-8")
    assert documents.namespace_of(paper)["line_3"].function() == 60


def test_pytest_collects_papers(project):
    paper_in(project)
    run = project.python("-m", "pytest", "--claims", "-q")
    assert "1 failed, 2 passed" in run.stdout
    assert "\ndraft/paper.tex:5: refuted" in run.stdout


def test_a_paper_that_cannot_be_read_gives_its_place_and_what_to_paste(project):
    (project.folder / "notes.md").write_text("<!-- covarify: check -->\n$$ \\eta^2 \\ge 0 $$")
    run = project.covarify("check", "notes.md", "--json", "-")
    first, second = run.stderr.splitlines()
    assert (run.returncode, json.loads(run.stdout)["claims"]) == (2, [])
    assert first.startswith("notes.md:2: \\eta is not declared")
    assert second == "<!-- covarify: scalar \\eta -->"
