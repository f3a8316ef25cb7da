"""The Parquet file for verl."""

import json

import pyarrow.parquet as pq
import pytest

import logicgen


@pytest.mark.parametrize("settings", [{"answers": "ja,nein"}, {"task": "certificate"}])
def test_verls_rows_hold_all_that_the_reward_needs(small_sat, small_trios, tmp_path, settings):
    for dataset in (small_sat, small_trios):
        common = {"limit": 6, "overwrite": True, **settings}
        result = logicgen.export(dataset, format="verl", out=tmp_path, **common)
        prompts = logicgen.export(
            dataset, format="prompts", split="train", out=tmp_path / "p.json", **common
        )
        records, rows = json.loads(prompts.path.read_bytes()), pq.read_table(result).to_pylist()
        lengths = [len(record["prompt"]) for record in records]
        assert result.prompt_lengths["most_characters"] == max(lengths)
        for index, (row, record) in enumerate(zip(rows, records, strict=True)):
            assert row == {
                "data_source": f"logicgen/{dataset.manifest.about.name}",
                "prompt": [{"role": "user", "content": record.pop("prompt")}],
                "ability": "logic",
                "reward_model": {"style": "rule", "ground_truth": record["answer"]},
                "extra_info": {"index": index, "split": "train", **record},
            }
            columns = {name: [value] for name, value in row["extra_info"].items()}
            assert logicgen.reward([f"Answer: {record['answer']}"], strict=True, **columns) == [1]


def test_the_user_is_told_what_verl_must_allow(cli, small_sat):
    words = ["export", small_sat.path, "--format", "verl", "--limit", 4]
    tokens = json.loads(cli(*words, "--json").stdout)["prompt_lengths"]["most_tokens"]
    shown = cli(*words, "--overwrite").stdout
    assert "sat-train-verl.parquet" in shown and f"data.max_prompt_length={tokens}" in shown
    assert "End --out in .parquet" in cli(*words, "--out", "train", code=2).stderr
