"""Releases by name, in logicgen's commands and in `load_dataset`."""

import importlib.util
import json
import math
import shutil
from pathlib import Path

import pytest
from hub_fixtures import REPO, ROOT, start_python
from hypothesis import given
from hypothesis import strategies as st

import logicgen
from logicgen import LogicgenError, UsageError, open_dataset, push
from logicgen.dataset.card import save_report
from logicgen.dataset.reports import make_report
from logicgen.hub.versions import as_version

NAME = f"{REPO}@v1.0.0"

_LOAD = """
import json, datasets
datasets.config.USE_PARQUET_EXPORT = False
def rows(**options):
    loaded = datasets.load_dataset("logicgen/sat", **options)
    assert loaded["test"].features["label"].names == ["not_entailed", "entailed"]
    return {split: list(rows) for split, rows in loaded.items()}
found = []
for folder in sys.argv[1:]:
    os.chdir(folder)
    old = {"revision": "v1.0.0"}
    found.append([rows(), rows(**old), rows(streaming=True), rows(streaming=True, **old)])
print(json.dumps(found))
"""


def rows_of(dataset):
    return {split: dataset.read(split).to_pylist() for split in dataset.manifest.splits}


@pytest.mark.skipif(not importlib.util.find_spec("datasets"), reason="needs the test extra")
def test_load_dataset_gives_each_version_from_the_checkout_and_from_elsewhere(
    published, builds, tmp_path
):
    published.commit({"data/train-extra.parquet": b"Somebody else's, and not even Parquet."})
    push(builds[1], repo=REPO, version="1.1.0")
    child = start_python(_LOAD, ROOT, tmp_path)
    output, errors = child.communicate()
    assert child.returncode == 0, errors
    old, new = rows_of(builds[0]), rows_of(builds[1])
    assert old != new and json.loads(output) == [[new, old, new, old]] * 2


def test_no_folder_of_the_checkout_hides_a_published_dataset():
    from release_list import read_entries

    entries = read_entries(ROOT / "hub_scripts" / "releases.toml")
    assert not [entry.name for entry in entries if (ROOT / "logicgen" / entry.name).exists()]


def test_a_name_opens_its_own_version_and_then_needs_no_hub(hub, published, builds, monkeypatch):
    push(builds[1], repo=REPO, version="1.1.0")
    monkeypatch.delenv("HF_TOKEN")
    dataset = open_dataset(NAME)
    assert rows_of(dataset) == rows_of(builds[0]) and not dataset.is_local
    assert (dataset.path / "validation.json").is_file()
    hub.steps.clear()
    assert open_dataset(Path(f"{REPO}@1.0.0")) == dataset and hub.steps == ["head"]
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert logicgen.verify(NAME).ok


@pytest.mark.parametrize("outage", ["offline", 503])
def test_an_outage_never_gives_another_cached_version(hub, published, builds, monkeypatch, outage):
    push(builds[1], repo=REPO, version="1.1.0")
    open_dataset(NAME)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", outage == "offline")
    hub.inject("head", 503, math.inf)
    assert open_dataset(NAME).digest == builds[0].digest
    with pytest.raises(LogicgenError, match="Could not download manifest"):
        open_dataset(f"{REPO}@v1.1.0")


def test_a_broken_download_is_finished_by_the_next(hub, published):
    hub.inject("download", 500, math.inf, since="download")
    with pytest.raises(LogicgenError, match="500"):
        open_dataset(NAME)
    hub.faults.clear()
    assert logicgen.verify(NAME).ok


def test_a_rebuild_downloads_no_rows(hub, published, builds, cli, tmp_path):
    cli("build", "--from-manifest", NAME, "--out", "again")
    assert open_dataset(tmp_path / "again").digest == builds[0].digest
    assert not list((tmp_path / "hf").rglob("*.parquet"))


@pytest.mark.parametrize(
    ("words", "needs"),
    [
        (["verify", NAME], None),
        (["export", NAME, "--format", "csv"], None),
        (["score", NAME, "answers.csv"], None),
        (["evaluate", NAME, "--model", "exact"], None),
        (["audit", NAME, "--out", "audit.json"], "sklearn"),
        (["train", NAME, "--model", "order", "--encoder", "compact", "--epochs", 1], "torch"),
        (["validate", NAME, "--profile", "quick", "--out", "validation.json"], "torch"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_each_command_reads_a_release_by_name_and_leaves_it_as_it_is(
    published, builds, cli, tmp_path, words, needs
):
    if needs:
        pytest.importorskip(needs)
    ids = builds[0].read("test")["id"].to_pylist()
    (tmp_path / "answers.csv").write_text(
        "id,prediction\n" + "".join(f"{i},yes\n" for i in ids), "utf-8"
    )
    # So few rows may not teach a planted tell, and then a validation ends with 1.
    assert json.loads(cli(*words, "--json", code=(0, 1) if "validate" in words else 0).stdout)
    [snapshot] = (tmp_path / "hf" / "hub").glob("*/snapshots/*")
    cached = {p.relative_to(snapshot).as_posix(): p.read_bytes() for p in snapshot.rglob("*.*")}
    assert cached | {".gitattributes": published.files()[".gitattributes"]} == published.files()


def test_nothing_is_written_into_the_cache(published):
    for dataset in (open_dataset(NAME), open_dataset(open_dataset(NAME).path)):
        report = make_report("validation", dataset.digest, {}, summary="Mine.", table=[])
        assert save_report(report, dataset) is None
        assert "Mine." not in (dataset.path / "validation.json").read_text("utf-8")


@pytest.mark.parametrize(
    "path",
    ["data/sta", REPO, f"{REPO}@main", f"{REPO}@v1.0", f"./{NAME}", f"a/{NAME}", "sat@v1.0.0"],
)
def test_a_mistyped_folder_gets_a_plain_message_and_no_call(hub, published, cli, path):
    for words in (["verify", path], ["build", "--from-manifest", path]):
        said = cli(*words, code=2).stderr
        assert "There is no folder" in said and "such as logicgen/sat@v1.0.0" in said
    assert not hub.steps


def test_a_folder_comes_before_a_release_of_its_name(hub, published, builds, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(builds[1].path, NAME)
    assert open_dataset(NAME).digest == builds[1].digest and not hub.steps


@pytest.mark.parametrize("name", [f"{REPO}@v1.0.1", "logicgen/sta@v1.0.0"])
def test_an_unknown_release_gets_a_message_at_once(hub, published, cli, name):
    assert "the Hub has no such release" in cli("verify", name, code=2).stderr and not hub.waits


def test_a_private_release_needs_a_token(published, monkeypatch):
    published.private = True
    with monkeypatch.context() as logged_out:
        logged_out.delenv("HF_TOKEN")
        with pytest.raises(UsageError, match="For a private dataset"):
            open_dataset(NAME)
    assert logicgen.verify(NAME).ok


def test_a_tag_that_is_not_a_whole_release_is_refused(published, builds):
    published.tags |= {"v0.1.0": next(iter(published.commits)), "v2.0.0": published.head}
    with pytest.raises(UsageError, match=r"has no manifest\.json"):
        open_dataset(f"{REPO}@v0.1.0")
    with pytest.raises(LogicgenError, match=r"points to version 1\.0\.0"):
        open_dataset(f"{REPO}@v2.0.0")
    del published.files()[builds[0].shards("test")[0].path]
    with pytest.raises(LogicgenError, match="lacks data/test"):
        open_dataset(NAME)


numbers = st.tuples(*[st.integers(0, 120)] * 3)


@given(numbers, numbers)
def test_versions_are_ordered_by_their_numbers(first, second):
    one, other = (as_version("v{}.{}.{}".format(*each)) for each in (first, second))
    assert (one < other) == (first < second) and as_version(str(one)) == one
