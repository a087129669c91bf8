"""Covariance, part by part: how each subterm of a rule changes with the chart, and why.

Read `plan` first. `kinds` finds the laws that a part may have, with `indexed`, `in_words` and
`points`. `laws` proves them, with `schemas`, `entries` and `scaled`, and `domains` carries the
rule's definedness across. `derive` joins these. The cost follows the number of distinct subterms.
"""
