"""This processor, and machine code for it. No other module imports llvmlite."""

from functools import cache
from typing import Any, NamedTuple

from llvmlite import binding


class Processor(NamedTuple):
    name: str
    features: str
    register: int  # How many floats one vector register holds.
    registers: int
    has_fma: bool  # Without it the loop is right, but slow.

    @property
    def lanes(self) -> int:
        """Points at a time. Two registers give the processor work while it waits for one."""
        return 2 * self.register


@cache
def host() -> Processor:
    features, name = binding.get_host_cpu_features(), binding.get_host_cpu_name()
    is_arm = binding.get_process_triple().startswith(("aarch64", "arm64"))
    register = 8 if features.get("avx512f") else 4 if features.get("avx") else 2
    registers = 32 if register == 8 or is_arm else 16
    return Processor(name, features.flatten(), register, registers, is_arm or features.get("fma"))


class Native:
    """The function `main` of a module. Its address is good for as long as this object lives."""

    def __init__(self, source: str, processor: Processor, callees: Any) -> None:
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        module = binding.parse_assembly(source)
        module.verify()
        # An engine owns its target machine, so each needs a new one.
        target = binding.Target.from_triple(binding.get_process_triple()).create_target_machine(
            cpu=processor.name, features=processor.features, opt=1, jit=True
        )
        self._callees = callees
        self._engine = binding.create_mcjit_compiler(module, target)
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address("main")
