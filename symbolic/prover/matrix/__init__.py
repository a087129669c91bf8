"""Matrices of any size, as words in letters. Read `facts`, `completion`, then `goals`."""
