"""`retrieve`: find, among many sentences, a few that entail a hypothesis.

An order model ranks sets of sentences, and the solver checks the best of those that it can read.
"""

import hashlib
import json
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from logicgen.errors import UsageError
from logicgen.files import StrPath, hash_file, replacing
from logicgen.logic.glucose import Deadline, satisfiable
from logicgen.progress import progress_bar
from logicgen.settings import whole_number
from logicgen.signatures import checks_arguments
from logicgen.wording.frames import Wording

from .models.order import Order, violations
from .options import MAX_RETRIEVED
from .sentences import Clause, read_clauses, read_sentences
from .training.checkpoint import WEIGHTS, Checkpoint, load_model, read_checkpoint

_log = logging.getLogger("logicgen")
_EMBEDDED_AT_ONCE = 1024
MOST_TRIED = 1024
"""The most sets of each size that the search tries."""
_WIDEST_BEAM = 256
# The numbers compared in one round of the search. With many sentences the beam narrows to fit.
_ROUND_BUDGET = 2**28


@dataclass(frozen=True)
class Retrieval:
    entailed: bool
    """Whether a set was found. That is only the model's opinion unless `status` is "proved"."""
    status: Literal["proved", "unchecked", "not found"]
    premises: list[str]
    lines: list[int]
    """The line of each premise in the file, from 1."""
    unread: list[str]
    """The sentences, of the set and the hypothesis, that the solver could not read."""
    refuted: int
    """How many sets the model accepted and the solver found wrong."""
    score: float
    """The order score of `premises`, or the lowest of any set if none was found."""
    threshold: float
    searched: int

    def __str__(self) -> str:
        lines = [f"{line}: {text}" for line, text in zip(self.lines, self.premises, strict=True)]
        if self.status == "proved":
            lines.append("Proved: the solver confirms that this entails the hypothesis.")
        elif self.status == "unchecked":
            lines.append("Unchecked: the model accepts this set, but it is often wrong.")
            lines.append(f"The solver cannot read {self.unread[0]!r} in any wording that it knows.")
        else:
            lines.append("The model finds no small set that entails the hypothesis. One may exist.")
        figures = f"Score {self.score:.3f}, threshold {self.threshold:.3f}."
        return "\n".join([*lines, f"{figures} Sets that the solver refuted: {self.refuted:,}."])


@checks_arguments
def retrieve(
    checkpoint: StrPath,
    hypothesis: str,
    *,
    premises: StrPath,
    max_size: int = MAX_RETRIEVED,
    threshold: float | None = None,
    embeddings: StrPath | None = None,
    progress: bool = False,
) -> Retrieval:
    """Search the file `premises`, of one sentence a line, for at most `max_size` sentences.

    The result's `status` says whether the solver proved the set or could not read it. Finding no
    set does not show that there is none, since the search is bounded.

    The sentences' embeddings are kept in the file `embeddings`, by default beside `premises`. They
    are made again only when the sentences or the model change.
    """
    most = whole_number(max_size, "--max-size", 1, 100)
    if not isinstance(hypothesis, str) or not hypothesis.strip():
        raise UsageError('The hypothesis is empty. Give a sentence, such as "Alice is tall."')
    hypothesis = " ".join(hypothesis.encode(errors="replace").decode().split())
    saved, lines = read_checkpoint(checkpoint), read_sentences(premises)
    if saved.settings["model"] != "order" or saved.settings.get("language") == "formulas":
        raise UsageError(
            f"{checkpoint} is not an order model of clauses, which retrieve needs. "
            "Train one with --model order, on a dataset of clauses."
        )
    model = load_model(saved, saved.options(threshold=threshold))
    assert isinstance(model, Order)
    sentences = list(lines)
    unknown = model.encoder.unknown_words([hypothesis, *sentences])
    if words := [word for word in unknown if word not in saved.later_words]:
        named = ", ".join(map(repr, words[:5]))
        _log.warning("Warning: the model never saw %d of the words, such as %s.", len(words), named)
    goal = embed_sentences(model, [hypothesis])
    store = Path(f"{premises}.embeddings.safetensors" if embeddings is None else embeddings)
    vectors = _cached_embeddings(model, saved, sentences, store, progress)
    trained = Wording.from_json(*saved.wording) if saved.wording else None
    *clauses, claim = read_clauses([*sentences, hypothesis], trained, saved.atoms)
    terms = violations(vectors, goal)
    chosen, refuted, lowest = search(terms, model.threshold, most, clauses, claim)
    unread = [hypothesis] * (claim is None) + [sentences[n] for n in chosen if not clauses[n]]
    return Retrieval(
        entailed=bool(chosen),
        status="not found" if not chosen else "unchecked" if unread else "proved",
        premises=[sentences[n] for n in chosen],
        lines=[lines[sentences[n]] for n in chosen],
        unread=unread,
        refuted=refuted,
        score=terms[chosen].amin(0).sum().item() if chosen else lowest,
        threshold=model.threshold,
        searched=len(sentences),
    )


@torch.no_grad()
def embed_sentences(model: Order, sentences: list[str], progress: bool = False) -> Tensor:
    tokens = model.encoder.tokenize(sentences)
    if tokens.lengths.max() > model.encoder.most_tokens:
        start = sentences[tokens.lengths.argmax()][:60]
        raise UsageError(f"{start!r}… is too long for the encoder. Write one sentence a line.")
    parts = []
    with progress_bar("Embedding", len(sentences), shown=progress) as bar:
        for numbers in torch.arange(len(sentences)).split(_EMBEDDED_AT_ONCE):
            parts.append(model.embed(tokens, numbers.numpy()).cpu())
            bar.update(len(numbers))
    return torch.cat(parts)


def _cached_embeddings(
    model: Order, saved: Checkpoint, sentences: list[str], store: Path, progress: bool
) -> Tensor:
    content = [hash_file(saved.path / WEIGHTS), saved.settings["options"], sentences]
    key = hashlib.sha256(json.dumps(content).encode()).hexdigest()
    metadata = {"logicgen_embeddings": "2", "key": key}
    if store.exists():
        try:
            with safe_open(store, "pt") as file:
                if file.metadata() == metadata:
                    return file.get_tensor("vectors")
                is_ours = "logicgen_embeddings" in (file.metadata() or {})
        except (SafetensorError, OSError):
            is_ours = False
        if not is_ours:
            raise UsageError(
                f"{store} is not a whole file of embeddings. "
                "Delete it, or name another with --embeddings."
            )
    vectors = embed_sentences(model, sentences, progress)
    try:
        with replacing(store) as temporary:
            save_file({"vectors": vectors}, temporary, metadata)
    except (OSError, SafetensorError):
        _log.warning("Cannot keep the embeddings in %s. Name a file with --embeddings.", store)
    return vectors


def search(
    terms: Tensor, limit: float, most: int, clauses: Sequence[Clause | None], goal: Clause | None
) -> tuple[list[int], int, float]:
    """Find a set that the solver proves, or else an unreadable one that the model accepts.

    `terms` are each sentence's `violations`, and the model accepts a score up to `limit`. A clause
    is None if its sentence is unreadable. The result is the set, how many accepted sets the solver
    refuted, and the lowest score that was seen.
    """
    known = {index: clause for index, clause in enumerate(clauses) if clause and goal}
    denial: list[Clause] = [(-literal,) for literal in goal or ()]

    def accepted(members: list[int]) -> bool:
        return bool(members) and terms[members].amin(0).sum().item() <= limit

    def entails(members: list[int]) -> bool:
        return not satisfiable([known[index] for index in members] + denial, Deadline())

    unchecked: list[int] = []
    lowest, refuted = torch.inf, 0
    for members, value in _best_sets(terms, most):
        lowest = min(lowest, value)
        readable = [index for index in members if index in known]
        if readable and entails(readable):
            return _pruned(readable, entails), refuted, lowest
        if value > limit:
            continue
        refuted += readable == members
        # A refuted set does not become a candidate again by gaining an unreadable sentence.
        if readable != members and not unchecked and not accepted(readable):
            unchecked = _pruned(members, accepted)
            if goal is None:
                break
    return unchecked, refuted, lowest


def _best_sets(terms: Tensor, most: int) -> Iterator[tuple[list[int], float]]:
    """Sets of up to `most` sentences with their scores, by size and then by score.

    This is a beam search. Greedy choice would not do, since a rule that is needed lowers the score
    no more than an unrelated fact does.
    """
    terms = terms[:, terms.amax(0) > 0]
    count = len(terms)
    width = max(1, min(_WIDEST_BEAM, _ROUND_BUDGET // max(1, terms.numel())))
    beam = {frozenset[int](): torch.full((terms.shape[1],), torch.inf)}
    for _ in range(min(most, count)):
        sets = list(beam)
        scores = torch.stack([torch.minimum(terms, beam[members]).sum(1) for members in sets])
        for row, members in enumerate(sets):
            scores[row, list(members)] = torch.inf
        values, places = scores.flatten().topk(min(MOST_TRIED, scores.numel()), largest=False)
        grown = {
            sets[place // count] | {place % count}: value
            for value, place in zip(values.tolist(), places.tolist(), strict=True)
            if value < torch.inf
        }
        yield from ((sorted(members), value) for members, value in grown.items())
        beam = {members: terms[list(members)].amin(0) for members in list(grown)[:width]}


def _pruned(members: list[int], suffices: Callable[[list[int]], bool]) -> list[int]:
    """The set without the members that it does not need. At least one stays."""
    for member in list(members):
        rest = [other for other in members if other != member]
        if rest and suffices(rest):
            members = rest
    return members
