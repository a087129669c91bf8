"""LaTeX as terms. It is trusted. Read `source/`, then `formulas/`, then `documents/`."""
