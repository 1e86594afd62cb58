"""The user's kept city lists, and the one way to open any list."""

import hashlib
import json
import uuid
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from .. import paths
from ..errors import UserError
from .builtin import BUILTIN, builtin_list
from .cities import CityList
from .lists.choices import Columns

FORMAT = 1
_METADATA_KEY = b"mentalmap"


def open_cities(
    source: str,
    columns: Columns | None = None,
    *,
    accept_guesses: bool = False,
    skip_unresolved: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
) -> CityList:
    """The built-in or kept list of that name, or else the file at that path. The options are for files."""
    if source in BUILTIN:
        return builtin_list(source)
    if _file(source).exists():
        return _read(source)
    if not _is_file(source):
        lists = ", ".join([*BUILTIN, *kept_lists()])
        raise UserError(f"{source!r} is neither a file nor a city list. The lists are: {lists}.")
    # The readers load pyproj, chardet and more, which a list by name can do without.
    from .lists.draft import draft_from_file
    from .lists.files import file_bytes

    path = Path(source).expanduser()
    draft = draft_from_file(file_bytes(path), path.name, columns, encoding=encoding, sheet=sheet)
    return draft.finish(accept_guesses=accept_guesses, skip_unresolved=skip_unresolved)


def is_file_source(source: str) -> bool:
    """Whether `open_cities` would read a file."""
    return source not in BUILTIN and not _file(source).exists() and _is_file(source)


def keep(cities: CityList, *, replace: bool = False) -> None:
    """Saves a list under its name."""
    if not cities.name.strip():
        raise UserError("Give the list a name.")
    if cities.name in BUILTIN:
        raise UserError(f"{cities.name!r} is a built-in list. Choose another name.")
    file = _file(cities.name)
    if file.exists() and not replace:
        raise UserError(f"There is already a list named {cities.name!r}. Replace it or choose another name.")
    table = pa.Table.from_pandas(cities.table, preserve_index=False)
    about = json.dumps({"format": FORMAT, "name": cities.name, "notes": cities.notes})
    unfinished = file.with_name(f"{uuid.uuid4().hex}.part")
    try:
        pq.write_table(table.replace_schema_metadata({_METADATA_KEY: about}), unfinished)
        unfinished.replace(file)
    finally:
        unfinished.unlink(missing_ok=True)


def kept_lists() -> dict[str, int]:
    """The number of cities in each kept list, by name."""
    sizes = {}
    for file in _folder().glob("*.parquet"):
        try:
            metadata = pq.read_metadata(file)
        except (pa.ArrowException, OSError):
            continue  # one damaged file must not take every city picker down
        sizes[json.loads(metadata.metadata[_METADATA_KEY])["name"]] = metadata.num_rows
    return dict(sorted(sizes.items(), key=lambda entry: entry[0].casefold()))


def forget(name: str) -> None:
    try:
        _file(name).unlink()
    except FileNotFoundError:
        raise UserError(f"There is no kept list named {name!r}.") from None


def _read(name: str) -> CityList:
    try:
        with pq.ParquetFile(_file(name)) as file:
            table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"The kept list {name!r} is damaged. Upload it again.") from error
    about = json.loads(table.schema.metadata[_METADATA_KEY])
    if about["format"] > FORMAT:
        raise UserError(f"The list {name!r} was kept by a newer Mental Map. Upgrade to open it.")
    return CityList(name, table.to_pandas(), tuple(about["notes"]))


def _is_file(source: str) -> bool:
    try:
        return Path(source).expanduser().is_file()
    except (OSError, RuntimeError):  # too long for a path, or "~" of no user
        return False


def _folder() -> Path:
    folder = paths.home() / "city-lists"
    folder.mkdir(exist_ok=True)
    return folder


def _file(name: str) -> Path:
    # A digest is a valid file name on every system, whatever the list is called.
    return _folder() / f"{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:32]}.parquet"
