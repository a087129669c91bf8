"""Terms in floating point. Read `operators`, then `compiler`, `crosscheck` and `models`."""
