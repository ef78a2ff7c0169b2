"""A folder of recordings with their labels, checked as a whole."""

from scrubline._datasets.case import Case, Dataset
from scrubline._datasets.loading import load_dataset
from scrubline._datasets.report import DatasetReport, check_dataset
from scrubline._datasets.sidecars import find_labels, load_case

__all__ = ["Case", "Dataset", "DatasetReport", "check_dataset", "find_labels", "load_case", "load_dataset"]
