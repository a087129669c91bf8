"""Closed forms of adaptation: `quadratic`, or else a `guess` and its `check`."""
