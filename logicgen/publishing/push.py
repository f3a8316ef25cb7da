"""`push`: verify, commit, tag, read back.

Each step is decided from what the Hub holds, not from what this process remembers. So a rival's
push, a lost answer and an earlier run that was killed are all met in one way: look again.
"""

import contextlib
import logging
from dataclasses import dataclass, field
from typing import Literal

from ..dataset.reader import Dataset
from ..errors import LogicgenError
from ..hub.client import ConflictError, HubError, require_token, without_client_bars
from ..hub.versions import RELEASE, UNFINISHED, Release, parse_repo, parse_version, read_release
from ..progress import progress_bar
from ..signatures import checks_arguments
from ..sources import DatasetSource, open_dataset
from ..verification.verify import verify
from .commits import plan_commits
from .plan import Changes, check_privacy, check_version, differing, plan_changes
from .read_back import find_damage, read_back
from .release_files import Contents, choose_reports, gather
from .repository import Remote, State

_LOOKS = 5
_FAILURES_SHOWN = 3

_log = logging.getLogger("logicgen")


@dataclass(frozen=True)
class Publication:
    """What a push did or, in a dry run, would do."""

    repo: str
    version: str
    digest: str
    url: str
    dry_run: bool
    status: Literal["published", "tagged", "unchanged"]
    """`tagged`: the commit was there already, without its tag. `unchanged`: both were."""
    commit: str | None
    """The release's commit. None in a dry run that would make it."""
    private: bool
    added: list[str]
    replaced: list[str]
    removed: list[str]
    unpublished: list[str]
    """Files that differ from those of a version that was there already, and were not sent."""


@checks_arguments
def push(
    dataset: DatasetSource,
    *,
    repo: str,
    version: str,
    validation: bool = True,
    private: bool = False,
    dry_run: bool = False,
    workers: int | None = None,
    progress: bool = False,
) -> Publication:
    """Publish a dataset on the Hub as `repo`, with the tag v`version`.

    It must pass `verify`, and have a passing validation.json unless `validation` is false. The
    same rows again change nothing; other rows under a published version, or an older version, are
    refused. After any failure the Hub holds one whole version, and the same call finishes the job.
    The token is that of `hf auth login` or HF_TOKEN.
    """
    remote, number = Remote(parse_repo(repo)), parse_version(version)
    if not dry_run:
        require_token()
    opened = open_dataset(dataset)
    reports = choose_reports(opened, validation=validation)
    _verify(opened, workers, progress)
    contents = gather(opened, reports, repo, number)
    with without_client_bars():
        return _Push(remote, contents, private, dry_run, progress).run()


def _verify(dataset: Dataset, workers: int | None, progress: bool) -> None:
    result = verify(dataset, workers=workers, progress=progress)
    if not result.ok:
        first = "".join(f"\n  {failure}" for failure in result.failures[:_FAILURES_SHOWN])
        raise LogicgenError(
            f"{dataset.path} fails verification, so nothing was published. Build it again. "
            f"Failed checks: {result.failure_count:,}, beginning with{first}"
        )
    for line in result.unchecked:
        _log.warning("Not checked: %s", line)


@dataclass
class _Push:
    remote: Remote
    contents: Contents
    private: bool
    dry_run: bool
    progress: bool
    changes: Changes = field(default_factory=lambda: Changes([], [], []))
    asked: bool = False
    """Whether this run has asked for a commit, which may have landed whatever the answer."""
    own_commit: str | None = None
    tagged: bool = False
    card_checked: bool = False

    def run(self) -> Publication:
        for _ in range(_LOOKS):
            with contextlib.suppress(ConflictError):
                return self._finish(self._publish())
            _log.info("%s has changed meanwhile. Looking again.", self.remote.repo)
        raise HubError(
            f"{self.remote.repo} changed under this push {_LOOKS} times. Wait until others have "
            "stopped writing to it, and run the same command again."
        )

    def _publish(self) -> str | None:
        """The release's commit, tagged. In a dry run, the commit if it is there already."""
        release, state = self.contents.release, self._open()
        if state is None:
            self.changes = Changes(list(self.contents.files), [], [])
            return None
        commit, untagged = check_version(self.remote, state, release.version, release.digest)
        if commit:
            return commit
        # Our own version, if its old shards were still being removed, goes on from there.
        ours = untagged is not None and untagged.version == release.version
        if ours and UNFINISHED in self.remote.files(state.head):
            untagged = None
        # Somebody may have changed main since that commit, and a tag is for ever.
        if untagged and self._is_whole(state.head, untagged):
            if ours:
                return self._tag(release, state.head)
            _log.info("The push of %s stopped before its tag, which comes first.", untagged.version)
            self._tag(untagged, state.head)
        self._check_card()
        self.changes = plan_changes(self.remote, state.head, self.contents)
        return None if self.dry_run else self._tag(release, self._commit(state.head))

    def _open(self) -> State | None:
        """The repository, which is made if need be, except in a dry run."""
        repo, state = self.remote.repo, self.remote.state()
        if state is None:
            self._check_card()
            if self.dry_run:
                return None
            with contextlib.suppress(ConflictError):
                self.remote.create(private=self.private)
            state = self.remote.state()
        if state is None:
            raise HubError(
                f"{repo} exists, but your token may not read it, or it has no main branch. Use a "
                "token with write access to it, or choose another repository."
            )
        check_privacy(self.remote, state, private=self.private)
        self.private = state.private
        return state

    def _check_card(self) -> None:
        if not self.card_checked:
            self.remote.check_card(self.contents.card)
        self.card_checked = True

    def _commit(self, parent: str) -> str:
        release, commit = self.contents.release, parent
        planned = plan_commits(self.remote, parent, self.contents, self.changes)
        total = sum(len(each.files) for each in planned)
        with progress_bar("Uploading", total, shown=self.progress, unit=" files") as bar:
            for title, files, removed in planned:
                additions = self.remote.upload(files, bar.update)
                self.asked = True
                commit = self.remote.commit(title, release.digest, commit, additions, removed)
        # If a rival has sent the same files, the client skips the commit and returns main's.
        if self.remote.read(commit, RELEASE, read_release) != release:
            raise ConflictError
        self.own_commit = commit
        return commit

    def _tag(self, release: Release, commit: str) -> str:
        self.tagged |= release.version == self.contents.release.version
        if not self.dry_run:
            self.remote.tag(release.version, commit)
        return commit

    def _is_whole(self, commit: str, release: Release) -> bool:
        return not find_damage(self.remote, commit, release.digest, {}, progress=self.progress)

    def _finish(self, commit: str | None) -> Publication:
        release, files, unpublished = self.contents.release, self.contents.files, []
        if commit and commit != self.own_commit:
            stored = self.remote.files(commit)
            unpublished = [file for file in files if file not in stored]
            unpublished += differing(stored, self.contents)
        if commit and not self.dry_run:
            sent = files if commit == self.own_commit else {}
            read_back(self.remote, release.version, release.digest, sent, progress=self.progress)
        # A commit whose answer was lost is ours if it has our files. If not, a rival came first.
        made = commit is None or (self.asked and not unpublished)
        return Publication(
            repo=self.remote.repo,
            version=str(release.version),
            digest=release.digest,
            url=f"{self.remote.url}/tree/{release.version.tag}",
            dry_run=self.dry_run,
            status="published" if made else "tagged" if self.tagged else "unchanged",
            commit=commit,
            private=self.private,
            **(self.changes if made else Changes([], [], []))._asdict(),
            unpublished=unpublished,
        )
