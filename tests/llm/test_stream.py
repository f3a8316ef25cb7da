"""The endless stream of rows."""

import hashlib
import itertools
import json
import pickle
from collections import Counter
from dataclasses import replace

import pytest

import logicgen
from logicgen.logic.batch import from_problems
from logicgen.logic.keys import POOLS, keys_of
from logicgen.rows.entailment_checks import check_logic
from logicgen.wording.sentence_parser import Parser

MIXED = """
[[splits.train]]
strategy = "sat"
size = 660
[[splits.train]]
strategy = "threshold"
size = 334
atoms = "8-9"
[[splits.train]]
strategy = "sat"
atoms = 3
size = 6
"""


def take(rows, count):
    return list(itertools.islice(rows, count))


def ids(rows, count):
    return [row["id"] for row in take(rows, count)]


@pytest.fixture
def mixed(tmp_path):
    (tmp_path / "mixed.toml").write_text(MIXED, "utf-8")
    return tmp_path / "mixed.toml"


@pytest.mark.parametrize(
    ("settings", "digest"),
    [
        ({}, "afc732706b4efb1e"),
        (
            {"seed": 1, "split": "test", "rank": 1, "world_size": 2, "start": 10**12},
            "de5994a8cbb99a7d",
        ),
        ({"format": "prompts"}, "3670d36cb15407c9"),
        # These prompts are those of every release, so that scores stay comparable.
        ({"format": "prompts", "split": "test"}, "a85e64f933a1008c"),
        ({"format": "prompts", "split": "test", "task": "verdict"}, "0bc4c84bfa5323ce"),
        ({"format": "prompts", "split": "test", "task": "certificate"}, "9d040847e786d08c"),
    ],
)
def test_the_rows_of_a_seed_never_change(settings, digest):
    rows = take(logicgen.stream("sat", **settings), 300)
    free = {"proof", "task", *["strategy"] * ("format" in settings)}
    rows = [{key: row[key] for key in row.keys() - free} for row in rows]
    text = json.dumps(rows, sort_keys=True)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == digest


def test_rows_are_certified_and_say_what_their_clauses_say(small_sat):
    rows = logicgen.stream("sat")
    parser = Parser(rows.wording)
    for row in take(rows, 100):
        assert list(row) == small_sat.manifest.schema.names
        assert not list(check_logic(row))
        assert [list(parser.parse(text)) for text in row["premises"]] == row["premise_clauses"]
    assert logicgen.explain(row, rows)


def test_every_hundred_rows_are_balanced_and_their_order_hides_the_label():
    labels = [row["label"] for row in take(logicgen.stream("sat"), 4000)]
    assert {sum(labels[start : start + 100]) for start in range(0, len(labels), 100)} == {50}
    assert 0.47 < sum(a == b for a, b in itertools.pairwise(labels)) / len(labels) < 0.53


def test_tiers_are_balanced_too():
    rows = take(logicgen.stream("rp", depth="0-2", atoms="5-10"), 600)
    assert Counter((row["tier"], row["label"]) for row in rows) == dict.fromkeys(
        itertools.product(range(3), range(2)), 100
    )


def test_a_recipes_parts_keep_their_shares_and_pairs_stay_whole(mixed):
    rows = take(logicgen.stream(recipe=mixed), 1000)
    assert Counter(row["strategy"] for row in rows) == {"sat": 666, "threshold": 334}
    assert set(Counter(row["pair"] for row in rows if row["pair"]).values()) == {2}
    assert sum(row["label"] for row in rows) == 500


@pytest.mark.parametrize("split", POOLS)
def test_a_stream_keeps_to_its_pool(split):
    rows = take(logicgen.stream("sat", split=split), 2000)
    batch = from_problems([(row["premise_clauses"], row["hypothesis_clause"]) for row in rows])
    assert set(keys_of(batch).pool) == {POOLS.index(split)}


def test_training_rows_are_never_test_problems_even_where_problems_are_few(tmp_path):
    few = {"atoms": 3, "vocab_size": 3, "premises": "1-2", "literals": "1-2"}
    built = logicgen.build(out=tmp_path / "few", train=100, validation=0, test=100, **few)
    streamed = set(ids(logicgen.stream(seed=5, **few), 20_000))
    # The stream meets most of the build's training problems, so it would meet a test problem too.
    assert len(streamed.intersection(built.read("train")["id"].to_pylist())) > 90
    assert streamed.isdisjoint(built.read("test")["id"].to_pylist())


def test_a_stream_resumes_from_any_position(mixed):
    for settings in ({"rank": 1, "world_size": 3}, {"recipe": mixed}):
        rows = logicgen.stream(**settings)
        block = rows._endless.block_size
        whole = take(rows, block + 60)
        assert rows.position == block + 60
        for start in (137, block - 1, block):
            assert take(logicgen.stream(start=start, **settings), 50) == whole[start : start + 50]
    far = take(logicgen.stream(start=10**15), 5)
    assert take(logicgen.stream(start=10**15 + 2), 3) == far[2:]


def test_position_is_another_name_for_start():
    rows = logicgen.stream()
    take(rows, 7)
    assert take(logicgen.stream(position=rows.position), 3) == take(rows, 3)


def test_hard_problems_come_a_few_at_first_and_are_the_same_rows(mixed):
    easy = logicgen.stream(recipe=mixed)._endless
    parts = [replace(part, cost=part.cost._replace(needs_solver=True)) for part in easy.parts]
    start = easy.block_size - 20
    tables = take(replace(easy, parts=parts).tables(start), 6)
    assert [len(table) for table in tables[:4]] == [1, 2, 4, 8]
    rows = [row for table in tables for row in table.to_pylist()]
    assert rows == take(logicgen.stream(recipe=mixed, start=start), len(rows))


def test_a_pickled_stream_goes_on_where_it_was(tmp_path):
    (tmp_path / "own.jinja").write_text("{{ premises | join(' ') }} So: {{ hypothesis }}")
    rows = logicgen.stream(format="chat", prompt=tmp_path / "own.jinja")
    take(rows, 7)
    assert take(pickle.loads(pickle.dumps(rows)), 5) == take(rows, 5)


def test_ranks_seeds_and_blocks_share_no_draws():
    large = {"premises": "8-10"}
    streams = [logicgen.stream(rank=rank, world_size=3, **large) for rank in range(3)]
    streams.append(logicgen.stream(seed=1, **large))
    drawn = [id_ for rows in streams for id_ in ids(rows, 2500)]
    assert len(set(drawn)) == len(drawn)


@pytest.mark.parametrize("settings", [{}, {"strategy": "threshold", "atoms": 8}])
def test_dataloader_workers_share_the_stream_and_change_no_row(settings):
    rows = logicgen.stream(start=30, **settings)
    data = pytest.importorskip("torch.utils.data")
    loader = data.DataLoader(rows, batch_size=None, num_workers=2)
    assert take(loader, 150) == take(logicgen.stream(start=30, **settings), 150)


@pytest.mark.parametrize("method", [None, pytest.param("spawn", marks=pytest.mark.slow)])
def test_each_pass_of_a_dataloaders_workers_has_new_rows_in_batches(method):
    data = pytest.importorskip("torch.utils.data")
    rows = logicgen.stream("sat", format="prompts")
    loader = data.DataLoader(rows, batch_size=8, num_workers=2, multiprocessing_context=method)
    for start in (0, 10**12, 2 * 10**12):
        got = {id_ for batch in take(loader, 2) for id_ in batch["id"]}
        assert got == set(ids(logicgen.stream("sat", start=start), 16))


def test_datasets_wraps_the_stream_with_workers_or_without():
    import datasets

    settings = {"strategy": "sat", "format": "prompts", "atoms": (5, 6)}
    wrapped = datasets.IterableDataset.from_generator(logicgen.stream, gen_kwargs=settings)
    expected = take(logicgen.stream(**settings), 50)
    assert take(pickle.loads(pickle.dumps(wrapped)), 50) == expected
    data = pytest.importorskip("torch.utils.data")
    assert take(data.DataLoader(wrapped, batch_size=None, num_workers=2), 50) == expected


def test_a_stream_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert next(logicgen.stream(format="chat"))["messages"]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"atoms": 40}, "vocabulary has 25"),
        ({"atoms": 1, "premises": 60, "literals": 1}, "too rare|too few"),
        ({"split": "dev"}, "Start its name with train"),
        ({"recipe": "paper", "split": "test_rq"}, "Did you mean 'test_rp'"),
        ({"rank": 2, "world_size": 2}, "rank 2 goes beyond"),
        ({"start": -1}, "start -1 goes below"),
        ({"start": 1, "position": 2}, "two names"),
        ({"train": 100}, "Leave out train"),
        ({"format": "prompts", "conversational": "no"}, "true or false"),
        ({"format": "csv"}, "Unknown format"),
        ({"task": "verdict"}, "need format="),
        ({"strategy": "natlog"}, "has no stream"),
    ],
)
def test_impossible_settings_are_refused_before_the_first_row(settings, message):
    with pytest.raises(logicgen.UsageError, match=message):
        logicgen.stream(**settings)
