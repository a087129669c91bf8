"""Running users' files in child processes. Read `parent`, `child`, then `pool`."""
