"""The `fast` answer network: SFN-ESVQA on cached tokens, beside the instrument locator."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from scrubline._answers.config import AnswerConfig
from scrubline._answers.locator import PLACES, Locator
from scrubline._answers.scenes import Scene
from scrubline._answers.sfn import SFNESVQA, Architecture
from scrubline._answers.vocabulary import MAX_WORDS, PADDING, UNKNOWN, Vocabulary
from scrubline._features import SUMMARY_TOKENS, EncoderSpec

Batch = dict[str, Tensor]


def batch_of(scenes: Sequence[Scene], questions: Sequence[Sequence[str]], vocabulary: Vocabulary) -> Batch:
    """The network's input for these frames, each with its questions."""
    words = [torch.tensor(vocabulary.word_ids(question)) for own in questions for question in own]
    return {
        "image": torch.stack([scene.image for scene in scenes]),
        "video": torch.stack([scene.video for scene in scenes]),
        "words": nn.utils.rnn.pad_sequence(words, batch_first=True, padding_value=PADDING),
        "sightings": torch.tensor([vocabulary.sighting_columns(question) for own in questions for question in own]),
        "frames": torch.repeat_interleave(torch.tensor([len(own) for own in questions])),
    }


class Embedding(nn.Module):
    """From a frame's cached tokens to one token for the whole and one for each grid cell."""

    def __init__(self, token_width: int, width: int) -> None:
        super().__init__()
        self.whole = nn.Linear(SUMMARY_TOKENS * token_width, width)
        self.cell = nn.Linear(token_width, width)
        self.refine = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width), nn.GELU(), nn.Linear(width, width))
        self.norm = nn.LayerNorm(width)

    def forward(self, tokens: Tensor) -> Tensor:
        summary, grid = tokens[:, :SUMMARY_TOKENS], tokens[:, SUMMARY_TOKENS:]
        # What all cells share is the patient and the light. What sets one apart is the instrument.
        cells = self.cell(grid - grid.mean(1, keepdim=True))
        return torch.cat([self.whole(summary.flatten(1))[:, None], self.norm(cells + self.refine(cells))], 1)


class Output(NamedTuple):
    """Logits."""

    answers: Tensor
    """SFN-ESVQA's: questions × answers."""
    located: Tensor
    """The locator's: questions × answers, -inf for an answer that it cannot give."""
    whereabouts: Tensor
    """Frames × instruments × PLACES."""


class AnswerNetwork(nn.Module):
    mean: Tensor
    spread: Tensor
    coordinates: Tensor

    def __init__(self, config: AnswerConfig, encoder: EncoderSpec, vocabulary: Vocabulary) -> None:
        super().__init__()
        shape = Architecture(
            vocabulary=UNKNOWN + 1 + len(vocabulary.words),
            max_words=MAX_WORDS,
            answers=len(vocabulary.answers),
            **config.model_dump(include={"width", "heads", "fusion_layers", "decoder_layers", "query", "frame_aware"}),
        )
        tokens = SUMMARY_TOKENS + encoder.grid**2
        self.register_buffer("mean", torch.zeros(tokens, encoder.width))
        self.register_buffer("spread", torch.ones(tokens, encoder.width))
        self.register_buffer("coordinates", _coordinates(encoder.grid), persistent=False)
        self.dropout = config.dropout
        self.image = Embedding(encoder.width, config.width)
        self.video = Embedding(encoder.width, config.width) if config.frame_aware else None
        self.place = nn.Linear(self.coordinates.shape[1], config.width, bias=False)
        self.sfn = SFNESVQA(shape)
        count = len(vocabulary.instruments)
        self.locator = Locator(encoder.width, encoder.grid, count) if count else None

    def forward(self, batch: Batch) -> Output:
        # Whole channels are dropped, since neighbouring cells would fill in for single ones.
        kept = functional.dropout(torch.ones_like(batch["image"][:, :1]), self.dropout, self.training)
        image, video = (self.standardise(batch[name]) * kept for name in ("image", "video"))
        place = self.place(self.coordinates)
        context = (self.video(video) + place)[:, None] if self.video else None
        words, frames = batch["words"], batch["frames"]
        answers = self.sfn(self.image(image) + place, context, words, words != PADDING, frames)
        whereabouts = self.locate(image)
        # Column -1 is the padding.
        located = functional.pad(whereabouts.flatten(1), (0, 1), value=-torch.inf)[frames[:, None], batch["sightings"]]
        return Output(answers, located, whereabouts)

    def standardise(self, tokens: Tensor) -> Tensor:
        return (tokens - self.mean) / self.spread

    def locate(self, standardised: Tensor) -> Tensor:
        if self.locator is None:
            return standardised.new_empty(len(standardised), 0, len(PLACES))
        whereabouts: Tensor = self.locator(standardised[:, SUMMARY_TOKENS:])
        return whereabouts


def _coordinates(side: int) -> Tensor:
    """Smooth functions of a cell's place, so that what is learnt at one cell holds for its neighbours."""
    y, x = torch.meshgrid(*[torch.linspace(-1, 1, side)] * 2, indexing="ij")
    cells = 2 * torch.stack([x, y, x * x, y * y, x * y, x.sign(), y.sign()], -1).flatten(0, 1)
    return functional.pad(cells, (0, 0, 1, 0))
