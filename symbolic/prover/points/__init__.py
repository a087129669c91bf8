"""Counterexamples, and points that meet the hypotheses. Read `space`, then `search`."""
