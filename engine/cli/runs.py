"""Commands on stored runs."""

import sys
from pathlib import Path
from typing import Annotated

import pandas as pd
import typer

from .. import api
from ..runs import library, queue
from .output import AsJson, print_json, print_result, progress_display

commands = typer.Typer()

RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id, as `mentalmap runs` lists it.")]


@commands.command()
def runs(as_json: AsJson = False) -> None:
    """List the runs."""
    listed = library.list_runs()
    for problem in library.survey()[1].values():
        print(problem, file=sys.stderr)
    if as_json:
        print_json([run.model_dump(mode="json") for run in listed])
    elif listed:
        columns = ["id", "experiment", "model", "cities", "origin", "status", "done", "total"]
        print(pd.DataFrame([run.model_dump() for run in listed])[columns].to_string(index=False))


@commands.command()
def show(run: RunId, as_json: AsJson = False) -> None:
    """Score a run's answers so far."""
    print_result(library.load_run(run), as_json)


@commands.command()
def cancel(run: RunId) -> None:
    """Stop a run, keeping its answers."""
    print(queue.cancel(run).describe_progress())


@commands.command()
def resume(run: RunId, as_json: AsJson = False) -> None:
    """Finish a cancelled or failed run."""
    with progress_display() as show_progress:
        result = api.finish(run, show_progress)
    print_result(result, as_json)


@commands.command()
def delete(run: RunId) -> None:
    """Delete a run and its answers."""
    library.delete_run(run)


@commands.command()
def export(
    run: RunId,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="By default RUN.zip.")] = None,
) -> None:
    """Save a run as one file."""
    data = library.export_run(run)
    output = output or Path(f"{run}.zip")
    output.write_bytes(data)
    print(output)


@commands.command("import")
def import_(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)]) -> None:
    """Load an exported run, and print its id."""
    print(library.import_run(file.read_bytes()).id)
