import pytest
import transformers

from checkpoints import SIZES, saved, write_gpt2
from operations import write_dataset
from question_sets import write_pitvqa


@pytest.fixture(scope="session")
def starts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starts")
    saved(transformers.TimesformerForVideoClassification, folder / "timesformer", 0.02, **SIZES)
    saved(transformers.VideoMAEModel, folder / "videomae", 0.02, **SIZES)
    write_gpt2(folder / "gpt2")
    return folder


@pytest.fixture(scope="session")
def datasets(tmp_path_factory):
    return {
        "steps": write_dataset(tmp_path_factory.mktemp("operations")),
        "answers": write_pitvqa(tmp_path_factory.mktemp("questions")),
    }


@pytest.fixture(scope="session")
def tiny(starts, tiny_encoder):
    """The flags of the paper preset at a size that trains in seconds."""

    def flags(part, **settings):
        own = {"video_init": starts / "videomae", "decoder_init": starts / "gpt2", "fusion_layers": 2, "frames": 4}
        own = {"short_frames": 2, "long_frames": 2, "period": 2} if part == "steps" else own
        settings = {"image_size": 32, "learning_rate": 1e-3, "workers": 0, "micro_batch": 16, **own, **settings}
        changes = [word for key, value in settings.items() for word in ("--set", f"{key}={value}")]
        return ["--preset", "paper", "--init", starts / "timesformer" if part == "steps" else tiny_encoder, *changes]

    return flags
