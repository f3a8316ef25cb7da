"""The curriculum in TRL's real GRPO, with a tiny random model, in one process and in two. Opt-in.

pip install trl
pytest --slow tests/integrations/test_trl.py
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from trainer_cases import byte_tokenizer

from logicgen import Curriculum

pytestmark = [pytest.mark.slow, pytest.mark.posix]

# With nine prompts, one group of samples is split between two processes.
STEPS, PROMPTS, SAMPLES = 12, 9, 2


def train(folder, last_step, resume):
    """The prompts and the logged tier of each step, and the curriculum at the end."""
    from datasets import IterableDataset
    from transformers import LlamaConfig, LlamaForCausalLM, TrainerCallback
    from trl import GRPOConfig, GRPOTrainer

    (folder / f"{os.getpid()}.jinja").write_text("{{ premises | length }} {{ hypothesis }}")
    settings = {"atoms": 10, "premises": "16-20", "depth": "0-3", "conversational": True}
    curriculum = Curriculum("rp", prompt=folder / f"{os.getpid()}.jinja", **settings)
    steps = []
    if resume:
        curriculum.load(folder / "curriculum.json")

    class SaveCurriculum(TrainerCallback):
        def on_save(self, *args, **kwargs):
            curriculum.save(folder / "curriculum.json")

    def reward(completions, **columns):
        # The model cannot learn in a few steps, so its replies are replaced by right ones.
        rewards = curriculum.reward([f"Answer: {each}" for each in columns["answer"]], **columns)
        steps.append(list(zip(columns["draw"], columns["id"], columns["tier"], strict=True)))
        return rewards

    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=258, num_hidden_layers=1, **sizes))
    config = GRPOConfig(
        output_dir=str(folder),
        max_steps=last_step,
        shuffle_dataset=False,
        ignore_data_skip=True,
        num_generations=SAMPLES,
        per_device_train_batch_size=PROMPTS * SAMPLES // int(os.environ.get("WORLD_SIZE", 1)),
        max_completion_length=2,
        use_cpu=True,
        bf16=False,
        logging_steps=1,
        report_to="none",
        disable_tqdm=True,
    )
    rows = IterableDataset.from_generator(curriculum.prompts)
    trainer = GRPOTrainer(model, reward, config, rows, processing_class=byte_tokenizer())
    trainer.add_callback(SaveCurriculum())
    trainer.train(resume_from_checkpoint=resume)
    logged = [log["curriculum/tier"] for log in trainer.state.log_history if "reward" in log]
    return {"steps": steps, "logged": logged, "state": curriculum.state_dict()}


def train_and_resume(folder):
    first, second = train(folder, STEPS // 2, False), train(folder, STEPS, True)
    record = second | {"steps": first["steps"] + second["steps"]}
    (folder / f"rank{os.environ.get('RANK', 0)}.json").write_text(json.dumps(record))


@pytest.mark.parametrize("processes", [1, 2])
def test_grpo_climbs_with_whole_groups_across_a_resume_and_its_processes_agree(tmp_path, processes):
    pytest.importorskip("trl")
    launcher = ["-m", "torch.distributed.run", "--nproc-per-node", str(processes)]
    launcher += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    path = [str(Path(__file__).parents[1] / "support"), os.environ.get("PYTHONPATH", "")]
    command = [sys.executable, *launcher * (processes > 1), __file__, tmp_path]
    subprocess.run(
        command, env=os.environ | {"PYTHONPATH": os.pathsep.join(path)}, check=True, timeout=900
    )
    ranks = [json.loads((tmp_path / f"rank{n}.json").read_text()) for n in range(processes)]
    assert ranks[0]["state"] == ranks[-1]["state"]
    assert ranks[0]["state"]["drawn"] <= (STEPS + 4) * PROMPTS, "prompts were drawn far ahead"
    rows = [row for step in range(STEPS) for rank in ranks for row in rank["steps"][step]]
    assert rows[::SAMPLES] == rows[1::SAMPLES]
    assert len({draw for draw, _, _ in rows}) == STEPS * PROMPTS
    assert {tier for _, _, tier in rows} >= {0, 1}
    assert ranks[0]["logged"][0] == 0 and ranks[0]["logged"][-1] == 2


if __name__ == "__main__":
    train_and_resume(Path(sys.argv[1]))
