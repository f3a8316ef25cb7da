"""verl's own dataset class and reward loader, with its own default configuration. Opt-in.

pip install verl
pytest --slow tests/integrations/test_verl.py
"""

import asyncio
import json
from pathlib import Path

import pytest
from trainer_cases import EVERY_TASK, byte_tokenizer, name_of

import logicgen

pytestmark = pytest.mark.slow

REWARD = "reward.custom_reward_function"


def configuration(*overrides):
    verl = pytest.importorskip("verl")
    from hydra import compose, initialize_config_dir

    with initialize_config_dir(
        str(Path(verl.__file__).parent / "trainer/config"), version_base=None
    ):
        ours = f"{REWARD}.path=pkg://logicgen.integrations.verl"
        return compose("ppo_trainer", [ours, *overrides])


def scores(config, rows, replies):
    import torch
    from verl import DataProto
    from verl.trainer.ppo.reward import load_reward_manager
    from verl.utils.dataset.rl_dataset import collate_fn

    async def run():
        tokenizer = byte_tokenizer()
        manager = load_reward_manager(config, tokenizer)
        for row, reply in zip(rows, replies, strict=True):
            ids = torch.tensor(tokenizer.encode(f"{reply}<end>"))
            sample = row | {"responses": ids, "attention_mask": torch.ones_like(ids)}
            yield await manager.run_single(DataProto.from_single_dict(collate_fn([sample])))

    async def collect():
        return [result["reward_score"] async for result in run()]

    return asyncio.run(collect())


def dataset_of(config, path):
    from verl.utils.dataset.rl_dataset import RLHFDataset

    return RLHFDataset(str(path), byte_tokenizer(), config.data)


@pytest.mark.parametrize("settings", EVERY_TASK, ids=name_of)
@pytest.mark.parametrize("source", ["small_trios", "small_sat"])
def test_verl_reads_the_export_and_pays_only_right_replies(request, tmp_path, source, settings):
    config, dataset = configuration(), request.getfixturevalue(source)
    settings = {"split": "train", "limit": 6, **settings}
    logicgen.export(dataset, format="verl", out=tmp_path / "train.parquet", **settings)
    logicgen.export(dataset, format="chat", out=tmp_path / "chat.jsonl", **settings)
    lines = (tmp_path / "chat.jsonl").read_text("utf-8").splitlines()
    chats = [json.loads(line)["messages"] for line in lines]
    rows = list(dataset_of(config, tmp_path / "train.parquet"))
    assert [row["raw_prompt"] for row in rows] == [chat[:1] for chat in chats]
    assert [row["index"] for row in rows] == list(range(6))
    assert scores(config, rows, [chat[1]["content"] for chat in chats]) == [1] * 6
    assert scores(config, rows, ["Answer: yes or no"] * 6) == [0] * 6


def test_reward_kwargs_turn_strictness_off(small_trios, tmp_path):
    strict, tolerant = configuration(), configuration(f"+{REWARD}.reward_kwargs.strict=false")
    path = logicgen.export(small_trios, format="verl", limit=6, out=tmp_path / "t.parquet").path
    rows = list(dataset_of(strict, path))
    assert sum(scores(strict, rows, ["Yes, it follows."] * 6)) == 0
    assert sum(scores(tolerant, rows, ["Yes, it follows."] * 6)) == 2
