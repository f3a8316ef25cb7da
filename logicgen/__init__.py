"""Logical-reasoning datasets with proved labels, reproducible rows and measured shortcuts.

Each name is imported on first use, so that the command line starts at once.
"""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .version import VERSION as __version__

if TYPE_CHECKING:
    from .benchmarking.bench import bench as bench
    from .errors import LogicgenError as LogicgenError
    from .errors import UsageError as UsageError
    from .explanations.explain import explain as explain
    from .llm.curriculum import Curriculum as Curriculum
    from .llm.exports.export import export as export
    from .llm.reward import reward as reward
    from .llm.scores.compare import compare as compare
    from .llm.scores.compare import score as score
    from .llm.stream import stream as stream
    from .logic.natural_logic import join as join
    from .logic.natural_logic import relation as relation
    from .logic.solve import solve as solve
    from .pipeline.build import build as build
    from .pipeline.preview import preview as preview
    from .publishing.push import push as push
    from .shortcuts.audit import audit as audit
    from .sources import open_dataset as open_dataset
    from .strategies.registry import list_strategies as list_strategies
    from .tasks.proof import ProofCheck as ProofCheck
    from .tasks.proof import check_proof as check_proof
    from .verification.verify import verify as verify
    from .viewer.view import view as view

_HOMES = {
    "Curriculum": "llm.curriculum",
    "LogicgenError": "errors",
    "ProofCheck": "tasks.proof",
    "UsageError": "errors",
    "audit": "shortcuts.audit",
    "bench": "benchmarking.bench",
    "build": "pipeline.build",
    "check_proof": "tasks.proof",
    "compare": "llm.scores.compare",
    "explain": "explanations.explain",
    "export": "llm.exports.export",
    "join": "logic.natural_logic",
    "list_strategies": "strategies.registry",
    "open_dataset": "sources",
    "preview": "pipeline.preview",
    "push": "publishing.push",
    "relation": "logic.natural_logic",
    "reward": "llm.reward",
    "score": "llm.scores.compare",
    "solve": "logic.solve",
    "stream": "llm.stream",
    "verify": "verification.verify",
    "view": "viewer.view",
}

__all__ = ["__version__", *_HOMES]

# Python started in a clone imports this folder, whatever is installed. There, logicgen.templates
# and logicgen.baselines lie beside it and not inside.
_ROOT = Path(__file__).parents[1]
if (_ROOT / "setup.cfg").is_file() and (_ROOT / "templates" / "packs").is_dir():
    __path__.append(str(_ROOT))


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
