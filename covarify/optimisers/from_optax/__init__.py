"""The reader of optax. `tracer` makes a jaxpr of one step, and `jaxpr_reader` reads it."""
