"""`mentalmap` on its own: the dashboard."""

import os
import sys
from typing import Annotated

import typer

from .. import paths
from ..mode import DEMO_VARIABLE


def serve(
    context: typer.Context,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default 8501, or the next free.")
    ] = None,
    demo: Annotated[
        bool, typer.Option("--demo", help="Read-only: recorded and published runs, no model.")
    ] = False,
) -> None:
    """See how a language model pictures the world. With no command, open the dashboard."""
    if context.invoked_subcommand:
        return
    if demo:
        os.environ[DEMO_VARIABLE] = "1"
    options = ["--server.port", str(port)] if port else []
    # Streamlit replaces this process: the pages import the engine under another name than it has here.
    os.execv(
        sys.executable, [sys.executable, "-P", "-m", "streamlit", "run", str(paths.ROOT / "app.py"), *options]
    )
