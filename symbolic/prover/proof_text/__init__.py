"""A proof as numbered lines. Read `narrate`, `outline`, `page`, then `chains`."""
