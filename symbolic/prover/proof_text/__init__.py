"""A proof as numbered lines. Read `narrate`, `outline`, then `page`."""
