"""`--max-tokens`, with a tiny tokenizer whose tokens are the words between spaces."""

import json
import sys
from collections import Counter, defaultdict

import pytest
from corpus_cases import read_records, rows_by_id

import logicgen
from logicgen.llm.exports.lengths import _surplus

transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")

# It adds two tokens to each message, and one to open the reply.
TEMPLATE = (
    "{% for m in messages %}{{ m.role }} {{ m.content }} end {% endfor %}"
    "{% if add_generation_prompt %}assistant{% endif %}"
)


@pytest.fixture
def tokenizer(tmp_path):
    def save(template=TEMPLATE):
        words = tokenizers.Tokenizer(tokenizers.models.WordLevel({"?": 0, "a": 1}, "?"))
        words.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
        fast = transformers.PreTrainedTokenizerFast(tokenizer_object=words, chat_template=template)
        fast.save_pretrained(tmp_path / "tokenizer")
        return tmp_path / "tokenizer"

    return save


@pytest.fixture
def export(tmp_path):
    def run(given, format="chat", **settings):
        out = tmp_path / "out.parquet"
        return logicgen.export(
            given, format=format, split="train", out=out, overwrite=True, **settings
        )

    return run


def tokens_of(record):
    said = record.get("messages") or record["prompt"]
    if isinstance(said, str):
        return len(said.split())
    return sum(len(message["content"].split()) + 2 for message in said) + ("prompt" in record)


@pytest.mark.parametrize(
    ("name", "format", "settings"),
    [
        ("small_trios", "chat", {"system": "Think it over."}),
        ("small_trios", "prompts", {}),
        ("small_pairs", "prompts", {"conversational": True}),
    ],
)
def test_a_group_is_kept_exactly_if_its_longest_record_fits(
    name, format, settings, request, export, tokenizer
):
    dataset = request.getfixturevalue(name)
    rows, groups = rows_by_id(dataset), defaultdict(list)
    whole = read_records(export(dataset, format, **settings))
    for record in whole:
        groups[rows[record["id"]].get("trio") or rows[record["id"]]["pair"]].append(record)
    needs = {r["id"]: max(map(tokens_of, group)) for group in groups.values() for r in group}
    middle = sorted(needs.values())[len(needs) // 2]
    for most in (middle, middle - 1):
        result = export(dataset, format, max_tokens=most, tokenizer=tokenizer(), **settings)
        assert read_records(result) == [record for record in whole if needs[record["id"]] <= most]
        lost = Counter(rows[id_]["tier"] for id_ in needs if needs[id_] > most)
        assert lost and result.shares[0].dropped.too_long == lost


def test_single_rows_stay_balanced_though_one_answer_is_longer(small_sat, export, tokenizer):
    rows, whole = rows_by_id(small_sat), read_records(export(small_sat, "prompts"))
    fitting = Counter(record["answer"] for record in whole if tokens_of(record) <= 100)
    assert abs(fitting["yes"] - fitting["no"]) > 20
    result = export(small_sat, "prompts", max_tokens=100, tokenizer=tokenizer())
    records = read_records(result)
    assert max(map(tokens_of, records)) <= 100
    assert Counter(rows[r["id"]]["label"] for r in records) == dict.fromkeys(
        (0, 1), min(fitting.values())
    )
    assert result.shares[0].dropped.for_balance.total() == fitting.total() - len(records)


def test_labels_are_balanced_within_a_tier_or_else_among_the_tiers_that_have_one():
    before = Counter({(1, 0): 10, (1, 1): 10, (2, 0): 20, (3, 1): 10, (4, 1): 10})
    after = Counter({(1, 0): 9, (1, 1): 4, (2, 0): 5, (3, 1): 10, (4, 1): 2})
    assert _surplus(before, after) == {(1, 0): 5, (4, 1): 2, (3, 1): 5}


def test_a_limit_is_filled_with_rows_that_fit_and_no_more_are_measured(
    small_sat, export, tokenizer
):
    result = export(small_sat, "prompts", limit=20, max_tokens=100, tokenizer=tokenizer())
    records = read_records(result)
    assert Counter(record["answer"] for record in records) == {"yes": 10, "no": 10}
    assert max(map(tokens_of, records)) <= 100
    assert 20 < result.shares[0].dropped.measured.total() < 600


def test_the_command_says_what_each_dataset_and_tier_lost(cli, small_sat, small_trios, tokenizer):
    words = ["export", small_sat.path, small_trios.path, "--format", "verl", "--limit", 30]
    words += ["--max-tokens", 100, "--tokenizer", tokenizer(), "--overwrite"]
    said = cli(*words).stdout
    assert "Wrote 30 rows" in said and "data.max_prompt_length=100" in said
    assert f"{small_trios.path}, as three-way: 0 rows.\n  Dropped 54 of the 54 rows" in said
    lost = json.loads(cli(*words, "--json").stdout)["shares"][1]["dropped"]["too_long"]
    assert lost == {"2": 18, "3": 18, "4": 18}


def test_without_a_chat_template_the_text_is_counted(small_sat, export, tokenizer, caplog):
    file = tokenizer(None) / "tokenizer.json"
    records = read_records(export(small_sat, reasoning="none", max_tokens=100, tokenizer=file))
    assert max(tokens_of(record) - 4 for record in records) == 100
    assert "no chat template" in caplog.text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("verl --max-tokens 5 --tokenizer tokenizer", "The shortest row, pair or trio needs"),
        ("chat --max-tokens 500", "go together"),
        ("chat --tokenizer tokenizer", "go together"),
        ("chat --max-tokens 0 --tokenizer tokenizer", "Use 1 or more"),
        ("chat --max-tokens 500 --tokenizer .", "Cannot load the tokenizer '.'"),
        ("chat --max-tokens 500 --tokenizer tokenizer --system Hi.", "Leave out --system"),
        ("chat --max-tokens 500 --tokenizer ./tokeniser", "no such folder"),
        ("csv --max-tokens 500 --tokenizer tokenizer", "Leave out --max-tokens"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(cli, small_sat, tokenizer, words, message):
    refusal = "{{ raise_exception('No system role') if messages[0].role == 'system' else '' }}"
    folder = tokenizer(refusal + TEMPLATE)
    assert message in cli("export", small_sat.path, "--format", *words.split(), code=2).stderr
    assert list(folder.parent.iterdir()) == [folder]


def test_without_the_library_the_extra_is_named(small_sat, export, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(logicgen.UsageError, match=r'pip install "\.\[tokens\]"'):
        export(small_sat, max_tokens=100, tokenizer="folder")


def test_puzzles_that_are_too_long_are_dropped_and_no_others(small_knights, tokenizer, export):
    whole = read_records(export(small_knights))
    most = sorted(map(tokens_of, whole))[len(whole) // 2]
    kept = read_records(export(small_knights, max_tokens=most, tokenizer=tokenizer()))
    assert kept == [record for record in whole if tokens_of(record) <= most] != whole
