"""Compiled models, training and flows. Start with `compiled`."""
