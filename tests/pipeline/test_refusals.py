import json
from pathlib import Path

import pytest

import logicgen
from logicgen import templates
from logicgen.dataset import staging
from logicgen.dataset.card import save_report
from logicgen.dataset.reports import make_report
from logicgen.logic import certify
from logicgen.pipeline.languages import ClauseLanguage

TINY = ["--train", 20, "--validation", 0, "--test", 0]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--atoms 9-5", "Write --atoms 5-9"),
        ("--atoms five", "not a range"),
        ("--atoms 0", "1 or more"),
        ("--atoms 5-40", "Pass --vocab-size 40 or more"),
        ("--atoms 1001 --vocab-size 2000", "at most 1,000"),
        ("--premises 1001", "at most 1,000"),
        ("--literals 33", "at most 32"),
        ("--vocab-size 100001", "at most 100,000"),
        ("--train 1001M", "at most 1,000,000,000"),
        ("--train 100.000", "100k or 2M"),
        ("--train 0 --validation 0 --test 0", "0 rows in all"),
        ("--seed -1", "0 or more"),
        ("--workers 0", "1 or more"),
        ("--strategy stat", "Did you mean 'sat'"),
        ("--templates papr", "paper"),
        ("--vocabulary none.txt", "no file none.txt"),
        ("--scheduler localhost", "tcp://HOST:PORT"),
        ("--atoms 1 --premises 1 --vocab-size 1", "too few distinct problems"),
        ("--atoms 2 --premises 1-2 --vocab-size 3", "too few distinct problems"),
        ("--atoms 2 --premises 500 --literals 1", "not_entailed are too rare"),
    ],
)
def test_bad_settings_get_one_message_and_leave_nothing(cli, tmp_path, flags, words):
    result = cli("build", *flags.split(), code=2)
    assert words in result.stderr and result.stderr.count("Error") == 1
    assert not result.stdout and not list(tmp_path.iterdir())


def test_a_broken_template_is_named(cli, tmp_path):
    pack = tmp_path / "pack"
    pack.mkdir()
    for file in (Path(templates.__file__).parent / "packs/paper").iterdir():
        (pack / file.name).write_text(file.read_text("utf-8") + "{% if %}", "utf-8")
    assert "line" in cli("build", "--templates", pack, code=2).stderr
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json", "README.md"])
def test_a_folder_that_holds_something_else_is_never_replaced(cli, tmp_path, name):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / name).write_text('{"digest": "mine"}')
    before = snapshot(tmp_path)
    for out in ("mine", f"mine/{name}", f"mine/{name}/below", "."):
        assert "--out" in cli("build", *TINY, "--out", out, "--overwrite", code=2).stderr
    assert snapshot(tmp_path) == before


def test_a_dataset_is_replaced_only_on_request(cli, sat_copy):
    before = snapshot(sat_copy)
    assert "--overwrite" in cli("build", *TINY, "--out", sat_copy, code=2).stderr
    assert snapshot(sat_copy) == before


@pytest.mark.parametrize("can_exchange", [True, False])
@pytest.mark.posix
def test_overwrite_removes_the_old_shards_and_keeps_the_users_files(
    cli, sat_copy, monkeypatch, can_exchange
):
    if not can_exchange:
        monkeypatch.setattr("logicgen.files._exchange", lambda first, second: False)
    mine = [sat_copy / name for name in ("notes.txt", "data/mine.parquet", ".git/HEAD")]
    for path in mine:
        path.parent.mkdir(exist_ok=True)
        path.write_text(path.name, "utf-8")
    (sat_copy / "link").symlink_to("nowhere")
    cli("build", *TINY, "--out", sat_copy, "--overwrite")
    ours = {sat_copy / file for file in logicgen.open_dataset(sat_copy).manifest.files}
    assert set(snapshot(sat_copy)) == {*ours, *mine} and len(ours) == 3
    assert all(path.read_text("utf-8") == path.name for path in mine)
    assert (sat_copy / "link").is_symlink()
    assert [path.name for path in sat_copy.parent.iterdir()] == ["sat"]


def test_a_replacement_that_stopped_between_two_renames_is_undone(cli, sat_copy, small_sat):
    (sat_copy.parent / ".sat.building").mkdir()
    sat_copy.rename(sat_copy.parent / ".sat.building/old")
    cli("build", *TINY, "--out", sat_copy, code=2)
    assert logicgen.verify(sat_copy).digest == small_sat.digest


def test_overwrite_replaces_a_dataset_whose_manifest_has_lost_its_wording(cli, sat_copy):
    manifest = json.loads((sat_copy / "manifest.json").read_text("utf-8"))
    (sat_copy / "manifest.json").write_text(json.dumps(manifest | {"wording": {}}), "utf-8")
    cli("build", *TINY, "--out", sat_copy, "--overwrite")
    assert logicgen.verify(sat_copy).ok


@pytest.mark.posix
def test_an_empty_folder_and_a_link_to_one_are_free(cli, tmp_path):
    (tmp_path / "disk").mkdir()
    (tmp_path / "link").symlink_to("disk")
    cli("build", *TINY, "--out", "link")
    assert (tmp_path / "link").is_symlink() and logicgen.verify(tmp_path / "disk").ok


def test_a_second_build_of_the_same_folder_is_refused(cli, tmp_path):
    with staging.staged(tmp_path / "sat", "first"):
        assert "Another build" in cli("build", *TINY, "--out", "sat", code=2).stderr
    cli("build", *TINY, "--out", "sat")


def test_the_builder_stops_when_python_sat_disagrees_with_it(cli, tmp_path, monkeypatch):
    def wrong(*given, right=certify.certify):
        table = right(*given)
        return table.set_column(0, "label", [1 - table["label"].to_numpy()])

    monkeypatch.setattr(ClauseLanguage, "certify", staticmethod(wrong))
    assert "check of its own work failed" in cli("build", *TINY, code=1).stderr
    assert not list(tmp_path.iterdir())


def test_preview_writes_nothing_and_shows_rows_of_the_build(cli, tmp_path, small_sat):
    rows = json.loads(cli("preview", "--rows", 7, "--split", "test", "--json").stdout)["rows"]
    built = small_sat.read("test").to_pylist()
    assert len(rows) == 7 and all(row in built for row in rows)
    assert cli("preview", "--explain").stdout.count("Therefore") == 5
    assert not list(tmp_path.iterdir())


def test_strategies_are_listed_with_their_options(cli):
    assert "--atoms 5-9" in cli("strategies").stdout
    listed = json.loads(cli("strategies", "--json").stdout)["strategies"]
    (sat,) = (strategy for strategy in listed if strategy["name"] == "sat")
    assert [option["flag"] for option in sat["options"]] == ["--atoms", "--premises", "--literals"]


def test_a_label_just_common_enough_is_not_refused(tmp_path):
    # About 1 draw in 41,000 is not entailed.
    settings = {"atoms": 2, "premises": 16, "literals": 1, "repeats": True}
    built = logicgen.build(train=120, validation=0, test=0, out=tmp_path / "d", **settings)
    assert built.manifest.splits["train"].counts["label"]["not_entailed"] == 60


def test_an_edited_card_outlives_a_report_and_a_replacement(cli, sat_copy, small_sat):
    with (sat_copy / "README.md").open("a", encoding="utf-8") as card:
        card.write("\n## Mine\n\nMy words.\n")
    dataset = logicgen.open_dataset(sat_copy)
    save_report(make_report("audit", dataset.digest, {}, summary="Seen.", table=[["a"]]), dataset)
    edited = (sat_copy / "README.md").read_text("utf-8")
    assert "My words." in edited and "Seen." in edited
    assert "is kept as" in cli("build", *TINY, "--out", sat_copy, "--overwrite").stderr
    assert (sat_copy / f"README.{small_sat.digest[:8]}.md").read_text("utf-8") == edited


def test_a_dataset_that_was_set_aside_is_not_lost_to_a_folder_in_its_place(cli, sat_copy):
    (sat_copy.parent / ".sat.building/new").mkdir(parents=True)
    sat_copy.rename(sat_copy.parent / ".sat.building/old")
    sat_copy.mkdir()
    (sat_copy / "log.txt").touch()
    assert ".sat.building/old" in cli("build", *TINY, "--out", sat_copy, code=2).stderr
    (sat_copy / "log.txt").unlink()
    assert "--overwrite" in cli("build", *TINY, "--out", sat_copy, code=2).stderr
    assert logicgen.verify(sat_copy).ok


def test_resume_does_not_skip_the_comparison_with_a_manifest(cli, sat_copy, tmp_path):
    manifest = json.loads((sat_copy / "manifest.json").read_text("utf-8")) | {"digest": "0" * 64}
    (tmp_path / "other.json").write_text(json.dumps(manifest))
    flags = ["--from-manifest", "other.json", "--out", sat_copy, "--resume", "--overwrite"]
    assert "differs" in cli("build", *flags, code=1).stderr


def test_a_misspelt_column_is_named(small_sat):
    with pytest.raises(logicgen.UsageError, match="Did you mean 'label'"):
        small_sat.read("test", ["lable"])
