import pytest

from covarify.symbolic.statements.latex.documents.paper import read_paper


@pytest.fixture
def read(tmp_path):
    """The links of a paper with that text, beside the other files."""

    def links(text, name="paper.tex", **others):
        for other, content in {**others, name: text}.items():
            file = tmp_path / other.replace("__", "/").replace("_dot_", ".")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_paper(tmp_path / name, name)

    return links
