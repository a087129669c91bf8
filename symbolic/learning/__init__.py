"""Models, measures and charts. Start with `models`, which `rules` builds on."""
