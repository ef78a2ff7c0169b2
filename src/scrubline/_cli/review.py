"""The review and report commands."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from scrubline._cli import flags
from scrubline._cli.terminal import out
from scrubline._errors import ScrublineError
from scrubline._files import MODEL_FOLDER
from scrubline._options import ReadOptions, TrainingOptions

app = typer.Typer()

Folder = Annotated[Path, Argument(help="A folder of recordings.")]


@app.command()
@flags.grouped
def review(
    folder: Folder,
    model: Annotated[Path | None, Option(help="The model folder.", show_default=f"FOLDER/{MODEL_FOLDER}")] = None,
    host: Annotated[str, Option(help="Any address but loopback needs the token that is printed.")] = "127.0.0.1",
    port: Annotated[int | None, Option(min=0, max=65535, show_default="8765, or any free one")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Print the address without opening it.")] = False,
    *,
    training: TrainingOptions,
    reading: ReadOptions,
) -> None:
    """Label, train, review and compare in the browser."""
    from scrubline._review import serve

    serve(
        folder,
        model=model,
        host=host,
        port=port,
        open_browser=not no_browser,
        reading=reading,
        training=training,
    )


@app.command()
@flags.grouped
def report(
    folder: Folder,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE.html", help="The table goes beside it, as FILE.csv.")
    ],
    only: Annotated[list[str] | None, Option(metavar="NAME", help="Report only this recording.")] = None,
    group: Annotated[
        str | None, Option(metavar="COLUMN=VALUE", help="Compare only with this group of cases.csv.")
    ] = None,
    predicted: Annotated[bool, Option("--predicted", help="Compare with unconfirmed predictions too.")] = False,
    *,
    reading: ReadOptions,
) -> None:
    """Write step durations, comparisons and learning curves as one printable file."""
    from scrubline._reports import Reference, write_report

    table = write_report(
        folder,
        output,
        only=only or (),
        reference=Reference(_group(group) if group else None, predicted),
        reading=reading,
    )
    out.print(f"Wrote {output} and {table}")


def _group(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not equals:
        raise ScrublineError(f"--group {text}: write it as COLUMN=VALUE, such as experience=high")
    return column.strip().lower(), value.strip()
