"""Closed forms of a `problem`. `listed` takes `quadratic`, or else a `guess` and its `check`.

`column` is for a model that is one MatrixSymbol.
"""
