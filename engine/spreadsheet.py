"""CSV that is safe to open in a spreadsheet: text that would run as a formula gets an apostrophe."""

import pandas as pd

# Apostrophes that the text starts with are counted in, so that taking one off always gives it back.
_FORMULA = r"'*[ \t\r\n]*[=+\-@＝＋－＠]"
_NUMBER = r" *[-+]?[0-9]+([.,][0-9]+)? *"


def to_csv(table: pd.DataFrame) -> str:
    safe = table.apply(lambda column: column if pd.api.types.is_numeric_dtype(column) else _guard(column))
    header = _guard(table.columns.to_series()).tolist()
    # With CRLF as the line end, a cell is quoted for a carriage return too.
    return safe.to_csv(index=False, header=header, lineterminator="\r\n")


def to_csv_file(table: pd.DataFrame) -> bytes:
    """With the byte order mark that Excel needs to read UTF-8."""
    return to_csv(table).encode("utf-8-sig")


def unguard(cells: pd.DataFrame) -> pd.DataFrame:
    """Undo `to_csv` on a table of strings."""
    return cells.apply(lambda column: column.mask(column.str.match(f"'{_FORMULA}"), column.str[1:]))


def _guard(column: pd.Series) -> pd.Series:
    text = column.astype("str").fillna("")
    return text.mask(text.str.match(_FORMULA) & ~text.str.fullmatch(_NUMBER), "'" + text)
