"""The one training loop."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor, nn
from torch.utils.data import DataLoader, WeightedRandomSampler

from scrubline._errors import ScrublineError
from scrubline._progress import track
from scrubline._training.config import TrainingConfig

_WARM_UP_SHARE = 0.1


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch for a block, and give the caller's random state back after it."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield


def floored_spread(variance: Tensor) -> Tensor:
    """What to standardise by. The floor keeps a feature that is constant in training from exploding later."""
    return variance.sqrt().clamp(min=0.05 * float(variance.mean().sqrt()) + 1e-6)


def fit(
    network: nn.Module,
    *,
    weights: Tensor,
    make_batch: Callable[[list[int]], dict[str, Tensor]],
    loss_of: Callable[[nn.Module, dict[str, Tensor]], Tensor],
    config: TrainingConfig,
    task: str,
) -> None:
    """Train on examples drawn in proportion to `weights`. The network ends on the CPU, in evaluation mode.

    There is no early stopping: the last step's weights are kept, so no held-out data is spent on a choice.
    """
    if config.max_steps:
        draws = torch.Generator().manual_seed(config.seed)
        sampler = WeightedRandomSampler(weights.tolist(), config.max_steps * config.batch_size, generator=draws)
        indices: Any = range(len(weights))
        loader = DataLoader(indices, config.batch_size, sampler=sampler, collate_fn=make_batch)
        optimizer = _optimizer(network, config)
        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: _rate_share(step, config.max_steps))
        accelerator = Accelerator()
        prepared, optimizer, loader = accelerator.prepare(network.train(), optimizer, loader)
        for batch in track(loader, task, config.max_steps):
            loss = loss_of(prepared, batch)
            if not loss.isfinite():
                raise ScrublineError(f"training diverged at learning_rate {config.learning_rate:g}; lower it")
            accelerator.backward(loss)
            accelerator.clip_grad_norm_(prepared.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    network.cpu().eval()


def _optimizer(network: nn.Module, config: TrainingConfig) -> torch.optim.Optimizer:
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    groups = [
        {"params": [parameter for parameter in trained if parameter.ndim > 1], "weight_decay": config.weight_decay},
        {"params": [parameter for parameter in trained if parameter.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, config.learning_rate, fused=True)


def _rate_share(step: int, total: int) -> float:
    """A linear warm-up under a cosine decay."""
    return min(1.0, (step + 1) / (_WARM_UP_SHARE * total)) * (1 + math.cos(math.pi * step / total)) / 2
