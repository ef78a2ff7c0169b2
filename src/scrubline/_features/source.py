"""Which frame encoder a model uses, and where its files are."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from pydantic import BaseModel, ConfigDict, PositiveInt

from scrubline._errors import ScrublineError

DEFAULT_ENCODER = "facebook/dinov2-small"
_FILES = ["config.json", "preprocessor_config.json", "model*.safetensors", "model.safetensors.index.json"]
_IMAGENET = {"image_mean": (0.485, 0.456, 0.406), "image_std": (0.229, 0.224, 0.225)}


class EncoderSpec(BaseModel):
    """All that decides a frame's features. It travels with a model and is part of the cache key."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    """A hub name, or the absolute path of a folder."""
    revision: str
    """The hub's commit, or the SHA-256 of the folder's files."""
    width: PositiveInt
    image_size: PositiveInt
    mean: tuple[float, float, float]
    std: tuple[float, float, float]
    grid: PositiveInt
    """Patch tokens are averaged down to `grid` × `grid`."""


def resolve_encoder(name: str | None, image_size: int, grid: int) -> EncoderSpec:
    name = name or DEFAULT_ENCODER
    folder = Path(name).expanduser()
    if folder.is_dir():
        name, revision = str(folder.resolve()), _digest(folder)
    else:
        folder = _snapshot(name, None)
        revision = folder.name
    try:
        config = json.loads((folder / "config.json").read_bytes())
        config = config.get("vision_config", config)
        stated = folder / "preprocessor_config.json"
        colours = _IMAGENET | (json.loads(stated.read_bytes()) if stated.exists() else {})
        # CLIP's and SigLIP's files leave out a width that is the default.
        width = config.get("hidden_size", 768)
        mean, std = colours["image_mean"], colours["image_std"]
        return EncoderSpec(
            name=name, revision=revision, width=width, image_size=image_size, mean=mean, std=std, grid=grid
        )
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise ScrublineError(f"{name}: not a transformers model: {error}") from error


def encoder_folder(spec: EncoderSpec) -> Path:
    """The very weights that `spec` was made from."""
    folder = Path(spec.name)
    if not folder.is_absolute():
        return _snapshot(spec.name, spec.revision)
    if not folder.is_dir():
        raise ScrublineError(f"{folder}: the model was trained with the encoder in this folder, which is gone")
    if _digest(folder) != spec.revision:
        raise ScrublineError(f"{folder}: this encoder has changed since the model was trained; train again")
    return folder


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for pattern in _FILES for path in folder.glob(pattern)):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _snapshot(name: str, revision: str | None) -> Path:
    # A model that is here already is used without a word to the network.
    with suppress(OSError, HFValidationError):
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=_FILES, local_files_only=True))
        if all(any(folder.glob(pattern)) for pattern in _FILES[:3]):
            return folder
    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=_FILES))
    except (HFValidationError, RepositoryNotFoundError) as error:
        raise ScrublineError(f"{name}: no such folder, and no model of that name on huggingface.co") from error
    except Exception as error:  # The hub client lets its HTTP library's own errors through.
        raise ScrublineError(
            f"{name}: this frame encoder is not on this computer, and could not be downloaded from huggingface.co "
            f"({type(error).__name__}). Check the name and connect once, or train with --init FOLDER."
        ) from error
