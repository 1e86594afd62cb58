"""Command-line options made from an experiment's spec."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from ..experiments.experiment import Spec


def with_spec_options(command: Callable[..., None], spec: type[Spec]) -> Callable[..., None]:
    """Give a command an option for each field of `spec`; those that are set arrive in its `**settings`."""

    def call(**arguments: Any) -> None:
        command(**{name: value for name, value in arguments.items() if value is not None})

    own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
    added = []
    for name, field in spec.model_fields.items():
        default = ", ".join(field.default) if isinstance(field.default, tuple) else field.default
        # Left unset here, so that a preset can supply the value.
        option = typer.Option(help=f"{field.description}  [default: {default}]")
        kind: Any = list[str] if isinstance(field.default, tuple) else field.annotation
        added.append(
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option]
            )
        )
    call.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *added]}
    return call
