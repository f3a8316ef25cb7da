"""Our datasets in the real reasoning-gym. Opt-in.

pip install reasoning-gym
pytest --slow tests/integrations/test_reasoning_gym.py
"""

import json
import pickle
from collections import Counter

import pytest
from trainer_cases import EVERY_TASK, SMALL, name_of

import logicgen

pytestmark = pytest.mark.slow


@pytest.fixture
def gym():
    module = pytest.importorskip("reasoning_gym")
    import logicgen.integrations.reasoning_gym  # noqa: F401

    return module


def test_a_composite_mixes_our_items_with_others_and_scores_each_by_its_own_rule(gym):
    from reasoning_gym.composite import DatasetSpec

    names = ["logicgen_rules", "logicgen_sat", "leg_counting"]
    specs = [DatasetSpec(name, 1, {}) for name in names]
    composite = gym.create_dataset("composite", size=60, seed=1, datasets=specs)
    items = list(composite)
    assert {item["metadata"]["source_dataset"] for item in items} == set(names)
    assert {composite.score_answer(item["answer"], item) for item in items} == {1}
    ours = [item for item in items if item["metadata"]["source_dataset"] in names[:2]]
    for hedge in ("yes or no", "Yes, it follows.", "", None):
        assert {composite.score_answer(hedge, item) for item in ours} == {0}


@pytest.mark.parametrize("settings", EVERY_TASK, ids=name_of)
def test_the_scorer_needs_only_the_entry_and_takes_an_answer_or_a_whole_reply(gym, settings):
    from reasoning_gym.utils import extract_answer

    from logicgen.llm.stream import narrowed

    dataset = gym.create_dataset("logicgen_rules", size=9, seed=3, settings=SMALL | settings)
    chats = narrowed(
        logicgen.stream("rules", seed=3, format="chat", **SMALL, **settings), [2, 3], 0
    )
    score = gym.get_score_answer_fn("logicgen_rules")
    for item, chat in zip(json.loads(json.dumps(list(dataset))), chats, strict=False):
        question, reply = (message["content"] for message in chat["messages"])
        assert item["question"] == question
        assert score(reply, item) == score(extract_answer(f"<answer>{reply}</answer>"), item) == 1
        assert score("Answer: yes or no", item) == 0
        assert score(item["answer"], item) == (settings["task"] != "proof")


@pytest.mark.parametrize("name", ["logicgen_knights", "logicgen_grid"])
def test_a_puzzle_pays_only_for_its_whole_solution(gym, name):
    dataset = gym.create_dataset(name, size=5, seed=1, min_tier=4, max_tier=4)
    for item in dataset:
        assert dataset.score_answer(item["answer"].upper(), item) == 1
        assert dataset.score_answer(f"{item['answer']} or none", item) == 0


def test_an_item_depends_on_its_seed_and_index_alone(gym):
    first, again, second = (
        gym.create_dataset("logicgen_rules", size=300, seed=seed, settings=SMALL)
        for seed in (1, 1, 2)
    )
    items = list(first)
    again[250]["metadata"].clear()
    assert [again[i] for i in (250, 7, 299, 100)] == [items[i] for i in (250, 7, 299, 100)]
    assert pickle.loads(pickle.dumps(again))[10**9] == first[10**9]
    assert len({item["question"] for item in [*items, *second]}) == 600
    assert Counter(item["answer"] for item in items)["True"] == pytest.approx(100, abs=6)


def test_the_curriculum_of_an_experiment_opens_one_tier_after_another(gym):
    from reasoning_gym.coaching.curriculum_config import (
        CurriculumAttributeConfig,
        CurriculumExperimentConfig,
    )
    from reasoning_gym.coaching.experiment import CurriculumExperiment

    config = CurriculumExperimentConfig({"logicgen_rules": CurriculumAttributeConfig({"tier": 0})})
    experiment = CurriculumExperiment("run", config, size=50, seed=1)
    for tiers in ({2}, {2, 3}, {2, 3, 4}):
        items = [experiment.get_dataset_entry(index) for index in range(50)]
        assert {item["metadata"]["tier"] for item in items} == tiers
        assert (
            experiment.score_answer_with_id(items[0]["answer"], items[0]["metadata"]["entry_id"])
            == 1
        )
        experiment.update_difficulty("logicgen_rules", "increment")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"max_tier": 12}, "max_tier 12 must be tiers"),
        ({"min_tier": 4, "max_tier": 3}, "the lower first"),
        ({"size": 0}, "Use 1 or more"),
        ({"strict": "false"}, "true or false"),
        ({"settings": {"seed": 1}}, "sets seed itself"),
        ({"settings": {"task": "proofs"}}, "Unknown"),
    ],
)
def test_a_bad_config_is_refused_at_once(gym, config, message):
    with pytest.raises(logicgen.UsageError, match=message):
        gym.create_dataset("logicgen_rules", **config)
