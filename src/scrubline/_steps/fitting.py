"""Fit the step network to labelled tokens."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from scrubline._features import SUMMARY_TOKENS
from scrubline._labels import UNLABELLED, Timeline, step_indices
from scrubline._steps.config import StepConfig
from scrubline._steps.glsformer import window_indices
from scrubline._steps.linear import balancing_weights, fit_discriminant
from scrubline._steps.network import StepNetwork
from scrubline._training import fit, floored_spread, seeded


@dataclass(frozen=True)
class Operation:
    """A labelled recording, encoded."""

    name: str
    digest: str
    duration: float
    timeline: Timeline
    times: NDArray[np.float64]
    tokens: Tensor

    def sampled_steps(self) -> set[str]:
        """The steps on which a sample falls."""
        steps = self.timeline.steps
        return {steps[index] for index in set(step_indices(self.timeline, self.times, steps)) - {UNLABELLED}}

    def labels(self, steps: Sequence[str]) -> NDArray[np.int64]:
        """Each sample's place in `steps`. One in a step that `steps` lacks gets a number past them."""
        return step_indices(self.timeline, self.times, list(dict.fromkeys([*steps, *self.timeline.steps])))


def fit_network(operations: Sequence[Operation], steps: Sequence[str], config: StepConfig, task: str) -> StepNetwork:
    labels = [torch.from_numpy(operation.labels(steps)) for operation in operations]
    positions = [(own != UNLABELLED).nonzero()[:, 0] for own in labels]
    labels = [own[where] for own, where in zip(labels, positions, strict=True)]
    weights, targets = balancing_weights(labels), torch.cat(labels)
    # Unlabelled frames are never a target, but they do serve as a later frame's past.
    examples = [
        (operation, at) for operation, where in zip(operations, positions, strict=True) for at in where.tolist()
    ]

    def make_batch(indices: list[int]) -> dict[str, Tensor]:
        chosen = [examples[index] for index in indices]
        rows = window_indices(torch.tensor([at for _, at in chosen]), network.lags)
        windows = torch.stack([operation.tokens[own] for (operation, _), own in zip(chosen, rows, strict=True)])
        return {"windows": windows, "steps": targets[indices]}

    def loss_of(prepared: nn.Module, batch: dict[str, Tensor]) -> Tensor:
        frame, correction = prepared(network.standardise(batch["windows"]))
        return functional.cross_entropy(frame + correction, batch["steps"])

    with seeded(config.seed):
        network = StepNetwork(config, operations[0].tokens.shape[2], len(steps))
        network.mean, network.spread = _moments([operation.tokens for operation in operations])
        summaries = [
            network.standardise(operation.tokens[where])[:, :SUMMARY_TOKENS].flatten(1).half()
            for operation, where in zip(operations, positions, strict=True)
        ]
        weight, bias = fit_discriminant(torch.cat(summaries), targets, weights, config.shrinkage)
        network.linear.load_state_dict({"weight": weight, "bias": bias})
        fit(network, weights=weights, make_batch=make_batch, loss_of=loss_of, config=config, task=task)
    return network


def _moments(recordings: list[Tensor]) -> tuple[Tensor, Tensor]:
    count = sum(map(len, recordings))
    mean = torch.stack([tokens.float().sum(0) for tokens in recordings]).sum(0) / count
    variance = torch.stack([(tokens - mean).square().sum(0) for tokens in recordings]).sum(0) / count
    return mean, floored_spread(variance)
