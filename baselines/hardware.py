"""The machine that a run is on, and the profile that suits it."""

import platform
import re
from pathlib import Path
from typing import Any

import torch

from logicgen.errors import unknown
from logicgen.executors.local import worker_count

from .options import PROFILES


def choose_profile(profile: str | None) -> str:
    if profile is None:
        return "paper" if torch.cuda.is_available() else "quick"
    if profile not in PROFILES:
        raise unknown("profile", profile, PROFILES)
    return profile


def hardware() -> dict[str, Any]:
    listing = Path("/proc/cpuinfo")
    named = listing.exists() and re.search(r"model name\s*: (.+)", listing.read_text("utf-8"))
    return {
        "cpu": named[1] if named else platform.processor() or platform.machine(),
        "cores": worker_count(None),
        "gpu": torch.cuda.get_device_name() if torch.cuda.is_available() else None,
        "torch": str(torch.__version__),
    }


def describe_hardware(machine: dict[str, Any]) -> str:
    cores = f"{machine['cores']} core{'s' * (machine['cores'] > 1)}"
    return machine["gpu"] or f"{machine['cpu']}, {cores}, no GPU"
