"""A user's own answer words, from the prompt to the score."""

import json
import unicodedata

import pytest

import logicgen


@pytest.fixture
def exported(small_sat, tmp_path):
    def run(format="prompts", dataset=small_sat, **settings):
        settings = {"split": "test", "limit": 6, "overwrite": True} | settings
        path = logicgen.export(dataset, format=format, out=tmp_path / "o.jsonl", **settings).path
        return [json.loads(line) for line in path.read_text("utf-8").splitlines()]

    return run


def read(completion, answers, **options):
    words = answers.split(",")
    rewards = logicgen.reward([completion] * len(words), answer=words, answers=answers, **options)
    return "".join(word for word, reward in zip(words, rewards, strict=True) if reward)


@pytest.mark.parametrize(
    ("task", "answers"),
    [
        ("entailment", "ja,nein"),
        ("entailment", "no,yes"),
        ("entailment", "1,0"),
        ("entailment", "是,不是"),
        ("entailment", "हाँ,नहीं"),
        ("entailment", "es gilt,es gilt nicht"),
        ("three-way", "Да,Нет,Не знаю"),
        ("three-way", "0,1,2"),
        ("verdict", "sí,no,quizá,absurdo"),
    ],
)
def test_prompts_replies_reward_and_score_agree_on_the_words(
    small_sat, exported, tmp_path, task, answers
):
    ours = {"entailment": "yes no", "three-way": "True False Unknown"}.get(
        task, "entailed contradicted undetermined inconsistent"
    )
    words = dict(zip(ours.split(), answers.split(","), strict=True))
    records, chats = (exported(kind, task=task, answers=answers) for kind in ("prompts", "chat"))
    assert [each["answer"] for each in records] == [words[r["answer"]] for r in exported(task=task)]
    columns = {name: [record[name] for record in records] for name in records[0]}
    for strict in (False, True):
        replies = [chat["messages"] for chat in chats]
        assert logicgen.reward(replies, strict=strict, **columns) == [1] * 6
        for word in words.values():
            assert word in records[0]["prompt"].splitlines()[-1]
            spelled = unicodedata.normalize("NFD", word.upper())
            assert read(f"Hm.\n**Answer:** {spelled}.", answers, strict=strict) == word
        assert read(records[0]["prompt"], answers, strict=strict) == ""
    whole = [record | {"prediction": record["answer"]} for record in records]
    bare = [{"id": record["id"], "prediction": record["answer"]} for record in records]
    for rows, options in ((whole, {}), (bare, {"answers": answers})):
        (tmp_path / "p.json").write_text(json.dumps(rows))
        result = logicgen.score(small_sat, tmp_path / "p.json", limit=6, **options)
        assert (result.task, result.accuracy) == (task, 1)
        assert f'always "{answers.split(",")[0]}"' in result.guessing


@pytest.mark.parametrize(
    ("completion", "answers", "word"),
    [
        ("Nein.", "ja,nein", "nein"),
        ("Nein, denn Prämisse 2", "ja,nein", ""),
        ("Das folgt.\nEndgültige Antwort: Ja.", "ja,nein", "ja"),
        ("推理。\n答案：不是。", "是,不是", "不是"),
        ("Antwort: ja oder nein", "ja,nein", ""),
        ("Answer: ja/nein", "ja,nein", ""),
        ("Answer: nicht ja", "ja,nein", ""),
        ("Answer: jamais", "ja,nein", ""),
        ("Answer: yes", "ja,nein", ""),
        ("Answer: entailed", "no,yes", ""),
        ("Answer: A careful reader stops here", "A,B", ""),
        ("1. Mei sings, so", "1,0", ""),
    ],
)
def test_only_the_users_words_are_read(completion, answers, word):
    assert read(completion, answers) == word


def test_the_prompt_says_which_word_means_what(exported, small_trios):
    for settings in ({}, {"dataset": small_trios}):
        prompt = exported(answers="no,yes", **settings)[0]["prompt"]
        assert prompt.endswith('"no" if they do, or "yes" if they do not.')
        assert exported(answers=["yes", "no"], **settings) == exported(
            task="entailment", **settings
        )


def test_reward_takes_the_words_with_labels_and_passes_over_a_foreign_column():
    assert logicgen.reward(["ja", "ja"], label=[1, 0], answers=("ja", "nein")) == [1, 0]
    foreign = [{"text": ["a"]}, "1,000", None]
    assert logicgen.reward(["true"] * 3, answer=["yes"] * 3, answers=foreign) == [1] * 3
    with pytest.raises(logicgen.UsageError, match="the column answers"):
        logicgen.reward(["ja"], answer=["ja"])


def test_a_users_template_must_show_the_words(exported, tmp_path):
    def last_words(text):
        (tmp_path / "own.jinja").write_text("{{ premises }} {{ hypothesis }}\n" + text, "utf-8")
        return exported(answers="ja, nein", prompt=tmp_path / "own.jinja")[0]["prompt"][-12:]

    assert last_words("{{ answers | join(' oder ') }}") == "ja oder nein"
    assert last_words("Ja oder Nein") == "Ja oder Nein"
    with pytest.raises(logicgen.UsageError, match="never shows the answer 'ja'"):
        last_words("Yes or no, in Japanese?")


def test_lm_evals_tasks_use_the_words_and_tell_apart_those_that_open_alike(small_trios, tmp_path):
    settings = {
        "answers": "es gilt,es gilt nicht",
        "limit": 3,
        "split": "train",
        "out": tmp_path / "t",
    }
    file = logicgen.export(small_trios, format="lm-eval", **settings).path / "logicgen_hooks.py"
    hooks = {"__file__": str(file)}
    exec(file.read_text("utf-8"), hooks)
    docs = list(map(json.loads, file.with_name("problems.jsonl").read_text("utf-8").splitlines()))
    assert docs[0]["choices"] == ["es gilt nicht", "es gilt"]
    marks = [hooks["score_reply"](doc, ["Answer: es gilt nicht"])["balanced_acc"] for doc in docs]
    assert hooks["mean_recall"](marks) == 0.5


def test_a_file_that_asked_for_other_words_is_refused(small_sat, exported, tmp_path):
    rows = [record | {"prediction": "yes"} for record in exported(answers="no,yes")]
    (tmp_path / "p.json").write_text(json.dumps(rows))
    with pytest.raises(logicgen.UsageError, match="entailment with no,yes"):
        logicgen.score(small_sat, tmp_path / "p.json", answers="yes,no")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("prompts --answers ja", "has 2 answers, but --answers gives 1"),
        ("prompts --answers ja,nein --task three-way", "has 3 answers"),
        ("prompts --answers Ja,ja.", "differ from the others"),
        ("prompts --answers a_b,a*b", "differ from the others"),
        ("prompts --answers ja,", "cannot be read back"),
        ("prompts --answers 1,-1", "cannot be read back"),
        ("prompts --answers ✓,✗", "cannot be read back"),
        ("prompts --answers answer:a,b", "cannot be read back"),
        (f"prompts --answers {'j' * 61},n", "at most 60 characters"),
        ("prompts --answers ja,nein --task certificate", "Leave out --answers"),
        ("jsonl --answers ja,nein", "Leave out --answers"),
    ],
)
def test_words_that_cannot_work_are_refused(cli, small_sat, words, message):
    command = ["export", small_sat.path, "--split", "test", "--format", *words.split()]
    assert message in cli(*command, code=2).stderr
