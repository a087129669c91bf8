"""Terms in floating point. Read `operators` and `binders`, then the three folders."""
