"""The grammar of one angle, as people and language models write it."""

import re
from typing import Literal, NamedTuple

Axis = Literal["lat", "lon"]


class Angle(NamedTuple):
    degrees: float  # negative to the south and west
    axis: Axis | None  # known only from a hemisphere


_SPACE = r"[^\S\n]{0,3}+"
_WORD_END = r"(?![^\W\d_])"
# A comma is a decimal mark unless a decimal point follows, as in "48,2.35".
_FRACTION = r"(?:\.[0-9]++|,[0-9]++(?!\.[0-9]))"
_SIXTIETHS = rf"[0-9]{{1,2}}+(?![0-9]){_FRACTION}?+"
_DEGREE_MARK = rf"(?:[°º˚⁰]|(?i:degrees?|deg){_WORD_END}|d(?={_SPACE}[0-9]))"
_MINUTE_MARK = rf"(?:['′’‘´ʹ]|(?i:minutes?|min|m){_WORD_END})"
_SECOND_MARK = rf"""(?:["″”“ʺ]|['′’´]{{1,2}}|(?:(?i:seconds?|sec)|(?<=[0-9])s){_WORD_END})"""
_HEMISPHERE = rf"(?i:north|south|east|west|[nsew]){_WORD_END}"

# To be compiled with re.VERBOSE. Every repeat is bounded or possessive, so a search takes linear time.
ANGLE_PATTERN = rf"""
    (?<!\w)
    (?: (?P<before> [NSEW] | North | South | East | West ) :? {_SPACE} )?
    (?P<sign> [-+−–‐‑] )?
    (?<![0-9][.])
    (?P<degrees> [0-9]++ {_FRACTION}?+ )
    (?:
        {_SPACE} (?P<mark> {_DEGREE_MARK} )
        (?:
            {_SPACE} (?P<minutes> {_SIXTIETHS} ) {_SPACE} (?: {_MINUTE_MARK} | (?={_HEMISPHERE}) )
            (?: {_SPACE} (?P<seconds> {_SIXTIETHS} ) (?! {_SPACE} {_DEGREE_MARK} )
                (?: {_SPACE} {_SECOND_MARK} )? )?
        )?
    |   # "48 51 24 N" and "48:51:24N": only a hemisphere tells these from a list or a time.
        (?<![.,][0-9]) [ :-] (?P<bare_minutes> [0-5]?[0-9] (?:\.[0-9]++)? )
        (?: [ :-] (?P<bare_seconds> {_SIXTIETHS} ) )?
        (?(before) (?![0-9]) | (?= {_SPACE} {_HEMISPHERE} ) )
    )?
    (?(before) | (?: {_SPACE} (?P<after> {_HEMISPHERE} ) )? )
"""
_ANGLE = re.compile(ANGLE_PATTERN, re.VERBOSE)
_BETWEEN_ANGLES = re.compile(r"\s*+[,;/|]?\s*+")
_AXES: dict[str, Axis] = {"N": "lat", "S": "lat", "E": "lon", "W": "lon"}


def to_angle(match: re.Match[str]) -> Angle:
    """The value of a match of `ANGLE_PATTERN`. A minus sign and a southern or western letter do not cancel."""
    degrees = _to_number(match["degrees"])
    if minutes := match["minutes"] or match["bare_minutes"]:
        seconds = match["seconds"] or match["bare_seconds"] or "0"
        degrees += _to_number(minutes) / 60 + _to_number(seconds) / 3600
    letter = (match["before"] or match["after"] or " ")[0].upper()
    negative = letter in "SW" or match["sign"] not in (None, "+")
    return Angle(-degrees if negative else degrees, _AXES.get(letter))


def read_angle(text: str) -> Angle | None:
    """The angle that fills a table cell. Its range is the caller's to check."""
    match = _ANGLE.fullmatch(text.strip())
    return to_angle(match) if match else None


def read_point(text: str) -> tuple[Angle, Angle] | None:
    """The two angles that fill a table cell, in the order written."""
    text = text.strip().strip("()[]").strip()
    first = _ANGLE.match(text)
    gap = first and _BETWEEN_ANGLES.match(text, first.end())
    second = gap and _ANGLE.fullmatch(text, gap.end())
    return (to_angle(first), to_angle(second)) if first and second else None


def _to_number(digits: str) -> float:
    return float(digits.replace(",", "."))
