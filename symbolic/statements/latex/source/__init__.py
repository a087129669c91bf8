"""TeX's source as the atoms that it prints.

Read `tokens`, `macros`, `atoms`, `layout` and `rows` for a formula, then `events` and `tex`.
"""
