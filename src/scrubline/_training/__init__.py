"""What training any model needs: settings, the loop, folds, calibration and the model folder."""

from scrubline._training.calibration import Calibration, confidence_scores
from scrubline._training.config import Count, TrainingConfig, configure
from scrubline._training.folder import ModelCard, has_part, load_part, read_card, require_writable, save_part
from scrubline._training.folds import require_folds, split_folds, warn_of_copies, warn_of_training_data
from scrubline._training.loop import fit, floored_spread, seeded

__all__ = [
    "Calibration",
    "Count",
    "ModelCard",
    "TrainingConfig",
    "confidence_scores",
    "configure",
    "fit",
    "floored_spread",
    "has_part",
    "load_part",
    "read_card",
    "require_folds",
    "require_writable",
    "save_part",
    "seeded",
    "split_folds",
    "warn_of_copies",
    "warn_of_training_data",
]
