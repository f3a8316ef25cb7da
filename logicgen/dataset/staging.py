"""All or nothing: a build works in a hidden folder beside its target, and one step commits it.

    .NAME.building/
        lock
        shards-KEY/   finished shards and their markers; KEY stands for the settings
        new/          the dataset, put together at the end

Finished shards outlive a failed build, for `--resume`. They are not named .parquet until the card
is beside them, so no part of a build ever loads as a dataset.
"""

import contextlib
import dataclasses
import itertools
import json
import logging
import os
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from ..decoding import decode
from ..errors import LogicgenError, UsageError
from ..files import hash_file, swap_in, write_atomically
from ..targets import require_utf8
from .card import is_edited, render_card
from .manifest import CARD, MANIFEST, Manifest, read_manifest
from .reports import current_reports
from .shards import Written

_log = logging.getLogger("logicgen")


def mark_finished(shard: Path, written: Written) -> None:
    write_atomically(shard.with_suffix(".done"), json.dumps(dataclasses.asdict(written)))


def finished(shard: Path) -> Written | None:
    """What an earlier run recorded of this shard, if the file is still exactly as it wrote it."""
    try:
        written = decode(Written, json.loads(shard.with_suffix(".done").read_bytes()))
        return written if written.file_hash == hash_file(shard) else None
    except (OSError, ValueError):
        return None


@dataclass(frozen=True)
class Staging:
    out: Path
    key: str

    @property
    def root(self) -> Path:
        return self.out.with_name(f".{self.out.name}.building")

    @property
    def shards(self) -> Path:
        return self.root / f"shards-{self.key}"

    def earlier(self) -> Manifest | None:
        """The manifest of the dataset at `out`. None if the place is free; else it is refused."""
        if _is_free(self.out):
            return None
        if (self.out / "data").is_symlink():
            raise UsageError(
                f"{self.out / 'data'} is a link, so the dataset cannot be replaced in one step. "
                "Link the whole folder instead, or pass another --out."
            )
        try:
            return read_manifest(self.out / MANIFEST)
        except UsageError as error:
            reason = f" ({error})" if (self.out / MANIFEST).exists() else ""
            raise UsageError(
                f"{self.out} holds something other than a logicgen dataset, and is never "
                f"replaced{reason}. Pass another --out."
            ) from None

    def prepare(self, *, resume: bool) -> None:
        """Keep this build's finished shards if it resumes, and clear all else."""
        others = {marker.parent for marker in self.root.glob("shards-*/*.done")} - {self.shards}
        if resume and others:
            raise UsageError(
                f"The unfinished build of {self.out} has other settings. Pass the same ones to "
                "resume it, or leave out --resume to start again."
            )
        for folder in self.root.iterdir():
            if folder.is_dir() and not (resume and folder == self.shards):
                shutil.rmtree(folder)
        self.shards.mkdir(exist_ok=True)

    def commit(self, manifest: Manifest, shards: Mapping[str, tuple[Path, Written]]) -> None:
        """Put the dataset in place. `shards` has the staged file for each of its paths."""
        new, earlier = self.root / "new", self.earlier()
        (new / "data").mkdir(parents=True)
        reports = current_reports(self.out, manifest.digest)
        write_atomically(new / CARD, render_card(manifest, reports))
        write_atomically(new / MANIFEST, manifest.to_json())
        for path, (staged, written) in shards.items():
            if staged.stat().st_size != written.file_size:
                raise LogicgenError(f"{staged} was damaged. Run the command again with --resume.")
            _link(staged, new / path)
        if earlier is None:
            _move_to_free(new, self.out)
            return
        self._carry_over(earlier, new)
        swap_in(new, self.out, self.root / "old")

    def _carry_over(self, earlier: Manifest, new: Path) -> None:
        """Give the new folder every file of the old one that the builder did not write."""
        ours = {self.out / path for path in earlier.files}
        shutil.copytree(
            self.out,
            new,
            symlinks=True,
            ignore=lambda folder, names: [name for name in names if Path(folder, name) in ours],
            copy_function=lambda source, target: _link(Path(source), Path(target)),
            dirs_exist_ok=True,
        )
        if (self.out / CARD).is_file() and is_edited(self.out, earlier):
            names = (
                f"README.{earlier.digest[:8]}{f'-{n}' * (n > 1)}.md" for n in itertools.count(1)
            )
            name = next(name for name in names if not os.path.lexists(new / name))
            shutil.copy2(self.out / CARD, new / name)
            _log.info("The card had been edited, so it is kept as %s.", name)

    def restore(self) -> bool:
        """Undo a replacement that stopped between its two renames. False if that is impossible."""
        old, unplaced = self.root / "old", (self.root / "new").exists()
        if old.exists() and _is_free(self.out):
            _move_to_free(old, self.out)
        return not (old.exists() and unplaced)

    def tidy(self, *, succeeded: bool) -> None:
        if succeeded or not any(self.root.glob("shards-*/*.done")):
            shutil.rmtree(self.root, ignore_errors=True)
        else:
            shutil.rmtree(self.root / "new", ignore_errors=True)
            _log.info("The finished shards are kept in %s, for --resume.", self.root)


@contextlib.contextmanager
def staged(out: Path, key: str) -> Iterator[Staging]:
    """Hold the right to build `out` with the settings that `key` stands for."""
    require_utf8(out)
    out = Path(os.path.realpath(out))
    if out.is_symlink():
        raise UsageError(f"{out} is a link to itself. Pass another --out.")
    if Path.cwd().is_relative_to(out) or os.path.ismount(out):
        raise UsageError(
            f"{out} is a mount point or holds the working directory, so it cannot be replaced in "
            "one step. Pass a folder inside it as --out."
        )
    staging = Staging(out, key)
    made = [folder for folder in out.parents if not folder.exists()]
    try:
        staging.root.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise UsageError(
            f"Cannot write in {out.parent}: {error.strerror}. Pass another --out."
        ) from None
    lock = FileLock(staging.root / "lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise UsageError(
            f"Another build is writing {out}. Wait for it to end, or pass another --out."
        ) from None
    succeeded = False
    try:
        if not staging.restore():
            raise UsageError(
                f"A build was killed while it replaced {out}, and the earlier dataset is in "
                f"{staging.root / 'old'}. Move it elsewhere, or empty {out} to get it back."
            )
        yield staging
        succeeded = True
    finally:
        if staging.restore():
            staging.tidy(succeeded=succeeded)
        lock.release()
        for folder in (staging.root, *made):
            with contextlib.suppress(OSError):
                folder.rmdir()


def _is_free(folder: Path) -> bool:
    return not folder.exists() or (folder.is_dir() and not any(folder.iterdir()))


def _move_to_free(source: Path, target: Path) -> None:
    if os.name == "nt" and target.exists():
        target.rmdir()
    source.rename(target)


def _link(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except FileExistsError:
        raise
    except OSError:
        shutil.copy2(source, target)
