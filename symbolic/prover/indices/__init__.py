"""Between index form and matrix words. Read `words`, `networks`, then `links`."""
