"""Reads a data file out of a pinned npm package, without installing it."""

import json
import subprocess
import tarfile
import tempfile
from pathlib import Path
from typing import Any


def npm_json(package: str, file: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", package], cwd=folder, check=True, capture_output=True)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            member = archive.extractfile(f"package/{file}")
            assert member is not None
            return json.load(member)
