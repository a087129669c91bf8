"""TeX's source as the atoms that it prints.

For a formula, read `tokens`, `macros`, `atoms`, `layout` and then `rows`. For a file, read
`events`, and then `tex` or `markdown`. The other modules each serve one of those.
"""
