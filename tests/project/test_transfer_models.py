"""The fast passes of benchmarks/transfer.py, against those of transformers, on tiny models."""

import random

import pytest

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from teaching import deberta, decoder, training  # noqa: E402
from teaching.encoder import Encoder  # noqa: E402
from teaching.rows import VERDICTS, Row  # noqa: E402
from teaching.training import Example  # noqa: E402
from tokenizers import Tokenizer, models, pre_tokenizers  # noqa: E402

import logicgen  # noqa: E402

WORDS = ["pad", "end", "Answer", ":", "True", "False", "Unknown", *"abcde"]
SIZES = {"vocab_size": len(WORDS), "hidden_size": 32, "intermediate_size": 48}


def saved(model, folder):
    words = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "pad"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="end")
    tokenizer.chat_template = "{{ messages[-1].content }}"
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)
    return str(folder)


def tiny_deberta(spread):
    torch.manual_seed(0)
    config = transformers.DebertaV2Config(
        **SIZES,
        num_hidden_layers=2,
        num_attention_heads=4,
        pooler_hidden_size=32,
        initializer_range=spread,
        id2label=dict(enumerate(["contradiction", "entailment", "neutral"])),
        label2id={"contradiction": 0, "entailment": 1, "neutral": 2},
        max_position_embeddings=16,
        position_buckets=8,
        relative_attention=True,
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
        norm_rel_ebd="layer_norm",
        position_biased_input=False,
    )
    return transformers.DebertaV2ForSequenceClassification(config).eval()


@pytest.fixture
def llamas(tmp_path):
    """A model of transformers, and our decoder with the same weights."""
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        **SIZES,
        num_hidden_layers=2,
        num_attention_heads=4,
        num_key_value_heads=2,
        initializer_range=0.3,
    )
    theirs = transformers.LlamaForCausalLM(config).eval()
    return theirs, decoder.Decoder("cpu", lambda row: row.hypothesis, True, saved(theirs, tmp_path))


def random_rows(lengths):
    rng = random.Random(0)
    return [rng.choices(range(4, len(WORDS)), k=length) for length in lengths]


def padded(rows, value=0):
    tensors = list(map(torch.tensor, rows))
    return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=value)


def gradients(model, loss):
    model.zero_grad()
    loss.backward()
    return {name: each.grad for name, each in model.named_parameters() if each.requires_grad}


@pytest.mark.parametrize("lengths", [[2], [3, 4], [25, 1, 12, 25, 7]])
def test_our_pass_gives_the_logits_and_gradients_of_deberta(lengths):
    """The longest rows reach the buckets that are shared, and go past the last."""
    model, rows = tiny_deberta(0.3), random_rows(lengths)
    ours, theirs = deberta.logits(model, rows), model(padded(rows), padded(rows) > 0).logits
    torch.testing.assert_close(ours, theirs)
    weights = torch.randn(ours.shape)
    found, expected = (gradients(model, (said * weights).sum()) for said in (ours, theirs))
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)


def test_training_within_the_budget_teaches_each_verdict_by_its_name(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "LEARNING_RATE", 1e-2)
    learner = Encoder("cpu", saved(tiny_deberta(0.1), tmp_path))
    words = learner.model.get_input_embeddings().weight.clone()
    texts = ["a d d", "b", "c d"]
    trio = [Row((text,), "e", verdict, "") for text, verdict in zip(texts, VERDICTS, strict=True)]
    trios = training.within_budget(learner, [trio] * 200, 1000)
    assert sum(map(training.size_of, trios)) == 999
    training.train(learner, training.steps_of(trios, 0, scatter=False))
    assert torch.tensor(learner.predict(trio)).argmax(1).tolist() == [0, 1, 2]
    assert torch.equal(words, learner.model.get_input_embeddings().weight)
    with pytest.raises(logicgen.UsageError, match="only 90 tokens"):
        training.within_budget(learner, [trio] * 10, 1000)


@pytest.mark.parametrize(("scatter", "trios_in_a_step"), [(False, 4), (True, 12)])
def test_a_step_has_whole_trios_or_no_two_members_of_one(scatter, trios_in_a_step):
    trios = [[Example([member] * (n + 1), n) for member in range(3)] for n in range(48)]
    steps = training.steps_of(trios, 0, scatter)
    assert {len({row.target for row in step}) for step in steps} == {trios_in_a_step}
    assert sorted(row for step in steps for row in step) == sorted(r for t in trios for r in t)


def test_the_decoders_loss_is_that_of_transformers_on_the_replies(llamas):
    theirs, ours = llamas
    theirs.get_input_embeddings().requires_grad_(False)
    batch = [Example(row, len(row) // 2) for row in random_rows([9, 4, 12, 7, 5, 10])]
    labels = padded([[-100] * start + row[start:] for row, start in batch], -100)
    expected = theirs(padded([row for row, _ in batch]), labels=labels).loss
    found = ours.loss(batch)
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(gradients(ours.model, found), gradients(theirs, expected))


@torch.inference_mode()
def test_replies_written_together_are_greedy_and_are_scored_after_their_last_line(
    llamas, monkeypatch
):
    monkeypatch.setattr(decoder, "MOST_REPLY_TOKENS", 12)
    theirs, ours = llamas
    prompts = random_rows(range(2, 22))
    replies = ours.reason(prompts)
    assert len({len(reply) for reply, _ in replies}) > 3
    for prompt, (reply, scores) in zip(prompts, replies, strict=True):
        logits = theirs(torch.tensor([prompt + reply])).logits[0, len(prompt) - 1 :]
        assert reply == [*logits.argmax(1).tolist()[: len(reply) - 2], 2, 3]
        assert len(reply) <= 14 and WORDS.index("end") not in reply
        assert scores == pytest.approx(logits[-1, 4:7].tolist(), abs=1e-4)
    at_once = ours.answer_at_once([p + r[:-2] for p, (r, _) in zip(prompts, replies, strict=True)])
    assert at_once == [pytest.approx(scores, abs=1e-4) for _, scores in replies]
