"""Every code block of the manual runs, each page in a scratch folder of its own.

A Python block that starts with `# NAME.py` is also saved under that name, as is a `latex` block
under that of its first comment. In a `console` block,
output follows each `$ command`, and `...` stands for any text. A `text` block is only shown.
"""

import argparse
import doctest
import inspect
import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

import covarify as cv
from covarify import cli
from covarify.symbolic.kernel.axioms import AXIOMS
from covarify.symbolic.kernel.inference import RULES

pytestmark = pytest.mark.long

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


def tokens(page):
    return MarkdownIt().enable("table").parse(read(page))


def run_python(code, namespace):
    if code.startswith(">>>"):
        test = doctest.DocTestParser().get_doctest(code, namespace, "block", None, 0)
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
        assert not runner.run(test, clear_globs=False).failed
        namespace.update(test.globs)
        return
    if named := re.match(r"# (\S+\.py)\n", code):
        file = Path(named[1])
        file.parent.mkdir(exist_ok=True)
        file.write_text(code, encoding="utf-8")
    exec(code, namespace)


def checked_without_running(words):
    """Whether the command installs or takes minutes. If so, what it names must exist."""
    match words:
        case ["make", *arguments]:
            for word in arguments:
                name, assigns, _ = word.partition("=")
                pattern = rf"\$\({name}\)" if assigns else rf"^{name}:"
                assert re.search(pattern, read("Makefile"), re.MULTILINE), word
        case ["pip", "install", *arguments]:
            extras = tomllib.loads(read("pyproject.toml"))["project"]["optional-dependencies"]
            for names in re.findall(r"\[(.*?)\]", " ".join(arguments)):
                assert set(names.split(",")) <= extras.keys()
        case ["python", "-m", "benchmarks", name, *arguments]:
            assert (ROOT / "benchmarks" / f"bench_{name}.py").exists()
            options = [word for word in arguments if word.startswith("-")]
            assert all(f'"{option}"' in read("benchmarks/__main__.py") for option in options)
        case [setting, "pytest", file] if "=" in setting:
            assert setting.partition("=")[0] in read(file)
        case ["covarify", "check", *_]:
            return not cli._parser().parse_args(words[1:]).paths
        case _:
            return False
    return True


def run_command(line, shown=""):
    """Run a command and give its exit code. One that fails must show its output."""
    words = shlex.split(line, comments=True)
    if not words or checked_without_running(words):
        return None
    assert words[0] in ("covarify", "pytest", "python"), f"no way to check: {line}"
    run = subprocess.run(
        [sys.executable, *(words[1:] if words[0] == "python" else ["-m", *words])],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env={**os.environ, "PYTHONIOENCODING": "utf-8", "COLUMNS": "100"},
        timeout=300,
    )
    if shown:
        matches = doctest.OutputChecker().check_output(shown, run.stdout, doctest.ELLIPSIS)
        assert matches, f"$ {line}\n{run.stdout}"
    else:
        assert run.returncode == 0, f"$ {line}\n{run.stdout}"
    return run.returncode


def run_console(text):
    before, *commands = re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.MULTILINE)
    assert not before, "a console block starts with a command"
    code = None
    for command in commands:
        line, _, shown = command.partition("\n")
        if line == "echo $?":
            assert code == int(shown)
        else:
            code = run_command(line, shown)


def run_block(language, text, namespace):
    match language:
        case "python" | "pycon":
            run_python(text, namespace)
        case "sh":
            for line in text.replace("\\\n", "").splitlines():
                run_command(line)
        case "console":
            run_console(text)
        case "yaml":
            for job in yaml.safe_load(text).get("jobs", {}).values():
                for step in job["steps"]:
                    run_block("sh", step.get("run", ""), namespace)
        case "latex":
            Path(text.split()[1]).write_text(text, encoding="utf-8")
        case "json":
            json.loads(text)
        case _:
            assert language in ("text", ""), f"no way to check a block of {language}"


@each_page
def test_every_block_runs(page, tmp_path, monkeypatch, extra):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    namespace = {"__name__": "manual"}
    try:
        for token in tokens(page):
            if token.type == "fence":
                imports = re.findall(r"^(?:>>> )?import .*", token.content, re.MULTILINE)
                for name in re.findall(r"\b(?:optax|torch)\b", " ".join(imports)):
                    extra(name)
                run_block(token.info, token.content, namespace)
    finally:
        for file in tmp_path.glob("*.py"):
            sys.modules.pop(file.stem, None)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("python", ">>> 1 + 1\n3\n"),
        ("sh", "make nothing"),
        ("sh", "pip install '.[nothing]'"),
        ("sh", "covarify replay nothing.json"),
        ("console", "$ covarify --version\nnothing\n"),
        ("rust", "fn main() {}"),
    ],
)
def test_a_wrong_block_fails(language, text):
    with pytest.raises(AssertionError):
        run_block(language, text, {})


@each_page
def test_links_lead_somewhere(page):
    inline = [child for token in tokens(page) for child in token.children or ()]
    for link in filter(None, (each.attrGet("href") or each.attrGet("src") for each in inline)):
        if "://" not in link:
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), link
            if anchor:
                headings = re.findall(r"^#+ (.*)", read(target).lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in read(PAGES[0])] == []


def test_the_readme_lists_every_notebook():
    names = [path.name for path in (ROOT / "notebooks").glob("*.ipynb")]
    assert [name for name in names if f"(notebooks/{name})" not in read(PAGES[0])] == []


def test_the_readme_counts_the_bundled_claims():
    counts = re.search(r"(\d+) claims as expected \((\d+) proved, (\d+)", read("docs/papers.md"))
    assert f"The {counts[1]} bundled claims" in read("README.md")
    assert f"{counts[2]} are proved and {counts[3]} refuted" in read("README.md")


def test_the_reference_has_every_public_name_with_its_parameters():
    listed = dict(re.findall(r"`cv\.(\w+)(\(.*?\))?`", read("docs/reference.md")))
    assert listed.keys() == set(cv.__all__)
    for name, call in listed.items():
        if call:
            parameters = re.findall(r"(?:\(|, )(\w+)", call)
            assert parameters == list(inspect.signature(getattr(cv, name)).parameters), name


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_the_reference_has_every_option(name):
    parser = argparse.ArgumentParser(add_help=False)
    cli.COMMANDS[name].configure(parser)
    section = read("docs/reference.md").split(f"### covarify {name}\n")[1].split("\n#")[0]
    listed = set(re.findall(r"`(--?[a-z][\w-]*)", section))
    assert listed == set(re.findall(r"\[(--?[\w-]+)", parser.format_usage()))


def test_the_manual_lists_every_rule_and_axiom():
    page = read("docs/kernel.md")
    listed = dict(
        re.findall(r"^\| `(\w+)`†? \| (.*) \|$", page.split("## Axioms")[1], re.MULTILINE)
    )
    laws = {name: each.statement for name, each in AXIOMS.items() if "_converse" not in name}
    assert {name: text.replace("\\|", "|") for name, text in listed.items()} == laws
    assert all(f"`{name}`" in page for name in RULES.keys() - AXIOMS.keys())
