"""Reading a long paper: about a second for 100 pages, and time that grows with the file."""

import tempfile
import time
from pathlib import Path

from covarify.symbolic.statements.latex.documents.paper import read_paper

PREAMBLE = r"""\newcommand{\norm}[1]{\left\| #1 \right\|}
% covarify: vector u, v, d : n
% covarify: scalar s
% covarify: function f
% covarify: given convex(f)
"""
PROSE = r"Recall from \cite{book} that $u_k \in \mathbb{R}^n$ stays \emph{bounded} for small steps."
PROOF = r"""
\begin{proof}
% covarify: given v = u + s d
% covarify: check
\begin{align}
  f(v) + \norm{v}^2 &= f(u + sd) + \norm{u + sd}^2 \\
    &= f(v) + \norm{u}^2 + 2s \langle u, d \rangle + s^2 \norm{d}^2 \\
    &\ge f(u) + s \nabla f(u)^\top d
\end{align}
\end{proof}
"""
PAGE = f"{PROSE}\n" * 30 + "\\[ a = \\frac{b}{c} + \\sum_i u_i \\]\n" * 3 + PROOF


def run(only):
    seconds = {}
    print("| pages | kB | links | seconds |\n|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "paper.tex")
        for pages in (100, 1000):
            file.write_text(PREAMBLE + PAGE * pages, encoding="utf-8")
            start = time.perf_counter()
            links = read_paper(file, file.name)
            seconds[pages] = time.perf_counter() - start
            print(
                f"| {pages} | {file.stat().st_size // 1000} | {len(links)} | {seconds[pages]:.1f} |"
            )
    return seconds[100] < 1.5 and seconds[1000] < 13 * seconds[100]
