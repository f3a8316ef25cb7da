"""Building and verifying puzzles, whether a plugin's or our own."""

import json
import runpy
import shutil
from pathlib import Path

import datasets
import pytest
from small_shards import build_in_shards
from tampering import rewrite

import logicgen
from logicgen.pipeline import write
from logicgen.strategies import Puzzle, Range, from_puzzle

TESTS = Path(__file__).parents[1]
LAMPS = runpy.run_path(str(TESTS / "plugin/lamps.py"))["STRATEGY"]
TINY = {"train": 12, "validation": 0, "test": 4, "workers": 1}


def test_the_manuals_function_gets_solutions_answers_and_a_card(plugins, cli, tmp_path):
    assert (TESTS / "plugin/lamps.py").read_text("utf-8") in (
        TESTS / "../docs/plugins.md"
    ).read_text("utf-8")
    cli("build", "--strategy", "lamps", "--train", 30, "--validation", 0, "--test", 10)
    said = cli("verify", "data/lamps").stdout
    assert "only partly verified" in said and "sentences" in said
    rows = datasets.load_dataset("data/lamps", cache_dir=tmp_path / "cache")["train"].to_list()
    assert len({row["id"] for row in rows}) == 30
    for row in rows:
        lit = set(row["answer"].split(", "))
        for sentence in row["premises"]:
            assert len(lit & set(sentence.replace(",", "").split())) == int(sentence[-2])
    card = Path("data/lamps/README.md").read_text("utf-8")
    assert "**Answer:**" in card and "text-generation" in card and "label" not in card
    command = logicgen.open_dataset("data/lamps").manifest.about.command.split()[1:]
    again = json.loads(cli(*command, "--out", "again", "--json").stdout)
    assert again["digest"] == logicgen.open_dataset("data/lamps").digest


def test_tiers_get_equal_shares_and_a_smaller_build_is_a_subset(tmp_path):
    def draw(rng, options):
        names = [f"n{number}" for number in rng.sample(range(50), rng.between(2, 4))]
        formulas = [rng.choice(["", "¬"]) + name for name in names]
        return Puzzle(formulas, formulas, "Which are true?", tier=len(names))

    strategy = from_puzzle(draw, name="facts", summary="Facts.", tiers=lambda _: Range(2, 4))
    small, large = (
        logicgen.build(strategy, **TINY | {"train": n, "test": 0}, out=tmp_path / f"{n}")
        for n in (6, 30)
    )
    assert large.manifest.splits["train"].counts["tier"] == {"2": 10, "3": 10, "4": 10}
    assert {*small.read("train")["id"]} < {*large.read("train")["id"]}
    assert logicgen.verify(large).ok


@pytest.mark.parametrize(
    ("puzzle", "message"),
    [
        (Puzzle(["A."], ["a ∧"], "?"), "drew a puzzle that is refused"),
        (Puzzle(["A.", "B."], ["a"], "?"), "one formula for each"),
        (Puzzle(["A."], ["a"], "?", tier=1), "no tiers="),
        (Puzzle(["A."], ["a ∧ b"], ["?"]), "of the wrong type"),
        (Puzzle(["A."] * 9, ["a"] + ["⊤"] * 8, "?"), "fell in the train pool"),
        (Puzzle(["A."], ["a ∧ A"], "?"), "cannot tell apart"),
        (Puzzle(["A."] * 200, ["a ∨ b"] * 200, "?"), "with one solution are too rare"),
    ],
)
def test_a_plugins_mistake_is_named(puzzle, message, tmp_path):
    strategy = from_puzzle(lambda rng, options: puzzle, name="faulty", summary="Faulty.")
    with pytest.raises(logicgen.LogicgenError, match=message):
        logicgen.build(strategy, train=1, validation=0, test=0, workers=1, out=tmp_path / "d")
    assert not (tmp_path / "d").exists()


def test_a_killed_build_goes_on_from_its_finished_shards(tmp_path, monkeypatch):
    settings, written, write_shard = {"strategy": LAMPS, **TINY}, [], write.write_shard
    whole = build_in_shards(10, tmp_path / "whole", **settings)

    def stop_at_the_third(table, path, *rest):
        written.append(path.name)
        if len(written) == 3:
            raise KeyboardInterrupt
        return write_shard(table, path, *rest)

    monkeypatch.setattr(write, "write_shard", stop_at_the_third)
    with pytest.raises(KeyboardInterrupt):
        build_in_shards(10, tmp_path / "d", **settings)
    assert build_in_shards(10, tmp_path / "d", resume=True, **settings).digest == whole.digest
    assert written.count(written[0]) == 1


def test_our_puzzles_are_wholly_verified_and_may_share_a_dataset(cli, tmp_path):
    parts = 'strategy = "knights"\npeople = 5', 'strategy = "grid"\nitems = 3\nattributes = 2'
    Path("both.toml").write_text(
        "".join(f"[[splits.test]]\nsize = 4\n{p}\n" for p in parts), "utf-8"
    )
    result = logicgen.verify(logicgen.build(recipe="both.toml", workers=1))
    assert (result.ok, result.rows, result.unchecked) == (True, 8, [])
    Path("bad.toml").write_text(f"[[splits.test]]\n{parts[0]}\n[[splits.test]]\n", "utf-8")
    assert "knights draws puzzles" in cli("build", "--recipe", "bad.toml", code=2).output
    assert "no domains" in cli("build", "--strategy=knights", "--domain=people", code=2).output


def drop_a_clue(row):
    del row["premises"][-1], row["premise_formulas"][-1]


def swap_sentences(row):
    row["premises"][-2:] = row["premises"][:-3:-1]


def swap_two_places(row):
    other = str.maketrans("12", "21")
    row["solution"] = [atom[:-1] + atom[-1].translate(other) for atom in row["solution"]]
    row["answer"] = Puzzle.from_row(row).answer


@pytest.mark.parametrize(
    ("change", "check"),
    [
        (drop_a_clue, "unique"),
        (swap_sentences, "text"),
        (swap_two_places, "solution"),
        (lambda row: row["premises"].pop(), "text"),
        (lambda row: row["solution"].pop(), "solution"),
        (lambda row: row["solution"].append("Stranger"), "solution"),
        (lambda row: row.update(answer=row["answer"].replace("1:", "9:")), "answer"),
        (lambda row: row.update(decisions=row["decisions"] + 1), "decisions"),
        (lambda row: row.update(id="p" + "0" * 24), "id"),
        (lambda row: row.update(tier=7 - row["tier"]), "balance"),
        (lambda row: row.update(question="Who won?"), "promise"),
        (lambda row: row.update(question=None), "columns"),
        (lambda row: row["premise_formulas"].append("(" * 5000), "premise_formulas"),
        (lambda row: row.update(premises=[], premise_formulas=[]), "premise_formulas"),
    ],
)
def test_verify_finds_a_forged_row(small_grid, tmp_path, change, check):
    folder = shutil.copytree(small_grid.path, tmp_path / "d")
    rewrite(folder, lambda rows: change(rows["test"][0]))
    assert check in {failure.check for failure in logicgen.verify(folder).failures}


def test_verify_finds_a_wrong_knight_and_a_training_puzzle_in_test(small_knights, tmp_path):
    def forge(rows):
        row = next(row for row in rows["train"] if row["solution"])
        rows["test"][0] = row.copy()
        row["solution"] = row["solution"][1:]
        row["answer"] = Puzzle.from_row(row).answer

    rewrite(shutil.copytree(small_knights.path, tmp_path / "d"), forge)
    found = {(each.split, each.check) for each in logicgen.verify(tmp_path / "d").failures}
    assert found >= {("train", "solution"), ("test", "split")}


def test_the_gate_passes_sound_puzzles_and_fails_those_with_one_answer(small_knights, tmp_path):
    pytest.importorskip("torch")
    from logicgen.baselines import train, validate

    result = validate(small_knights, out=tmp_path / "report.json")
    assert result.passed and "were not run" in result.report["summary"]
    assert result.report["answers"]["stored answers"]["accuracy"] == 1

    def all_lit(rng, options):
        formulas = [f"n{number}" for number in rng.sample(range(99), rng.between(2, 40))]
        return Puzzle(formulas, formulas, "Which are true?")

    lazy = from_puzzle(all_lit, name="lit", summary="Lit.", sizes=(9, 0, 20))
    (failure,) = validate(logicgen.build(lazy, workers=1, out=tmp_path / "d")).failures
    assert "naming everyone" in failure
    with pytest.raises(logicgen.UsageError, match="holds puzzles"):
        train(small_knights)


def test_puzzles_are_pushed_and_opened_by_name(hub, small_knights):
    logicgen.push(small_knights, repo="logicgen/knights", version="1.0.0", validation=False)
    assert logicgen.verify("logicgen/knights@v1.0.0").digest == small_knights.digest
