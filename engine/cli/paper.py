"""Commands on the first paper and its public data."""

import sys
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from ..runs import library, published
from ..sources import SOURCES
from .output import AsJson, print_json, print_notes

commands = typer.Typer()


@commands.command()
def fetch() -> None:
    """Get the public data and compute every figure once, so that a talk needs no network and no wait."""
    from ..paper.tables import comparison
    from ..paper.walkthrough import whole_paper

    published.install(_show_files)
    print_notes(["Computing the figures"])
    comparison()
    whole_paper()
    for source in SOURCES:
        print(f"{source.credit}. Licence: {source.licence}.")


@commands.command()
def paper(as_json: AsJson = False) -> None:
    """The paper's three tables as reported, and recomputed from its authors' published answers."""
    from ..paper.tables import comparison

    published.install(_show_files)
    rows = comparison()
    if as_json:
        print_json(rows)
        return
    table = pd.DataFrame(rows)
    table["row"] = table["row"].mask(table["misprint"].eq(True), table["row"] + " (misprint)")
    print(
        table[["table", "row", "reported", "recomputed", "ours"]].round(2).to_string(index=False, na_rep="")
    )


@commands.command()
def report(
    run: Annotated[str, typer.Argument(metavar="[RUN]", help="A run's id, or 'paper'.")] = "paper",
    output: Annotated[Path | None, typer.Option("--output", "-o", help="By default RUN.html.")] = None,
) -> None:
    """Write a run, or the whole paper, as one HTML file that opens offline."""
    from ..paper.report import paper_report, run_report

    if run == "paper" and not published.is_installed():
        print_notes(["Recorded runs stand in for the authors' answers; `mentalmap fetch` gets those."])
    page = paper_report() if run == "paper" else run_report(library.load_run(run))
    output = output or Path(f"{run}.html")
    output.write_text(page, "utf-8")
    print(output)


def _show_files(done: int, total: int) -> None:
    is_last = done == total
    if is_last or sys.stderr.isatty():
        print(f"Fetched {done} of {total} files", end="\n" if is_last else "\r", file=sys.stderr)
