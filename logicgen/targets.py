"""Whether a command may write where it was told to, asked before it does the work."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from .errors import UsageError

_LARGEST_OUTPUT = 256 * 2**20


def require_utf8(folder: Path) -> None:
    """pyarrow and safetensors cannot write under a path whose bytes are not text."""
    try:
        os.path.realpath(folder).encode()
    except UnicodeEncodeError as error:
        raise UsageError(
            f"The path {error.object!a} holds bytes that are not UTF-8. Pass another --out."
        ) from None


def require_writable(file: Path, flag: str) -> None:
    nearest = next(place for place in (file, *file.absolute().parents) if place.exists())
    if not os.access(nearest, os.W_OK) or nearest.is_dir() == (nearest == file):
        raise UsageError(f"Cannot write to {file}. Pass {flag} with another place.")


def refuse_unrelated(path: Path, flag: str, what: str, is_ours: Callable[[Path], object]) -> None:
    """A command may replace its own earlier output, or an empty file, and nothing else."""
    size = path.stat().st_size if path.is_file() else 0
    if size > _LARGEST_OUTPUT or (size and not is_ours(path)):
        raise UsageError(
            f"{flag} would replace {path}, which is not {what}. Move that file, or pass another "
            f"{flag}."
        )


def check_page(
    page: Path, flag: str, in_use: Iterable[Path], is_ours: Callable[[Path], object] | None
) -> None:
    """An HTML page replaces no file `in_use`, and only one that `is_ours`, unless that is None."""
    if page.is_dir():
        raise UsageError(f"{flag} {page} is a folder. Name a file that ends in .html.")
    if page.resolve() in {file.resolve() for file in in_use}:
        raise UsageError(f"{flag} {page} would replace a file in use. Name another.")
    require_writable(page, flag)
    if is_ours:
        refuse_unrelated(page, flag, "an earlier page of this command", is_ours)
