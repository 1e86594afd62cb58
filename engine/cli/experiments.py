"""`mentalmap run EXPERIMENT`."""

from typing import Annotated, Any

import typer

from .. import api
from ..experiments.experiment import Experiment
from ..experiments.registry import EXPERIMENTS
from ..models.catalog import Precision
from .options import with_spec_options
from .output import AsJson, print_result, progress_display

commands = typer.Typer(help="Run an experiment on a model.", no_args_is_help=True)

Model = Annotated[
    str | None, typer.Option(help="A Hugging Face name or a folder. By default, one that suits the machine.")
]
Cities = Annotated[str, typer.Option(help="world, us, the name of a kept list, or a file.")]
Limit = Annotated[int | None, typer.Option(min=1, help="Use only the first cities of the list.")]
Preset = Annotated[
    str | None, typer.Option(help="'paper' sets the paper's protocol; other options override it.")
]


def _register(experiment: Experiment) -> None:
    def run(
        model: Model = None,
        cities: Cities = "world",
        limit: Limit = None,
        preset: Preset = None,
        precision: Annotated[
            Precision, typer.Option(help="By default, what the hardware does well.")
        ] = "auto",
        again: Annotated[bool, typer.Option("--again", help="Ask anew, replacing stored answers.")] = False,
        as_json: AsJson = False,
        **settings: Any,
    ) -> None:
        with progress_display() as show:
            result = api.run(
                experiment.name,
                model,
                cities,
                limit=limit,
                preset=preset,
                precision=precision,
                again=again,
                on_progress=show,
                **settings,
            )
        print_result(result, as_json)

    commands.command(experiment.name, help=experiment.__doc__)(with_spec_options(run, experiment.spec))


for _experiment in EXPERIMENTS.values():
    _register(_experiment)
