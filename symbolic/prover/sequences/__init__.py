"""Sequences: instances of recurrences, the ends of sums and products, and induction.

Read `search` first, which orders the methods, and then:

- `directly`, which every method ends in. It takes `instances` of the ranged hypotheses, brings
  ranges together by `rewriting` with the laws of `ends`, `logarithms` and `products`, adds the
  bounds of `neighbours`, and tries `unrolling` and `chaining` before the ordinary search;
- `induction`, with what it counts in `counters`, and what it proves in `invariants` and `signs`;
- `telescopes`, `closed_forms`, `triangles` and `coordinates`, the other ways to deal with a sum.

`scope` says which statements all this is for.
"""
