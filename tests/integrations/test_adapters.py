"""What the integrations promise without their trainers."""

import importlib
import runpy
import sys

import pyarrow.parquet as pq
import pytest
from trainer_cases import EVERY_TASK, name_of

import logicgen
from logicgen.integrations import verl


@pytest.mark.parametrize("package", ["verifiers", "reasoning-gym"])
def test_a_missing_trainer_is_named_with_the_command_that_installs_it(monkeypatch, package):
    module = package.replace("-", "_")
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, f"logicgen.integrations.{module}", raising=False)
    with pytest.raises(logicgen.UsageError, match=f"pip install {package}$"):
        importlib.import_module(f"logicgen.integrations.{module}")


@pytest.mark.parametrize("settings", EVERY_TASK, ids=name_of)
def test_compute_score_pays_a_right_reply_and_no_other(small_trios, tmp_path, settings):
    settings = {"split": "test", "limit": 3, **settings}
    rows, chats = (
        pq.read_table(
            logicgen.export(small_trios, format=f, out=tmp_path / f"{f}.parquet", **settings).path
        ).to_pylist()
        for f in ("verl", "chat")
    )
    assert len(rows) == 3
    for row, chat in zip(rows, chats, strict=True):
        given = {
            "ground_truth": row["reward_model"]["ground_truth"],
            "extra_info": row["extra_info"],
        }
        for reply, earned in [
            (chat["messages"][1]["content"], 1),
            ("Answer: yes or no", 0),
            ("", 0),
        ]:
            assert verl.compute_score(row["data_source"], reply, **given) == earned


def test_compute_score_is_strict_unless_told_otherwise_also_when_loaded_by_path():
    score = runpy.run_path(verl.__file__)["compute_score"]
    assert score("logicgen/sat", "Yes.", "yes", reward_router_address=None) == 0
    assert score("logicgen/sat", "Yes.", "yes", {"strict": True}, strict=False) == 1


def test_compute_score_refuses_the_rows_of_another_dataset():
    with pytest.raises(logicgen.UsageError, match="A row of 'openai/gsm8k' cannot be scored"):
        verl.compute_score("openai/gsm8k", "Answer: 72", "72", {"index": 0})
