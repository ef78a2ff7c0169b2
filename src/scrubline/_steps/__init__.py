"""Finding an operation's steps."""

from scrubline._steps.evaluation import METHODS, StepEvaluation, evaluate_folds, evaluate_model
from scrubline._steps.model import Prediction, StepCard, StepModel
from scrubline._steps.training import train_steps

__all__ = [
    "METHODS",
    "Prediction",
    "StepCard",
    "StepEvaluation",
    "StepModel",
    "evaluate_folds",
    "evaluate_model",
    "train_steps",
]
