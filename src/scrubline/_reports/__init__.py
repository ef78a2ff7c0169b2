"""A folder's cases as they stand, labelled or predicted; their durations; and reports of them."""

from scrubline._reports.catalogue import Catalogue, Collection, UnknownRecordingError
from scrubline._reports.entry import Entry
from scrubline._reports.media import Media
from scrubline._reports.rendering import comparison_html, curve_html, figure_styles, report_html
from scrubline._reports.statistics import Reference
from scrubline._reports.table import durations_csv
from scrubline._reports.workspace import Workspace
from scrubline._reports.writing import write_report

__all__ = [
    "Catalogue",
    "Collection",
    "Entry",
    "Media",
    "Reference",
    "UnknownRecordingError",
    "Workspace",
    "comparison_html",
    "curve_html",
    "durations_csv",
    "figure_styles",
    "report_html",
    "write_report",
]
