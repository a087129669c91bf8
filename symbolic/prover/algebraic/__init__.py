"""Claims made of arithmetic, roots and choices alone, taken as they were typed.

Start with `stage`. `search` clears denominators by `definitions`, and then removes roots (`holder`,
`raising`) and hypotheses (`constraints`), until `cones` can order the variables.
"""
