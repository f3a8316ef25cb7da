"""Releases too large for one commit, and splits too long to list on a card."""

import shutil

import pytest
from hub_fixtures import REPO, loaded_from, release_at, start_python
from hub_stand_in import PAGE
from small_shards import build_in_shards

import logicgen
from logicgen import LogicgenError
from logicgen.dataset.card import write_card
from logicgen.hub.versions import UNFINISHED
from logicgen.publishing import commits


def build(rows, seed, out):
    return build_in_shards(1, out, train=rows, validation=0, test=0, seed=seed)


def push(dataset, version):
    return logicgen.push(dataset, repo=REPO, version=version, validation=False)


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    """Two datasets whose shards differ in nothing of their names but the hash."""
    built = [build(12, seed, tmp_path_factory.mktemp("many") / "sat") for seed in (0, 1)]
    assert len(built[0].shards("train")) == len(built[1].shards("train")) > 10
    return built


@pytest.fixture
def small_commits(monkeypatch):
    monkeypatch.setattr(commits, "MOST_FILES", 8)


def assert_always_whole_and_now_clean(repo, dataset, version):
    held = [release_at(repo, commit) for commit in repo.commits]
    assert held == sorted(held, key=lambda release: release or ())
    assert held[-1] == (version, dataset.digest) and repo.tags[f"v{version}"] == repo.head
    assert set(repo.files()) == {*dataset.manifest.files, "release.json", ".gitattributes"}


@pytest.mark.parametrize("rows", [110, pytest.param(3000, marks=pytest.mark.slow)])
def test_no_commit_has_more_files_than_the_hub_advises(hub, builds, tmp_path, rows):
    large = build(rows, 0, tmp_path / "large")
    assert len(large.shards("train")) >= rows > 2 * PAGE
    push(large, "1.0.0")
    assert_always_whole_and_now_clean(hub.repos[REPO], large, "1.0.0")
    assert len(push(builds[0], "2.0.0").removed) == len(large.shards("train"))
    assert_always_whole_and_now_clean(hub.repos[REPO], builds[0], "2.0.0")
    assert max(hub.commit_sizes) == 100 >= max(hub.batch_sizes)
    assert len(hub.repos[REPO].files("v1.0.0")["README.md"]) < 10_000


@pytest.mark.parametrize(
    ("landed", "version"),
    [
        pytest.param(landed, f"1.{minor}.0", marks=[pytest.mark.slow] * ((landed + minor) % 2))
        for landed in (1, 2, 3, 4)
        for minor in (1, 2)
    ],
)
def test_a_push_stopped_after_any_commit_is_finished_or_cleared_by_the_next(
    hub, many, builds, small_commits, landed, version
):
    push(many[0], "1.0.0")
    hub.fired = 0
    hub.after("commit", lambda: hub.fired == landed and hub.inject("commit", 403), landed)
    with pytest.raises(LogicgenError, match="403"):
        push(many[1], "1.1.0")
    assert UNFINISHED in hub.repos[REPO].files()
    following = many[1] if version == "1.1.0" else builds[0]
    assert push(following, version).status == "published"
    assert_always_whole_and_now_clean(hub.repos[REPO], following, version)
    assert max(hub.commit_sizes) <= 8


def test_lost_answers_to_the_commits_of_a_first_release_are_overcome(hub, many, small_commits):
    hub.inject("commit", "lost", 2)
    assert push(many[0], "1.0.0").status == "published"
    assert_always_whole_and_now_clean(hub.repos[REPO], many[0], "1.0.0")
    assert max(hub.commit_sizes) <= 8


def test_shards_never_go_ahead_into_somebody_elses_dataset(hub, many, small_commits):
    repo = hub.create(REPO)
    repo.commit({"data/train-0.parquet": b"theirs"})
    push(many[0], "1.0.0")
    assert len(hub.commit_sizes) == 1 and repo.files()["data/train-0.parquet"] == b"theirs"


def test_a_release_whose_card_lists_every_shard_verifies_and_is_replaced(
    hub, many, small_commits, tmp_path
):
    # In 0.1.0, each shard's name had a hash of its own.
    folder = shutil.copytree(many[0].path, tmp_path / "old", ignore=lambda *_: ["README.md"])
    text = (folder / "manifest.json").read_text("utf-8")
    for number, shard in enumerate(many[0].shards("train")):
        own = f"{shard.path.rpartition('-')[0]}-{number:016x}.parquet"
        (folder / shard.path).rename(folder / own)
        text = text.replace(shard.path, own)
    (folder / "manifest.json").write_text(text, "utf-8")
    old = logicgen.open_dataset(folder)
    write_card(folder, old.manifest)
    card = (old.path / "README.md").read_text("utf-8")
    assert old.digest == many[0].digest and all(shard.path in card for shard in old.shards("train"))
    push(old, "1.0.0")
    assert logicgen.verify(f"{REPO}@v1.0.0").ok
    push(many[0], "1.0.1")
    assert_always_whole_and_now_clean(hub.repos[REPO], many[0], "1.0.1")


def test_a_file_that_the_pattern_would_load_is_found_here_and_on_the_hub(hub, many, tmp_path):
    folder = shutil.copytree(many[0].path, tmp_path / "sat")
    shard = many[0].shards("train")[0].path
    copy = shard.replace("-00000-", "-copy-")
    shutil.copy(folder / shard, folder / copy)
    assert copy in logicgen.verify(folder).failures[0].message
    hub.create(REPO).commit({copy: b"theirs"})
    with pytest.raises(LogicgenError, match=f"has a {copy}"):
        push(many[0], "1.0.0")


_LOAD = """
import sys, datasets
datasets.config.USE_PARQUET_EXPORT = False
for source in sys.argv[1:]:
    name, _, revision = source.partition("@")
    try:
        print(*datasets.load_dataset(name, revision=revision or None)["train"]["id"])
    except FileNotFoundError:
        print("nothing")
"""


def test_datasets_loads_each_commit_and_folder_whole_and_in_order(hub, many, small_commits):
    pytest.importorskip("datasets")
    push(many[0], "1.0.0")
    push(many[1], "1.1.0")
    repo = hub.repos[REPO]
    # Of the first release's shards some, then beside it the second's, then the reverse.
    spare = [c for c in repo.commits if UNFINISHED in repo.files(c)]
    chosen = [spare[0], spare[-3], spare[-2]]
    assert [bool(loaded_from(repo.files(commit))) for commit in chosen] == [False, True, True]
    sources = [*(f"{REPO}@{commit}" for commit in chosen), *(each.path for each in many)]
    output, errors = start_python(_LOAD, *sources).communicate()
    ids = [" ".join(dataset.read("train")["id"].to_pylist()) for dataset in many]
    assert output.splitlines() == ["nothing", *ids, *ids], errors
