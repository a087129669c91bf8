"""Terms as plain text and LaTeX, with no SymPy. Read `spellings`, `printer`, `plain`, `sheet`."""
