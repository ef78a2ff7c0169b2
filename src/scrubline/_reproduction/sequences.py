"""Our versions of two baselines that read a whole operation's frame features. Neither looks ahead.

Both take T × features and give stages × T × steps logits.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from scrubline._labels import UNLABELLED
from scrubline._training import (
    Batch,
    Examples,
    Journal,
    LoopConfig,
    Randomness,
    Validation,
    fit,
    floored_spread,
    seeded,
)

_WIDTH = 64
_DROPOUT = 0.5
_EPOCHS = 25
_FEWEST_STEPS = 200
_STAGES, _LAYERS = 2, 8

Labelled = tuple[Tensor, Tensor]
"""An operation's features and its samples' steps."""


class LSTM(nn.Module):
    def __init__(self, features: int, steps: int) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(features, _WIDTH), nn.Dropout(_DROPOUT))
        self.lstm, self.head = nn.LSTM(_WIDTH, _WIDTH), nn.Linear(_WIDTH, steps)

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.head(self.lstm(self.embed(features).float())[0])
        return logits[None]


class _Stage(nn.Module):
    def __init__(self, inputs: int, steps: int) -> None:
        super().__init__()
        self.embed, self.head = nn.Conv1d(inputs, _WIDTH, 1), nn.Conv1d(_WIDTH, steps, 1)
        self.layers = nn.ModuleList(
            nn.Sequential(
                nn.ConstantPad1d((2 * 2**layer, 0), 0),
                nn.Conv1d(_WIDTH, _WIDTH, 3, dilation=2**layer),
                nn.ReLU(),
                nn.Conv1d(_WIDTH, _WIDTH, 1),
                nn.Dropout(_DROPOUT),
            )
            for layer in range(_LAYERS)
        )

    def forward(self, inputs: Tensor) -> Tensor:
        hidden = self.embed(inputs)
        for layer in self.layers:
            hidden = hidden + layer(hidden)
        logits: Tensor = self.head(hidden)
        return logits


class TCN(nn.Module):
    """After TeCNO (Czempiel et al., 2020): causal dilated convolutions, each stage refining the one before."""

    def __init__(self, features: int, steps: int) -> None:
        super().__init__()
        self.stages = nn.ModuleList(_Stage(steps if stage else features, steps) for stage in range(_STAGES))

    def forward(self, features: Tensor) -> Tensor:
        logits: list[Tensor] = []
        for stage in self.stages:
            logits.append(stage(logits[-1].softmax(0) if logits else features.T))
        return torch.stack(logits).mT


def sequence_logits(
    kind: type[LSTM] | type[TCN],
    operations: Sequence[Sequence[Labelled]],
    steps: int,
    most_steps: int | None,
    seed: int,
    task: str,
    journal: Journal,
) -> list[Tensor]:
    """Train on the first of `operations`, choose the epoch on the second if it has any, and predict the third."""
    training, validating, testing = operations
    variance, mean = torch.var_mean(torch.cat([features for features, _ in training]), 0)
    spread = floored_spread(variance)
    labels = torch.cat([own for _, own in training])
    counts = torch.bincount(labels[labels != UNLABELLED], minlength=steps).float()
    balance = counts.median() / counts

    def examples(own: Sequence[Labelled]) -> Examples:
        def make_batch(indices: list[int], _: Randomness) -> Batch:
            features, truth = own[indices[0]]
            return {"features": (features - mean) / spread, "steps": truth}

        return Examples(len(own), make_batch)

    def loss_of(prepared: nn.Module, batch: Batch) -> Tensor:
        logits, truth = prepared(batch["features"]).mT, batch["steps"]
        return functional.cross_entropy(
            logits, truth.expand(len(logits), -1), balance.to(truth.device), ignore_index=UNLABELLED
        )

    def hits_of(prepared: nn.Module, batch: Batch) -> Tensor:
        return torch.eq(prepared(batch["features"])[-1].argmax(1), batch["steps"])[batch["steps"] != UNLABELLED]

    epochs = max(_EPOCHS, _FEWEST_STEPS // len(training))
    config = LoopConfig(
        epochs=epochs, max_steps=most_steps, batch_size=1, learning_rate=1e-3, weight_decay=0.05, seed=seed
    )
    validation = Validation(examples(validating), hits_of) if validating else None
    with seeded(seed):
        network = kind(len(mean), steps)
        fit(network, examples(training), loss_of, config, task, validation=validation, journal=journal)
    with torch.no_grad():
        return [network((features - mean) / spread)[-1] for features, _ in testing]
