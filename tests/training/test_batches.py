import os
from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from scrubline._training import Examples, LoopConfig, augment, stored_size
from scrubline._training.batches import Plan, validation_parts


def in_each(processes, work):
    results = []
    for rank in map(str, range(processes)):
        with patch.dict(os.environ, WORLD_SIZE=str(processes), RANK=rank, LOCAL_RANK=rank):
            results.append(work())
    return results


@given(st.integers(1, 40), st.integers(1, 12), st.integers(1, 5), st.integers(1, 5))
def test_each_example_counts_once_an_epoch_however_the_work_is_divided(count, batch_size, micro_batch, processes):
    config = LoopConfig(epochs=2, batch_size=batch_size, micro_batch=micro_batch, learning_rate=1)
    examples = Examples(count, None, sizes=[1 + index % 3 for index in range(count)])
    plan = Plan(examples, config)
    shares = in_each(processes, lambda: list(plan.parts(0)))
    assert all(sum(part.ends_step for part in own) == plan.steps for own in shares)
    parts = [part for own in shares for part in own if part.share]
    assert Counter(index for part in parts for index in part.indices) == dict.fromkeys(range(count), 2)
    assert sum(part.share for part in parts) / processes == pytest.approx(plan.steps)
    validated = in_each(processes, lambda: validation_parts(examples, config))
    assert [index for own in validated for part in own for index in part.indices] == list(range(count))


@given(st.integers(0, 999))
def test_all_frames_of_a_window_are_augmented_alike(seed):
    frame = torch.from_numpy(np.random.default_rng(seed).integers(0, 256, (1, 12, 12, 3), np.uint8))
    window = augment(frame.repeat(4, 1, 1, 1), 8, np.random.default_rng(seed))
    assert window.shape == (4, 8, 8, 3)
    assert (window == window[0]).all()


def test_augmentation_crops_mirrors_and_keeps_grey_grey():
    assert stored_size(224) == 250
    ramp = torch.arange(0, 200, 20, dtype=torch.uint8)[None, None, :, None].expand(1, 10, 10, 3)
    assert augment(ramp, 6, None)[0, 0, :, 0].tolist() == [40, 60, 80, 100, 120, 140]
    rows = [augment(ramp, 6, np.random.default_rng(seed))[0, 0].int() for seed in range(40)]
    assert 10 < sum(bool(row[0, 0] > row[-1, 0]) for row in rows) < 30
    assert all((row - row[:, :1]).abs().max() <= 1 for row in rows)
