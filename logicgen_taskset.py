"""verifiers finds a taskset only by the name of a top-level module: `vf-eval logicgen-taskset`."""

from logicgen.integrations.verifiers import LogicTaskset, NullHarness

__all__ = ["LogicTaskset", "NullHarness"]
