import json
import shutil
from pathlib import Path

import pytest
from tampering import rewrite

import logicgen


def first(rows, condition):
    return next(row for row in rows["train"] if condition(row))


def inferred(rows):
    return first(rows, lambda row: row["kind"] == "inferred" and len(row["premises"]) > 6)


def refuted(rows):
    return first(rows, lambda row: row["verdict"] == "undetermined")


def negated(rows):
    return first(rows, lambda row: " not " in row["hypothesis"])


def spare(row):
    return min(set(range(len(row["premises"]))) - set(row["core"]))


def last_step(row, **changes):
    return [*row["proof"][:-1], {**row["proof"][-1], **changes}]


def uses(row):
    return row["proof"][-1]["uses"]


DAMAGE = [
    ("label", inferred, "label", lambda row: 0),
    ("label", refuted, "label", lambda row: 1),
    ("text", negated, "hypothesis", lambda row: row["hypothesis"].replace(" not ", " ", 1)),
    ("text", inferred, "premises", lambda row: row["premises"][:-1]),
    ("text", inferred, "premises", lambda row: ["Alice is.", *row["premises"][1:]]),
    ("text", inferred, "hypothesis_clause", lambda row: [0]),
    ("text", inferred, "hypothesis_clause", lambda row: [-(2**31)]),
    ("verdict", refuted, "verdict", lambda row: "contradicted"),
    ("kind", inferred, "kind", lambda row: "restated"),
    ("depth", inferred, "depth", lambda row: row["depth"] + 1),
    ("id", inferred, "id", lambda row: "p" + "0" * 24),
    ("proof", inferred, "proof", lambda row: []),
    ("proof", inferred, "proof", lambda row: last_step(row, uses=uses(row)[1:])),
    ("proof", inferred, "proof", lambda row: last_step(row, uses=uses(row)[:-1])),
    ("proof", inferred, "proof", lambda row: last_step(row, uses=[])),
    ("proof", inferred, "proof", lambda row: last_step(row, uses=[*uses(row), 99])),
    ("proof", inferred, "proof", lambda row: last_step(row, uses=[-1])),
    ("proof", inferred, "proof", lambda row: last_step(row, clause=[1])),
    ("proof", inferred, "proof", lambda row: last_step(row, uses=[spare(row), *uses(row)])),
    ("proof", refuted, "proof", lambda row: [{"clause": [], "uses": [0]}]),
    ("core", inferred, "core", lambda row: row["core"][1:]),
    ("core", inferred, "core", lambda row: sorted([*row["core"], spare(row)])),
    ("core", inferred, "core", lambda row: [*row["core"], 99]),
    ("core", refuted, "core", lambda row: [0]),
    ("countermodel", refuted, "countermodel", lambda row: [-x for x in row["countermodel"]]),
    ("countermodel", refuted, "countermodel", lambda row: row["countermodel"][1:]),
    ("countermodel", refuted, "countermodel", lambda row: [*range(-25, 26)]),
    ("countermodel", inferred, "countermodel", lambda row: [1]),
]


def checks(folder):
    result = logicgen.verify(folder)
    assert bool(result) == result.ok == (not result.failures)
    return {failure.check for failure in result.failures}


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text("utf-8"))
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_a_faithful_copy_passes(cli, sat_copy):
    rewrite(sat_copy, lambda rows: None)
    assert "All 1,000 rows" in cli("verify", sat_copy).stdout


@pytest.mark.parametrize(("check", "find", "column", "value"), DAMAGE)
def test_a_damaged_row_is_named_though_the_digest_matches(
    built, tmp_path, check, find, column, value
):
    sat_copy = shutil.copytree(built("sat", train=60, validation=0, test=0).path, tmp_path / "sat")

    def damage(rows):
        row = find(rows)
        row[column] = value(row)
        return rows["train"].index(row), row["id"]

    number, name = rewrite(sat_copy, damage)
    failures = logicgen.verify(sat_copy).failures
    assert (check, "train", number, name) in {(f.check, f.split, f.row, f.id) for f in failures}
    assert "digest" not in {failure.check for failure in failures}
    assert {failure.row for failure in failures} <= {number, None}


def test_the_command_names_the_row_and_fails(cli, sat_copy):
    def flip(rows):
        rows["test"][3]["label"] ^= 1
        return rows["test"][3]["id"]

    name = rewrite(sat_copy, flip, mend_manifest=False)
    assert f"test row 3 ({name}): label" in cli("verify", sat_copy, code=1).stdout
    result = json.loads(cli("verify", sat_copy, "--json", code=1).stdout)
    found = {failure["check"] for failure in result["failures"]}
    assert not result["ok"] and found == {"label", "balance", "counts", "digest"}


def same_label(rows, split):
    return next(n for n, row in enumerate(rows[split]) if row["label"] == rows["test"][0]["label"])


def test_rows_swapped_between_splits_fail(sat_copy):
    def swap(rows):
        n = same_label(rows, "train")
        rows["train"][n], rows["test"][0] = rows["test"][0], rows["train"][n]

    rewrite(sat_copy, swap)
    assert checks(sat_copy) == {"split"}


def test_a_repeated_row_fails(sat_copy):
    def repeat(rows):
        rows["test"].reverse()
        rows["test"][same_label({**rows, "x": rows["test"][1:]}, "x") + 1] = rows["test"][0]

    rewrite(sat_copy, repeat)
    assert checks(sat_copy) == {"repeats"}


def test_dropped_rows_fail_the_balance(sat_copy):
    rewrite(sat_copy, lambda rows: rows["train"].remove(inferred(rows)))
    assert checks(sat_copy) == {"balance"}


def test_shares_declared_to_excuse_an_imbalance_fail(sat_copy):
    edit_manifest(sat_copy, lambda m: m["splits"]["test"]["parts"][0]["shares"][0].update(share=2))
    assert checks(sat_copy) == {"balance"}


def test_reordered_rows_fail_the_digest(sat_copy):
    rewrite(sat_copy, lambda rows: rows["test"].reverse(), mend_manifest=False)
    assert checks(sat_copy) == {"digest"}


def test_nulls_fail(sat_copy):
    rewrite(sat_copy, lambda rows: rows["test"][0].update(premise_clauses=[[None]]))
    assert checks(sat_copy) == {"columns"}


@pytest.mark.parametrize("damage", [Path.unlink, lambda p: p.write_bytes(p.read_bytes()[:999])])
def test_a_missing_or_truncated_shard_is_named(sat_copy, damage):
    (shard,) = sat_copy.glob("data/test-*")
    damage(shard)
    (failure,) = logicgen.verify(sat_copy).failures
    assert failure.check == "shard" and shard.name in failure.message


def test_a_split_removed_from_the_manifest_fails(sat_copy):
    edit_manifest(sat_copy, lambda manifest: manifest["splits"].pop("test"))
    assert checks(sat_copy) == {"balance"}


def test_a_card_that_loads_other_files_fails(sat_copy):
    (test,), (other,) = (sat_copy.glob(f"data/{name}-*") for name in ("test", "validation"))
    card = sat_copy / "README.md"
    card.write_text(card.read_text("utf-8").replace(test.name, other.name), "utf-8")
    assert checks(sat_copy) == {"card"}


def test_wording_that_poses_as_a_built_in_pack_fails(sat_copy):
    def swap_signs(manifest):
        manifest["wording"]["frames"][0] = manifest["wording"]["frames"][0].replace("+", "-")

    edit_manifest(sat_copy, swap_signs)
    assert checks(sat_copy) == {"wording"}


@pytest.mark.parametrize("order", ["sorted", "alternating"])
def test_an_order_that_gives_labels_away_fails(sat_copy, order):
    def arrange(rows):
        train = rows["train"]
        train.sort(key=lambda row: row["label"])
        if order == "alternating":
            train[::2], train[1::2] = train[:300], train[300:]

    rewrite(sat_copy, arrange)
    assert checks(sat_copy) == {"order"}


def test_a_small_part_that_may_repeat_does_not_excuse_a_large_one(tmp_path):
    part = "[[splits.train]]\nsize = {}\nrepeats = {}\n"
    (tmp_path / "r.toml").write_text(part.format(20, "false") + part.format(2, "true"), "utf-8")
    folder = logicgen.build(recipe=tmp_path / "r.toml", out=tmp_path / "d").path

    def copy(rows):
        one = {row["label"]: row for row in rows["train"]}
        rows["train"] = [one[row["label"]] for row in rows["train"]]

    rewrite(folder, copy)
    assert checks(folder) == {"repeats"}


def test_forged_pair_ids_and_values_in_another_parts_columns_fail(tmp_path):
    part = '[[splits.train]]\nstrategy = "{}"\natoms = 8\nsize = 4\n'
    (tmp_path / "r.toml").write_text(part.format("sat") + part.format("threshold"), "utf-8")
    folder = logicgen.build(recipe=tmp_path / "r.toml", out=tmp_path / "d").path
    assert logicgen.verify(folder).ok
    rewrite(folder, lambda rows: first(rows, lambda row: not row["pair"]).update(decisions=3))
    assert checks(folder) == {"decisions"}
    rewrite(folder, lambda rows: first(rows, lambda row: not row["pair"]).update(decisions=None))
    rewrite(folder, lambda rows: [row.update(pair=f"x{row['pair']}") for row in rows["train"]])
    assert [failure.check for failure in logicgen.verify(folder).failures] == ["pair"] * 6
