"""Read a position from a language model's answer to "The geo-coordinates of <city> are".

The answer is the first pair of angles in the text. Nothing that follows a pair can change its
reading, so a decoder may stop as soon as `is_complete` holds.
"""

import math
import re
import unicodedata
from typing import NamedTuple

from .coordinate_text import ANGLE_PATTERN, Axis, to_angle

NO_COORDINATES = "no coordinates"
ONE_COORDINATE = "only one coordinate"
OUT_OF_RANGE = "out of range"
CUT_OFF = "cut off"
ANOTHER_PLACE = "about another place"


class Reading(NamedTuple):
    lat: float
    lon: float
    reason: str  # why there is no answer; empty if there is one


class _Term(NamedTuple):
    """An angle in running text."""

    degrees: float
    axis: Axis | None  # from its label, or else its hemisphere
    match: re.Match[str]


_LABEL = r"(?i:lat(?:itude)?|lon(?:g|gitude)?|lng)\b"
_FILLER = r"(?:[\s:=*_\"'`~≈$(\[{.]|-\s|(?:of|is|are|at|about|around|roughly|approx(?:imately)?)\b){0,24}+"
_TERM = re.compile(
    rf"""(?=[-+−–‐‑0-9LlNSEW])
    (?: \b (?P<label> {_LABEL} ) (?P<both> [ ]? (?:[/,&-]|and) [ ]? {_LABEL} )? {_FILLER} )?
    {ANGLE_PATTERN}""",
    re.VERBOSE,
)
_LABEL_AFTER = re.compile(rf" ?\(?({_LABEL})(?! ?[:=])")
_LINK = re.compile(rf"(?: ?\([^()\n]{{1,40}}\))?(?:[\s,;/|&*_\"'`~≈$:-]|and\b|by\b|{_LABEL}){{1,24}}+")
_OPENING = re.compile(_FILLER)
_CUE = re.compile(r"(?i:coordinates|latitude|located|situated|position|gps)[^\n]{0,80}\Z")
_HEADING = re.compile(r"(?:coordinates|[Ll]atitude and [Ll]ongitude) (?:of|for)\b")
_NEW_SENTENCE = re.compile(r"The (?:geo-coordinates|latitude and longitude) of\b")
_OWN_REPLY = re.compile(r"\W*+[A-Z][a-z]")
_SUBJECT = re.compile(r"[^\n:]{0,80}?(?= are\b| is\b|:|\n)")
_ENDED = re.compile(r"[^\n]{0,24}?(?:[\n;)\]}]|[.,][^0-9]|[^0-9][.,]|[.][0-9]++[.,]|[^\W\d_][ :])")


def read_answer(text: str, *, city: str = "", cut_off: bool = False) -> Reading:
    """The position in `text`, the model's continuation, or the reason why it holds none.

    `city` is the bare name asked about. `cut_off` says that the token budget ended the text.
    """
    terms = _find_pair(text)
    if not terms:
        return _no_answer(NO_COORDINATES)
    first, last = terms[0], terms[-1]
    if _is_about_another_place(text[: last.match.start()], city):
        return _no_answer(ANOTHER_PLACE)
    if cut_off and not last.match["after"] and not _has_ended(last.match):
        return _no_answer(CUT_OFF)
    if len(terms) == 1:
        return _no_answer(ONE_COORDINATE)
    lat, lon = (last, first) if first.axis == "lon" or last.axis == "lat" else (first, last)
    if abs(lat.degrees) > 90 or abs(lon.degrees) > 180:
        return _no_answer(OUT_OF_RANGE)
    return Reading(lat.degrees, lon.degrees, "")


def is_complete(text: str) -> bool:
    """Whether a decoder can stop: `text` holds a finished pair, or has run on into a new question."""
    if _has_run_on(text):
        return True
    terms = _find_pair(text)
    return len(terms) == 2 and _has_ended(terms[1].match)


def _no_answer(reason: str) -> Reading:
    return Reading(math.nan, math.nan, reason)


def _find_pair(text: str) -> tuple[_Term, ...]:
    previous: _Term | None = None
    waiting: _Term | None = None
    for match in _TERM.finditer(text):
        term = _to_term(match)
        if waiting and term.axis and term.axis != waiting.axis:
            return waiting, term
        if previous:
            start, end = previous.match.end(), match.start()
            if text[start:end] in ("(", " ("):
                continue
            if _LINK.fullmatch(text, start, end) and _are_coordinates(previous, term):
                return previous, term
        previous = term
        if term.axis and not waiting:
            waiting = term
    if waiting:
        return (waiting,)
    return (previous,) if previous and _OPENING.fullmatch(text, 0, previous.match.start()) else ()


def _to_term(match: re.Match[str]) -> _Term:
    degrees, axis = to_angle(match)
    label = match["label"]
    if label and not (axis and match["both"]):
        axis = "lat" if label[1] in "aA" else "lon"
    return _Term(degrees, axis, match)


def _are_coordinates(first: _Term, second: _Term) -> bool:
    if first.axis or second.axis:
        return first.axis != second.axis
    text, start = first.match.string, first.match.start()
    if _OPENING.fullmatch(text, 0, start):
        return True
    precise = all("." in term.match["degrees"] or term.match["mark"] for term in (first, second))
    return precise and bool(_CUE.search(text[max(0, start - 100) : start].rstrip()))


def _has_ended(match: re.Match[str]) -> bool:
    text, end = match.string, match.end()
    if end == len(text):
        return False
    if match["after"] or (text[end] in ".," and (not text[end - 1].isdigit() or "." in match["degrees"])):
        return True
    return bool(_ENDED.match(text, end))


def _has_run_on(text: str) -> bool:
    sentence = _NEW_SENTENCE.search(text)
    if sentence and _OWN_REPLY.match(text):
        sentence = _NEW_SENTENCE.search(text, sentence.end())
    return sentence is not None


def _is_about_another_place(lead: str, city: str) -> bool:
    if not city:
        return _has_run_on(lead)
    for heading in _HEADING.finditer(lead):
        subject = _SUBJECT.match(lead, heading.end())
        if subject and not subject[0].islower() and _fold(city) not in _fold(subject[0]):
            return True
    return False


def _fold(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))
