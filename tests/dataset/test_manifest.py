import contextlib
import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import logicgen
from logicgen.dataset.card import render_card

ODD_VALUES = st.sampled_from(
    [
        None,
        True,
        -1,
        0,
        2,
        10**30,
        1.5,
        "",
        "x",
        "../x",
        "\0",
        "{{ 7 }}",
        [],
        [None],
        [[]],
        {},
        {"": 1},
    ]
)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return logicgen.build(train=4, validation=0, test=2, out=tmp_path_factory.mktemp("m") / "d")


def changed_copy(dataset, folder, change):
    shutil.copytree(dataset.path, folder, dirs_exist_ok=True)
    manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def test_the_manifest_has_the_promised_fields(small_sat):
    manifest = json.loads((small_sat.path / "manifest.json").read_text("utf-8"))
    assert (manifest["format_version"], manifest["digest"]) == (1, small_sat.digest)
    assert manifest["logicgen_version"] == logicgen.__version__
    assert len(manifest["vocabulary"]) == 25 and manifest["wording"]["pack"] == "paper"
    assert set(manifest["splits"]["test"]["hashes"]) == {*small_sat.manifest.schema.names} - {
        "proof"
    }
    row = next(
        r for r in small_sat.read("test").to_pylist() if r["hypothesis_clause"] in ([2], [7], [9])
    )
    assert row["hypothesis"] == manifest["vocabulary"][row["hypothesis_clause"][0] - 1] + "."


@pytest.mark.parametrize(
    "file",
    sorted(Path(__file__).parents[1].glob("released/*/datasets/*/manifest.json")),
    ids=lambda file: f"{file.parts[-4]}-{file.parts[-2]}",
)
def test_each_stored_manifest_opens_whole(file):
    manifest = logicgen.open_dataset(file.parent).manifest
    assert manifest.to_json() == file.read_text("utf-8")
    if manifest.row_type == "entailment":
        assert json.loads(json.dumps(manifest.wording.to_json())) == manifest.wording_data


def test_a_newer_format_gets_a_clear_message(cli, tiny, tmp_path):
    folder = changed_copy(tiny, tmp_path / "d", lambda manifest: manifest.update(format_version=4))
    assert "Upgrade logicgen" in cli("verify", folder, code=2).stderr
    assert "Upgrade logicgen" in cli("build", "--from-manifest", folder, code=2).stderr


@pytest.mark.parametrize("path", ["../mine.parquet", "data/../../mine.parquet", "{}/mine.parquet"])
def test_a_manifest_cannot_reach_outside_its_folder(cli, tiny, tmp_path, path):
    mine = tmp_path / "mine.parquet"
    mine.write_text("mine")

    def point_outside(manifest):
        manifest["splits"]["test"]["shards"][0]["path"] = path.format(tmp_path)

    folder = changed_copy(tiny, tmp_path / "d", point_outside)
    assert "shards[0].path is wrong" in cli("verify", folder, code=2).stderr
    cli("build", "--out", folder, "--overwrite", code=2)
    assert mine.read_text("utf-8") == "mine"


@pytest.mark.parametrize(
    "text", ["", "[]", "{", "[" * 100_000, '{"format_version": 1}', "9" * 9999]
)
def test_a_file_that_is_no_manifest_gets_a_message(cli, tmp_path, text):
    (tmp_path / "manifest.json").write_text(text, "utf-8")
    assert "manifest.json" in cli("verify", ".", code=2).stderr


@settings(max_examples=300)
@given(st.data())
def test_any_damage_to_a_manifest_gives_a_result_or_a_message(tiny, tmp_path, data):
    def damage(node):
        while True:
            key = data.draw(
                st.sampled_from(list(node) if isinstance(node, dict) else range(len(node)))
            )
            if not (
                isinstance(node[key], dict | list) and node[key] and data.draw(st.integers(0, 4))
            ):
                break
            node = node[key]
        if data.draw(st.integers(0, 4)):
            node[key] = data.draw(ODD_VALUES)
        else:
            del node[key]

    folder = changed_copy(tiny, tmp_path / "d", damage)
    with contextlib.suppress(logicgen.LogicgenError):
        result = logicgen.verify(folder)
        assert not result.ok or result.digest == tiny.digest
        assert render_card(logicgen.open_dataset(folder).manifest, {}).startswith("---")
        rebuilt = logicgen.build(from_manifest=folder, out=tmp_path / "again", overwrite=True)
        assert rebuilt.digest == tiny.digest
