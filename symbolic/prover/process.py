"""The prover's worker. It is apart, so that it can be started before anything else is loaded."""

from ..worker import Worker

WORKER = Worker(f"{__package__}.rounds")
