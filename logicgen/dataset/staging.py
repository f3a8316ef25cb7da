"""All or nothing: a build works in a hidden folder beside its target, and one step commits it.

    .NAME.building/
        lock
        shards-KEY/   finished shards and their markers; KEY stands for the settings
        new/          the dataset, put together at the end

Finished shards outlive a failed build, and the same settings go on from them. A build with other
settings leaves them alone. They are not named .parquet until the card is beside them, so no part
of a build ever loads as a dataset.
"""

import contextlib
import itertools
import logging
import os
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from ..errors import UsageError
from ..files import hash_file, swap_in, write_atomically
from ..progress import warn
from ..targets import require_utf8
from .card import is_edited, render_card
from .manifest import CARD, MANIFEST, Manifest, read_manifest
from .reports import current_reports
from .shards import Written

_log = logging.getLogger("logicgen")


def mark_finished(shard: Path, written: Written) -> None:
    write_atomically(shard.with_suffix(".done"), msgspec.json.encode(written))


def finished(shard: Path) -> Written | None:
    """What an earlier run recorded of this shard, if the file is still exactly as it wrote it."""
    try:
        written = msgspec.json.decode(shard.with_suffix(".done").read_bytes(), type=Written)
        return written if written.file_hash == hash_file(shard) else None
    except (OSError, msgspec.DecodeError):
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

    def shard(self, split: str, number: int) -> Path:
        return self.shards / f"{split}-{number:05}.part"

    def earlier(self) -> Manifest | None:
        """The manifest of the dataset at `out`, or None if it is free. All else is refused."""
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
        """Clear what an earlier run left, except for finished shards, and say which there are."""
        others = self._clear()
        if count := others.pop(self.shards, 0):
            _log.info("Resuming from %d finished shards. Each is checked first.", count)
        elif resume and others:
            raise UsageError(
                f"The unfinished build of {self.out} has other settings. Pass the same ones to "
                "resume it, or leave out --resume to start another. Its shards will be kept."
            )
        for folder, count in others.items():
            warn(
                f"An unfinished build with other settings, or by another version, left {count} "
                f"finished shards in {folder}. Run its command to finish it, or delete that folder."
            )
        self.shards.mkdir(exist_ok=True)

    def _clear(self) -> Counter[Path]:
        """Remove each folder that has no finished shard, and count the shards in the others."""
        counts = Counter(marker.parent for marker in self.root.glob("shards-*/*.done"))
        for folder in set(self.root.glob("*/")) - counts.keys():
            shutil.rmtree(folder, ignore_errors=True)
        return counts

    def discard(self) -> None:
        shutil.rmtree(self.shards, ignore_errors=True)

    def commit(self, manifest: Manifest) -> None:
        """Put the staged shards in place as a dataset, with their manifest and card."""
        new, earlier = self.root / "new", self.earlier()
        (new / "data").mkdir(parents=True)
        reports = current_reports(self.out, manifest.digest)
        write_atomically(new / CARD, render_card(manifest, reports))
        write_atomically(new / MANIFEST, manifest.to_json())
        for name, split in manifest.splits.items():
            for number, shard in enumerate(split.shards):
                _link(self.shard(name, number), new / shard.path)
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
            _log.info(
                "The old card is not the one that logicgen writes, so it is kept as %s.", name
            )

    def restore(self) -> bool:
        """Undo a replacement that stopped between its two renames. False if that is impossible."""
        old, unplaced = self.root / "old", (self.root / "new").exists()
        if old.exists() and _is_free(self.out):
            _move_to_free(old, self.out)
        return not (old.exists() and unplaced)

    def tidy(self) -> None:
        counts = self._clear()
        if self.shards in counts:
            _log.info("The finished shards are kept in %s, for the same command.", self.shards)
        elif not counts:
            shutil.rmtree(self.root, ignore_errors=True)


@contextlib.contextmanager
def staged(out: Path, key: str) -> Iterator[Staging]:
    """Lock `out` for a build with the settings that `key` stands for, and tidy up after it."""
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
    try:
        if not staging.restore():
            raise UsageError(
                f"A build was killed while it replaced {out}, and the earlier dataset is in "
                f"{staging.root / 'old'}. Move it elsewhere, or empty {out} to get it back."
            )
        yield staging
        staging.discard()
    finally:
        if staging.restore():
            staging.tidy()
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
