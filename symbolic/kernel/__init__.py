"""The trusted kernel. It imports the standard library and FLINT, and does no search.

Read it in this order: `operators`, `terms`, `variables`, `logic`, `scopes`, `derivatives`,
`meaning`, `normal_form`, `index_form`, `evaluation`, `entries`, `axioms`, `theories`, `inference`,
`lemmas`, `certificate`, `replay`.
"""

import importlib
import pkgutil

from . import operators, theories

for _theory in pkgutil.iter_modules(theories.__path__):
    importlib.import_module(f"{theories.__name__}.{_theory.name}")
operators.freeze()
