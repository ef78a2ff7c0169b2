"""A frozen vision transformer that turns frames into tokens."""

import inspect
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from transformers import AutoModel
from transformers.utils import logging

from scrubline._errors import ScrublineError
from scrubline._features.rows import THUMBNAIL_SIZE, row_type
from scrubline._features.source import EncoderSpec, encoder_folder
from scrubline._video import Frame

_GPU_BATCH = 32
_LUMA = (0.299, 0.587, 0.114)


class FrameEncoder:
    def __init__(self, spec: EncoderSpec, dtype: torch.dtype | None = None) -> None:
        self.spec = spec
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._dtype = dtype or _quickest_dtype(self._device)
        self._network = _load(spec).to(self._device, self._dtype).eval()
        self._side = spec.image_size // self._network.config.patch_size
        resizes = "interpolate_pos_encoding" in inspect.signature(self._network.forward).parameters
        self._arguments = {"output_hidden_states": True} | ({"interpolate_pos_encoding": True} if resizes else {})

    def encode(self, frames: Iterable[Frame]) -> Iterator[NDArray[np.void]]:
        """Cache rows for frames of `spec.image_size`, in order, while later frames are still being decoded."""
        # On a CPU, a frame for each core is quicker than all cores on one batch, and no frame's result
        # depends on its neighbours.
        threads = torch.get_num_threads()
        workers, batch_size = (threads, 1) if self._device.type == "cpu" else (1, _GPU_BATCH)
        remaining = iter(frames)
        pending: deque[Future[NDArray[np.void]]] = deque()
        try:
            with ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(1,)) as pool:
                while batch := list(islice(remaining, batch_size)):
                    pending.append(pool.submit(self._rows, batch))
                    if len(pending) > 2 * workers:
                        yield pending.popleft().result()
                for future in pending:
                    yield future.result()
        finally:
            torch.set_num_threads(threads)

    @torch.inference_mode()
    def _rows(self, frames: list[Frame]) -> NDArray[np.void]:
        pixels = torch.from_numpy(np.stack([frame.pixels for frame in frames])).to(self._device).float()
        normalised = (pixels / 255 - pixels.new_tensor(self.spec.mean)) / pixels.new_tensor(self.spec.std)
        output = self._network(normalised.permute(0, 3, 1, 2).to(self._dtype), **self._arguments)
        last = output.last_hidden_state.float()
        earlier = output.hidden_states[2 * (len(output.hidden_states) - 1) // 3].float()
        earlier = functional.layer_norm(earlier, earlier.shape[-1:])
        patches = last[:, -(self._side**2) :].mT.unflatten(2, (self._side, self._side))
        grey = pixels @ pixels.new_tensor(_LUMA)

        rows = np.empty(len(frames), row_type(self.spec))
        rows["time"] = [frame.time for frame in frames]
        rows["thumbnail"] = functional.adaptive_avg_pool2d(grey, THUMBNAIL_SIZE).round().cpu().numpy()
        rows["summary"] = torch.cat([self._summarise(last), self._summarise(earlier)], 1).cpu().numpy()
        rows["grid"] = functional.adaptive_avg_pool2d(patches, self.spec.grid).flatten(2).mT.cpu().numpy()
        return rows

    def _summarise(self, tokens: Tensor) -> Tensor:
        """The class token, and the patches' spread, which shows a small instrument that their mean would hide."""
        patches = tokens[:, -(self._side**2) :]
        whole = tokens[:, 0] if tokens.shape[1] > patches.shape[1] else patches.mean(1)
        return torch.stack([whole, patches.std(1, correction=0)], 1)


def _quickest_dtype(device: torch.device) -> torch.dtype:
    native = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def _load(spec: EncoderSpec) -> Any:
    folder = encoder_folder(spec)
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        network, report = AutoModel.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
    except Exception as error:  # Each architecture and file reader has errors of its own.
        raise ScrublineError(f"{spec.name}: cannot be loaded as a frame encoder: {error}") from error
    network = getattr(network, "vision_model", network)
    config = network.config
    # Swin merges its patches, MAE shuffles them, and video models want clips.
    unsuited = any(hasattr(config, setting) for setting in ("depths", "mask_ratio", "num_frames"))
    if unsuited or not isinstance(getattr(config, "patch_size", None), int):
        raise ScrublineError(f"{spec.name}: a {config.model_type} model is no plain image ViT, such as DINOv2 or CLIP")
    if spec.image_size < config.patch_size:
        raise ScrublineError(f"{spec.name}: image_size {spec.image_size} is below one patch, {config.patch_size}")
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise ScrublineError(f"{spec.name}: its weights lack {missing[0]} and {len(missing) - 1} more")
    return network
