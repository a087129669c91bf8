"""The search for points: counterexamples that the kernel confirms, and instances of hypotheses."""
