"""A dataset repository on the Hub: what it holds, and the three ways in which we change it."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, constants, utils
from huggingface_hub.hf_api import RepoFile

from ..errors import LogicgenError, UsageError
from ..hub.client import NotFoundError, Result, call_hub, with_timeout
from ..hub.download import download
from ..hub.versions import Version, as_version
from .release_files import File

_FILES_IN_AN_UPLOAD = 100


class State(NamedTuple):
    head: str
    """The commit on main."""
    private: bool
    tags: set[Version]


@dataclass(frozen=True)
class Remote:
    repo: str

    @property
    def url(self) -> str:
        return f"{constants.ENDPOINT}/datasets/{self.repo}"

    def state(self) -> State | None:
        """None if there is no such repository, or none that this token may see."""
        try:
            info = self._api("read", HfApi.repo_info, revision="main")
        except NotFoundError:
            return None
        if not constants.REGEX_COMMIT_OID.fullmatch(str(info.sha)):
            raise UsageError(
                f"{self.repo} names its commits by SHA-256, which this huggingface_hub cannot. "
                "Run: pip install --upgrade huggingface_hub"
            )
        refs = self._api("list the tags of", HfApi.list_repo_refs)
        names = [tag.name for tag in refs.tags if tag.name.startswith("v")]
        tags = set(filter(None, map(as_version, names)))
        return State(str(info.sha), bool(info.private), tags)

    def commit_of(self, version: Version) -> str:
        """The list of tags may give a tag's own hash, so ask for the commit's."""
        return str(self._api(f"read {version.tag} of", HfApi.repo_info, revision=version.tag).sha)

    def files(self, commit: str) -> dict[str, str]:
        """Each file's path, with the hash under which the Hub keeps its content."""
        tree = self._api("list the files of", HfApi.list_repo_tree, revision=commit, recursive=True)
        files = (entry for entry in tree if isinstance(entry, RepoFile))
        return {file.path: file.lfs.sha256 if file.lfs else file.blob_id for file in files}

    @contextlib.contextmanager
    def fetched(self, commit: str, file: str) -> Iterator[Path | None]:
        """Download a file into a fresh cache, which is removed after the block."""
        with tempfile.TemporaryDirectory(prefix="logicgen-") as cache:
            yield download(self.repo, commit, file, Path(cache))

    def read(self, commit: str, file: str, reader: Callable[[Path], Result]) -> Result | None:
        """Read one of our files, or return None if it is absent. A stranger's file is refused."""
        with self.fetched(commit, file) as path:
            try:
                return reader(path) if path else None
            except UsageError as error:
                reason = str(error).replace(str(path), f"{file} in {self.repo}")
                raise ForeignFileError(self.repo, file, f" ({reason})") from None

    def check_card(self, card: str) -> None:
        """The client has the Hub check the card too, but only after every shard has gone up."""

        def check() -> None:
            address = f"{constants.ENDPOINT}/api/validate-yaml"
            asked = {"content": card, "repoType": "dataset"}
            answer = utils.get_session().post(address, json=asked, headers=utils.build_hf_headers())
            utils.hf_raise_for_status(answer)

        call_hub(f"have the Hub accept README.md for {self.repo}", with_timeout()(check))

    def create(self, *, private: bool) -> None:
        # With `exist_ok`, the client would hide a refusal.
        self._api("create", HfApi.create_repo, private=private or None)

    def upload(
        self, files: Mapping[str, File], advance: Callable[[int], object]
    ) -> list[CommitOperationAdd]:
        """Send the bytes ahead, in batches. Nobody sees them until a commit names them."""
        additions = [CommitOperationAdd(path, file) for path, file in files.items()]
        # The client would otherwise obey the repository's .gitignore, and skip shards in silence.
        options = {"free_memory": False, "gitignore_content": "# Nothing.\n"}
        for start in range(0, len(additions), _FILES_IN_AN_UPLOAD):
            batch = additions[start : start + _FILES_IN_AN_UPLOAD]
            self._api("upload to", HfApi.preupload_lfs_files, additions=batch, **options)
            advance(len(batch))
        return additions

    def commit(
        self, title: str, digest: str, parent: str, additions: list[Any], removals: Sequence[str]
    ) -> str:
        """Make one commit, or raise ConflictError if main is no longer at `parent`."""
        deletions = [CommitOperationDelete(path, is_folder=False) for path in removals]
        return self._api(
            "commit to",
            HfApi.create_commit,
            operations=[*deletions, *additions],
            parent_commit=parent,
            commit_message=title,
            commit_description=f"Digest: {digest}",
        ).oid

    def tag(self, version: Version, commit: str) -> None:
        # With `exist_ok`, the client would hide a tag that points elsewhere.
        purpose = f"make the tag {version.tag} in"
        self._api(purpose, HfApi.create_tag, tag=version.tag, revision=commit)

    def _api(self, purpose: str, method: Callable[..., Any], **options: Any) -> Any:
        # The client starts a new session after some failures, so each attempt sets the timeout.
        @with_timeout()
        def call() -> Any:
            result = method(HfApi(), self.repo, repo_type="dataset", **options)
            return list(result) if isinstance(result, Iterator) else result

        return call_hub(f"{purpose} {self.repo}", call)


class ForeignFileError(LogicgenError):
    """A file in the repository has the name of one of ours, but this logicgen cannot read it."""

    def __init__(self, repo: str, file: str, reason: str = "") -> None:
        super().__init__(
            f"{repo} has a {file} that this logicgen cannot have written, and a push leaves other "
            f"people's files alone. Rename it on the Hub, or choose another repository.{reason}"
        )
