"""Demo mode: recorded and published runs only, and nothing that writes or loads a model."""

import os

from .errors import UserError

DEMO_VARIABLE = "MENTALMAP_DEMO"


def is_demo() -> bool:
    return os.environ.get(DEMO_VARIABLE) == "1"


def refuse_in_demo() -> None:
    if is_demo():
        raise UserError("This is a read-only demo.")
