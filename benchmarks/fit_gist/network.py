"""Fits the network of ``audit/gist/network.py``, and checks that the two compute the same."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, AutoTokenizer

from audit.gist.network import TABLES, UNKNOWN, Network
from audit.gist.outline import Outline
from benchmarks.fit_gist.examples import Example

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"  # gives the words their first vectors
FEWEST_COMPANIES = {"words": 3, "on_words": 3, "on_passages": 8, "on_page": 8}
WORD_SIZE, SIZE = 64, 96
STEPS, BATCH, WARM_UP = 5000, 32, 60
RATE, RATE_OF_WORDS, DECAY = 5e-3, 1e-3, 0.1
DROPOUT, WORDS_HIDDEN, PAGE_NOTES_HIDDEN = 0.1, 0.25, 0.3
MISLABELLED = 0.01
ROUNDING = 0.05  # in log odds, that storing half-precision weights may cost

Names = dict[str, dict[str, int]]


class Bags(NamedTuple):
    """The rows of a table that each of several things sums."""

    rows: Tensor
    counts: Tensor


class Encoded(NamedTuple):
    words: Bags  # by passage
    on_words: Bags
    on_passages: Bags
    on_page: Bags


def _named(outline: Outline) -> Iterator[tuple[str, list[list[str]]]]:
    words = [word for passage in outline.passages for word in passage.words]
    yield "words", [[word.text for word in passage.words] for passage in outline.passages]
    yield "on_words", [word.notes for word in words]
    yield "on_passages", [passage.notes for passage in outline.passages]
    yield "on_page", [outline.notes]


def _common_names(pages: Iterable[tuple[str, Outline]]) -> Names:
    companies = defaultdict(set)
    for ticker, outline in pages:
        for table, groups in _named(outline):
            for name in {name for group in groups for name in group}:
                companies[table, name].add(ticker)
    names: Names = {table: {} for table in TABLES} | {"words": {UNKNOWN: 0}}
    for (table, name), tickers in sorted(companies.items()):
        if len(tickers) >= FEWEST_COMPANIES[table]:
            names[table][name] = len(names[table])
    return names


def _encoded(outline: Outline, names: Names) -> Encoded:
    bags = []
    for table, groups in _named(outline):
        known, keeps_all = names[table], table == "words"
        rows = [[known.get(n, 0) for n in group if keeps_all or n in known] for group in groups]
        flat = torch.tensor([row for group in rows for row in group], dtype=torch.long)
        bags.append(Bags(flat, torch.tensor([len(group) for group in rows])))
    return Encoded(*bags)


def _first_vectors(words: list[str]) -> Tensor:
    """The main components of the encoder's. Stand-ins get noise, since they are named alike."""
    split, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    texts = [word.strip("<>").replace("_", " ") or word for word in words]
    found = []
    for start in range(0, len(texts), 256):
        batch = split(texts[start : start + 256], padding=True, return_tensors="pt")
        states = encoder(**batch).last_hidden_state * batch.attention_mask[..., None]
        found.append(functional.normalize(states.sum(1)))
    vectors = torch.cat(found) - torch.cat(found).mean(0)
    vectors = vectors @ torch.linalg.svd(vectors, full_matrices=False).Vh[:WORD_SIZE].T
    is_stand_in = torch.tensor([word.startswith("<") for word in words])[:, None]
    return 0.4 * vectors / vectors.std() + 0.3 * torch.randn(vectors.shape) * is_stand_in


def _with_neighbours(rows: Tensor, owners: Tensor, distance: int) -> Tensor:
    places = torch.arange(len(rows))

    def moved(by: int) -> Tensor:
        is_inside = (places - by >= 0) & (places - by < len(rows)) & (owners.roll(by) == owners)
        return rows.roll(by, 0) * is_inside[:, None]

    return torch.cat([moved(distance), rows, moved(-distance)], 1)


class Batched(nn.Module):
    def __init__(self, names: Names) -> None:
        super().__init__()
        with torch.no_grad():
            vectors = _first_vectors(list(names["words"]))
        self.words = nn.Embedding.from_pretrained(vectors, freeze=False)
        for table, size in zip(TABLES[1:], (WORD_SIZE, SIZE, SIZE), strict=True):
            self.add_module(table, nn.EmbeddingBag(len(names[table]), size, mode="sum"))
            nn.init.normal_(self.get_parameter(f"{table}.weight"), std=0.07)
        self.near, self.far = nn.Linear(3 * WORD_SIZE, SIZE), nn.Linear(3 * SIZE, SIZE)
        self.passage, self.context = nn.Linear(SIZE, SIZE), nn.Linear(4 * SIZE, SIZE)
        self.summary, self.odds = nn.Linear(2 * SIZE, SIZE), nn.Linear(SIZE, 1)
        self.drop = nn.Dropout(DROPOUT)

    def forward(self, pages: Sequence[Encoded]) -> Tensor:
        page = self._summed("on_page", pages)
        if self.training:
            page = page * (torch.rand(len(pages), 1) > PAGE_NOTES_HIDDEN)
        lengths = torch.tensor([len(one.words.counts) for one in pages])
        owners, passages = torch.repeat_interleave(lengths), self._passages(pages)
        whole = torch.segment_reduce(passages, "max", lengths=lengths)[owners]
        in_context = torch.cat([_with_neighbours(passages, owners, 1), whole], 1)
        passages = passages + (self.context(self.drop(in_context)) + page[owners]).relu()
        both = torch.cat([torch.segment_reduce(passages, "max", lengths=lengths), page], 1)
        return self.odds(self.summary(self.drop(both)).relu())[:, 0]

    def _passages(self, pages: Sequence[Encoded]) -> Tensor:
        rows, lengths = _joined("words", pages)
        if self.training:
            rows = rows * (torch.rand(len(rows)) > WORDS_HIDDEN)
        owners = torch.repeat_interleave(lengths)
        words = self.drop(self.words(rows) + self._summed("on_words", pages))
        near = self.near(_with_neighbours(words, owners, 1)).relu()
        far = near + self.far(_with_neighbours(near, owners, 2)).relu()
        read = self.passage(self.drop(torch.segment_reduce(far, "max", lengths=lengths)))
        return (read + self.drop(self._summed("on_passages", pages))).relu()

    def _summed(self, table: str, pages: Sequence[Encoded]) -> Tensor:
        rows, counts = _joined(table, pages)
        return self.get_submodule(table)(rows, counts.cumsum(0) - counts)


def _joined(table: str, pages: Sequence[Encoded]) -> Bags:
    return Bags(*map(torch.cat, zip(*(getattr(page, table) for page in pages), strict=True)))


def _train(model: Batched, pages: list[Encoded], rows: list[Example]) -> None:
    others = [weight for name, weight in model.named_parameters() if name != "words.weight"]
    groups = [{"params": others}, {"params": [model.words.weight], "lr": RATE_OF_WORDS}]
    optimiser = torch.optim.AdamW(groups, RATE, weight_decay=DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(1, (step + 1) / WARM_UP) * (1 - step / STEPS)
    )
    labels = torch.tensor([abs(row.leaks - MISLABELLED) for row in rows])
    drawn = random.Random(0).choices(
        range(len(rows)), [row.weight for row in rows], k=STEPS * BATCH
    )
    for start in range(0, len(drawn), BATCH):
        batch = drawn[start : start + BATCH]
        odds = model([pages[index] for index in batch])
        functional.binary_cross_entropy_with_logits(odds, labels[batch]).backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()


def fit_network(rows: list[Example]) -> dict[str, Any]:
    torch.manual_seed(0)
    torch.set_num_threads(1)  # so that sums run in one order
    outlines = [(row.ticker, row.outline) for row in rows if row.outline]
    names = _common_names(outlines)
    pages = [_encoded(outline, names) for _, outline in outlines]
    model = Batched(names)
    _train(model, pages, rows)
    arrays = {
        key: weights.numpy().astype(np.float16) for key, weights in model.state_dict().items()
    }
    arrays |= {f"{table}.names": np.array(list(names[table])) for table in TABLES}
    stored = Network(arrays)
    for (_, outline), odds in zip(outlines, model.eval()(pages[:200]).tolist(), strict=False):
        assert abs(stored.log_odds(outline) - odds) < ROUNDING, "The two networks differ."
    return arrays
