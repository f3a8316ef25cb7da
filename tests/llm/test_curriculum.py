import itertools
import json
import pickle
import random
import statistics
from collections import Counter
from pathlib import Path

import pytest
from trainer_cases import EVERY_TASK, name_of

import logicgen
from logicgen import Curriculum, UsageError
from logicgen.llm.stream import narrowed

SMALL = {"atoms": 10, "premises": "16-20", "depth": "0-3"}


def small(**settings):
    return Curriculum("rp", **SMALL | settings)


def up_to(ceiling, accuracy=1.0):
    """A learner that solves problems up to a tier, and tosses a coin for harder ones."""
    return lambda row, rng: rng.random() < (accuracy if row["tier"] <= ceiling else 0.5)


def train(curriculum, learner, steps, samples=1, seed=0):
    """The tier after each step of ten prompts."""
    rng, tiers = random.Random(seed), []
    for _ in range(steps):
        rows = [row for row in curriculum.draw(10) for _ in range(samples)]
        curriculum.update(rows, [learner(row, rng) for row in rows])
        tiers.append(curriculum.tier)
    return tiers


def test_a_perfect_learner_climbs_one_tier_at_a_time_and_stays_on_top():
    tiers = train(small(), up_to(9), 40)
    assert [tier for tier, _ in itertools.groupby(tiers)] == [0, 1, 2, 3]
    assert tiers.index(3) <= 15


@pytest.mark.parametrize("samples", [1, 16])
def test_a_guesser_stays_however_many_samples_it_takes(samples):
    assert set(train(small(), up_to(-1), 150, samples)) == {0}


@pytest.mark.parametrize("task", ["entailment", "certificate"])
def test_always_no_earns_two_thirds_on_trios_and_stays_even_at_the_lowest_target(task):
    curriculum = Curriculum("rules", depth="2-3", task=task, target=0.1)
    rows = curriculum.draw(99)
    rewards = [row["answer"].startswith(("no", "countermodel")) for row in rows]
    curriculum.update(rows, rewards)
    assert statistics.mean(rewards) == pytest.approx(2 / 3, abs=0.02)
    assert curriculum.tier == 2


def test_a_learner_with_a_ceiling_settles_at_the_first_tier_beyond_it():
    tiers = train(small(), up_to(1, accuracy=0.9), 200, samples=4)
    assert set(tiers[50:]) == {2}


def test_a_learner_that_gets_worse_goes_back_and_must_earn_each_tier_again():
    curriculum = small()
    assert train(curriculum, up_to(9), 30)[-1] == 3
    tiers = train(curriculum, up_to(0), 200)
    assert tiers == sorted(tiers, reverse=True) and tiers[-1] == 1
    tiers = train(curriculum, up_to(9), 40)
    assert tiers.count(2) >= 3 and tiers[-1] == 3


def test_easier_tiers_stay_in_the_mix_and_each_is_balanced():
    curriculum = small(review=0.4)
    train(curriculum, up_to(9), 30)
    rows = curriculum.draw(2000)
    shares = Counter(row["tier"] for row in rows)
    expected = [0.4 / 6, 0.4 / 6, 0.4 * 4 / 6, 0.6]
    assert [shares[tier] / 2000 for tier in range(4)] == pytest.approx(expected, abs=0.03)
    for tier in range(4):
        yes = sum(row["answer"] == "yes" for row in rows if row["tier"] == tier)
        assert abs(yes - shares[tier] / 2) < 15


def test_many_samples_of_a_few_problems_are_not_evidence_enough():
    curriculum = small()
    curriculum.update(curriculum.draw(10) * 100, [1] * 1000)
    assert curriculum.tier == 0


def test_partial_credit_is_no_success():
    assert set(train(small(), lambda row, rng: 0.99, 20)) == {0}


def test_rewards_count_the_same_in_any_order_and_grouping():
    together, apart, rng = small(), small(), random.Random(0)
    samples = [(row, rng.random() < 0.5) for row in together.draw(150) for _ in range(4)]
    together.update(*zip(*samples, strict=True))
    apart.draw(150)
    for row, reward in rng.sample(samples, len(samples)):
        apart.update([row], [reward])
    assert apart.state_dict() == together.state_dict()


def test_prefetched_easy_prompts_do_not_pass_a_harder_tier():
    curriculum = small()
    for row in curriculum.draw(500):
        curriculum.update([row], [1])
    assert curriculum.tier == 1


def test_very_late_rewards_do_not_displace_newer_ones():
    curriculum = small()
    old, new = curriculum.draw(200), curriculum.draw(200)
    curriculum.update(new, [0] * 200)
    curriculum.update(old, [1] * 200)
    assert curriculum.tier == 0


def test_the_seed_and_the_rank_fix_the_prompts():
    def ids(**settings):
        return [row["id"] for row in small(**settings).draw(20)]

    assert ids(seed=1) == ids(seed=1)
    assert not set(ids(seed=1)) & {*ids(seed=2), *ids(seed=1, rank=1, world_size=2)}


def test_no_problem_of_the_test_pool_is_drawn_even_where_problems_are_few():
    tiny = {"atoms": 3, "premises": "1-2", "depth": "0-1", "vocab_size": 4}
    held_out = {row["id"] for row in Curriculum("rp", split="test", **tiny).draw(300)}
    drawn = [row["id"] for row in Curriculum("rp", **tiny).draw(1000)]
    assert len(set(drawn)) < 900
    assert not held_out & set(drawn)


def test_a_recipes_parts_each_give_the_tiers_that_they_have(tmp_path):
    part = (
        '[[splits.train]]\nstrategy = "rp"\natoms = 10\npremises = "16-20"\nsize = {}\ndepth = {}\n'
    )
    (tmp_path / "mix.toml").write_text(part.format(100, '"0-1"') + part.format(10, 3))
    curriculum = Curriculum(recipe=tmp_path / "mix.toml")
    assert curriculum.tiers == (0, 1, 3)
    assert train(curriculum, up_to(9), 15)[-1] == 3
    assert {row["tier"] for row in curriculum.draw(100)} == {0, 1, 3}


def test_a_saved_run_goes_on_exactly_and_takes_the_rewards_that_were_still_due(tmp_path):
    first, second = small(), small(depth=(0, 3))
    train(first, up_to(1, accuracy=0.9), 25, samples=3)
    due = first.draw(7)
    first.save(tmp_path / "state.json")
    second.draw(3)
    second.load(tmp_path / "state.json")
    runs = []
    for curriculum in (first, second, pickle.loads(pickle.dumps(first))):
        curriculum.update(due, [1] * 7)
        tiers = train(curriculum, up_to(9), 30)
        runs.append((tiers, curriculum.draw(50), curriculum.state_dict()))
    assert runs[0] == runs[1] == runs[2]
    assert len(set(runs[0][0])) > 1


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"seed": 1}, "seed"),
        ({"atoms": 11}, "set of options"),
        ({"task": "verdict"}, "task"),
        ({"answers": "ja,nein"}, "prompt"),
        ({"templates": "symbolic"}, "wording"),
        ({"split": "test"}, "split"),
        ({"target": 0.6}, "target"),
    ],
)
def test_the_state_of_another_configuration_is_refused(settings, named):
    with pytest.raises(UsageError, match=f"with another {named}"):
        small(**settings).load_state_dict(small().state_dict())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 2', '"format_version": 3', "Upgrade logicgen"),
        ('"settings"', '"other"', "settings is missing"),
        ('"tier": 0', '"tier": 7', "another set of tiers"),
        ('"tries": 1', '"tries": 0', "at least 1"),
        ('"solved": 1', '"solved": 2', "counts do not agree"),
        ('"drawn": 10', '"drawn": "ten"', "drawn is 'ten'"),
        ("}}}", "", "not JSON"),
    ],
)
def test_a_damaged_state_is_refused_and_changes_nothing(tmp_path, old, new, message):
    curriculum, path = small(), tmp_path / "state.json"
    train(curriculum, up_to(9), 1)
    before = curriculum.state_dict()
    path.write_text(json.dumps(before).replace(old, new))
    with pytest.raises(UsageError, match=message):
        curriculum.load(path)
    assert curriculum.state_dict() == before


STORED = Path(__file__).parents[1] / "released" / "0.2.0" / "curricula"


@pytest.mark.parametrize(
    ("name", "settings", "task"),
    [
        ("rules", {"strategy": "rules", "depth": "2-3"}, "entailment"),
        ("rules-unused", {"strategy": "rules", "depth": "2-3"}, "entailment"),
        (
            "threshold",
            {"strategy": "threshold", "atoms": "8-9", "task": "certificate"},
            "certificate",
        ),
    ],
)
def test_a_stored_curriculum_goes_on_with_the_task_that_it_had(name, settings, task):
    """`next.json` holds what the logicgen that stored each curriculum went on to draw."""
    curriculum, again = Curriculum(**settings), Curriculum(**settings)
    curriculum.load(STORED / f"{name}.json")
    again.load_state_dict(curriculum.state_dict())
    for each in (curriculum, again):
        drawn = [[row["draw"], row["tier"], row["id"], row["task"]] for row in each.draw(4)]
        assert drawn == [
            [*row, task] for row in json.loads((STORED / "next.json").read_text())[name]
        ]


def test_a_stored_curriculum_of_another_task_is_refused():
    with pytest.raises(UsageError, match="with another task"):
        Curriculum("rules", depth="2-3", task="three-way").load(STORED / "rules.json")


def columns_of(rows):
    return {name: [row[name] for row in rows] for name in rows[0]}


@pytest.mark.parametrize("settings", EVERY_TASK, ids=name_of)
def test_right_replies_move_the_curriculum_on_every_task(settings):
    curriculum, logged = small(conversational=True, **settings), {}
    first = curriculum.tier  # At tier 0, the missing fact would be the hypothesis itself.
    assert first == (settings["task"] == "missing")
    chats = narrowed(logicgen.stream("rp", format="chat", **SMALL, **settings), [first], 0)
    columns = columns_of(curriculum.draw(40))
    replies = [chat["messages"][1:] for chat in itertools.islice(chats, 40)]
    assert curriculum.reward(replies, log_metric=logged.__setitem__, **columns) == [1] * 40
    assert logged == {"curriculum/tier": first + 1}


@pytest.mark.parametrize(("settings", "earned"), [({}, 0), ({"strict": False}, 1)])
def test_reward_is_strict_unless_told_otherwise(settings, earned):
    curriculum = small(**settings)
    (row,) = curriculum.draw()
    assert curriculum.reward([f"The answer is {row['answer']}."], **columns_of([row])) == [earned]


def test_rows_of_an_evaluation_are_scored_but_not_counted():
    curriculum = small()
    rows = logicgen.stream("rp", split="validation", format="prompts", **SMALL)
    columns, before = columns_of(list(itertools.islice(rows, 200))), curriculum.state_dict()
    assert set(curriculum.reward([f"Answer: {a}" for a in columns["answer"]], **columns)) == {1}
    assert curriculum.state_dict() == before


def test_bad_rewards_are_refused_and_none_of_their_batch_counts():
    curriculum = small()
    rows, before = curriculum.draw(2), curriculum.state_dict()
    for prompts, rewards, message in [
        (rows, [1, float("nan")], "from 0 to 1"),
        (rows, [1, -1], "from 0 to 1"),
        (rows, [1], "as many numbers"),
        (rows, [1, None], "as many numbers"),
        (rows[0], 1, "list of the records"),
        ([row["prompt"] for row in rows], [1, 1], "list of the records"),
        (small().draw(3), [1, 1, 1], "never drew prompt 2"),
    ]:
        with pytest.raises(UsageError, match=message):
            curriculum.update(prompts, rewards)
    assert curriculum.state_dict() == before


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"depth": None}, "needs a tier for every row"),
        ({"format": "chat"}, "Leave out format="),
        ({"start": 5}, "Leave out start="),
        ({"target": 80}, "at most 0.9"),
        ({"strict": "false"}, "true or false"),
        ({"dept": 3}, "Did you mean 'depth'"),
    ],
)
def test_bad_settings_are_refused_at_once(settings, message):
    with pytest.raises(UsageError, match=message):
        small(**settings)


def test_a_dataloaders_worker_is_refused(monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr(torch.utils.data, "get_worker_info", object)
    with pytest.raises(UsageError, match="num_workers=0"):
        next(small().prompts())
