"""The costly methods for an inequality. Start with `methods`."""
