"""From a file's bytes to a table of strings. Content counts for more than the name, which often lies."""

import io
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import chardet
import pandas as pd

from ...errors import UserError
from ...spreadsheet import unguard
from .delimited import read_delimited
from .grid import Table
from .limits import check_size
from .map_files import SHAPEFILE_PARTS, read_kml, read_shapefile
from .records import read_json
from .workbooks import read_workbook

_ZIP_MAGIC, _OLD_EXCEL_MAGIC = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LIST_SUFFIXES = (".shp", ".kml", ".geojson", ".json", ".jsonl", ".csv", ".tsv", ".txt")
_NUMBERS_TO_SPACES = bytes.maketrans(b'0123456789.,;-"\t\r\n', b" " * 18)
# What programs save tables in. On a few accents, rarer encodings pass for these.
_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *(f"cp{page}" for page in (*range(1250, 1259), 850, 866, 874, 932, 949)),
    *("iso8859-1", "iso8859-2", "iso8859-9", "koi8-r", "mac-roman", "euc-jp", "gb18030", "big5"),
]
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{"])')
_XML_START = re.compile(r"\s*<(\?xml|kml|!)", re.IGNORECASE)


def file_bytes(path: Path) -> bytes:
    """A file's content, refused unread when it is over the limit."""
    try:
        check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error


def read_table(data: bytes, file_name: str, *, encoding: str | None = None) -> pd.DataFrame:
    """Any supported file as strings, unstripped. Without a header the columns are "column 1" and so on."""
    table = read_file(data, file_name, encoding=encoding)
    if table.overlong:
        raise UserError(
            f"Row {table.overlong[0] + 1} of {file_name} has more cells than the header. "
            "Put quotes around values that hold the separator."
        )
    return table.cells


def read_file(data: bytes, file_name: str, *, encoding: str | None = None, sheet: str | None = None) -> Table:
    check_size(len(data))
    if data.startswith(_ZIP_MAGIC):
        return _read_zip(data, encoding, sheet)
    if data.startswith(_OLD_EXCEL_MAGIC):
        return read_workbook(data, sheet)
    if file_name.lower().endswith(SHAPEFILE_PARTS):
        raise UserError("A Shapefile is several files. Zip the .shp, .shx, .dbf and .prj together.")
    return _read_encoded(data, file_name, encoding)


def read_text(text: str, file_name: str = "") -> Table:
    check_size(len(text))
    text = text.removeprefix("\ufeff")
    if text.lstrip().startswith("```"):  # as copied from a chat
        text = text.strip().partition("\n")[2].removesuffix("```")
    if _JSON_START.match(text) or (file_name.lower().endswith("json") and text.strip()):
        return read_json(text)
    if _XML_START.match(text):
        return read_kml(text)
    table = read_delimited(text)
    return replace(table, cells=unguard(table.cells)) if "'" in text else table


def _read_encoded(data: bytes, file_name: str, encoding: str | None) -> Table:
    chosen = encoding or _detect_encoding(data)
    if chosen is None:
        raise UserError("This is not a table. Use CSV, Excel, ODS, JSON, GeoJSON, KML or a zipped Shapefile.")
    try:
        text = data.decode(chosen)
    except (UnicodeError, LookupError) as error:
        raise UserError(f"The file is not {chosen} text. Name its encoding, or save it as UTF-8.") from error
    table = read_text(text, file_name)
    if encoding or text.isascii() or chosen.lower().startswith("utf"):
        return table
    note = f"Read as {chosen} text. If letters look wrong, name the encoding or save the file as UTF-8."
    return replace(table, notes=(note, *table.notes))


def _detect_encoding(data: bytes) -> str | None:
    # chardet models prose: with the numbers left in, it misreads one Western list in five.
    words = data.translate(_NUMBERS_TO_SPACES)
    options: dict[str, Any] = {"prefer_superset": True, "include_encodings": _ENCODINGS}
    return chardet.detect(words, max_bytes=len(words) + 1, **options)["encoding"]


def _read_zip(data: bytes, encoding: str | None, sheet: str | None) -> Table:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
            if {"[Content_Types].xml", "content.xml"} & set(archive.namelist()):
                return read_workbook(data, sheet)
            main = _list_in(archive)
            if main.suffix.lower() != ".shp":
                return _read_encoded(archive.read(str(main)), main.name, encoding)
            members = [PurePosixPath(name) for name in archive.namelist() if not name.endswith("/")]
            parts = {
                member.suffix.lower(): archive.read(str(member))
                for member in members
                if member.with_suffix("") == main.with_suffix("") and member.suffix.lower() in SHAPEFILE_PARTS
            }
    except (zipfile.BadZipFile, zlib.error, RuntimeError, KeyError, EOFError) as error:
        raise UserError("The archive is damaged or has a password. Unpack it first.") from error
    if not encoding and ".cpg" not in parts:
        encoding = _detect_encoding(_dbf_records(parts.get(".dbf", b"")))
    return read_shapefile(parts | ({".cpg": encoding.encode()} if encoding else {}))


def _dbf_records(dbf: bytes) -> bytes:
    """The text of a dBase table, between its binary header and its end mark."""
    return dbf[int.from_bytes(dbf[8:10], "little") :].rstrip(b"\x1a")


def _list_in(archive: zipfile.ZipFile) -> PurePosixPath:
    members = [PurePosixPath(name) for name in archive.namelist()]
    members = [each for each in members if not each.name.lower().startswith((".", "readme", "licen"))]
    for suffix in _LIST_SUFFIXES:
        found = [member for member in members if member.suffix.lower() == suffix]
        if len(found) > 1:
            raise UserError(f"The archive holds several lists: {', '.join(map(str, found))}. Give one.")
        if found:
            return found[0]
    raise UserError(f"The archive holds no list ({', '.join(_LIST_SUFFIXES)}).")
