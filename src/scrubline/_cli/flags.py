"""Flags that several commands share."""

from typing import Annotated

from typer import Option

_READING = "Reading"

Join = Annotated[
    bool, Option("--join", help="The videos of each folder are parts of one recording.", rich_help_panel=_READING)
]
ImageFps = Annotated[float, Option(help="Images a second in a folder of numbered images.", rich_help_panel=_READING)]
LabelFps = Annotated[
    float | None, Option(help="Frame rate of label files that count frames and give none.", rich_help_panel=_READING)
]
Track = Annotated[
    str | None, Option(help="The tier with the steps, in label files that have several.", rich_help_panel=_READING)
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
