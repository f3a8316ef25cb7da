"""The folder in which `reproduce` and `validate` keep their work, so that they can resume."""

import hashlib
import json
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from logicgen.dataset.reader import Dataset
from logicgen.errors import UsageError
from logicgen.files import write_atomically
from logicgen.pipeline.build import build


@dataclass(frozen=True)
class Workspace:
    path: Path
    profile: str
    progress: bool = False
    max_steps: int | None = None
    """Cuts every run short, to try an experiment out."""
    encoder: str | None = None
    """The encoder to use in place of the profile's."""

    def dataset(self, name: str, /, **settings: Any) -> Dataset:
        """The dataset that `logicgen.build` makes from these settings. It is built once."""
        out = self.path / "data" / file_name(name, settings)
        return build(out=out, resume=True, progress=self.progress, **settings)

    def run_path(self, name: str) -> Path:
        """Where a run keeps its weights. A trial never shares the place of a whole run."""
        own = file_name(name, [self.profile, self.max_steps, self.encoder])
        return self.path / "checkpoints" / own

    def cached(self, name: str, compute: Callable[[], Any]) -> Any:
        """The result of `compute`, which is called once. The result is stored as JSON."""
        path = self.path / "results" / f"{self.run_path(name).name}.json"
        if not path.exists():
            logging.getLogger("logicgen").info("Running %s.", name)
            write_atomically(path, json.dumps(compute(), indent=1) + "\n")
        try:
            return json.loads(path.read_bytes())
        except ValueError:
            raise UsageError(f"{path} is damaged. Delete it, and it is made again.") from None


def file_name(name: str, settings: object) -> str:
    """A name that any file system takes, ending in a hash of the name and the settings."""
    mark = hashlib.sha256(json.dumps([name, settings], sort_keys=True, default=str).encode())
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:80] + "-" + mark.hexdigest()[:8]
