"""The place that a model names at the start of a continuation, such as " Santa Fe, New Mexico."

Resolving sees the text alone. If it knew the prompt's city and chose the nearest namesake, "near" would
win by construction.
"""

import functools
import re
from typing import NamedTuple

from .gazetteer import gazetteer
from .names import fold
from .places import Match, Place

NO_PLACE = "no place named"
UNKNOWN = "not in the gazetteer"
WRONG_AREA = "not in the area named"
CUT_OFF = "cut off"

_TOWN_SHARE = 1 / 20  # Lima and New York mean the town, but Texas does not mean a village of that name
_KNOWN_BY_OTHER_NAMES = 50_000  # the alternate names of smaller places are too often ordinary words

_SHORTENED = r"(?:St|Ste|Ft|Mt|Pt|[A-Z])\."
_WORD = rf"(?:{_SHORTENED}(?:[A-Z]\.)*|[^\W\d_a-zß-ÿ][^\W\d_]*+(?:[-'’](?!s\b)[^\W\d_]++)*+)"
_LINK = r"(?:de|del|do|dos|da|du|la|las|los|le|el|al|es|am|an|der|im|on|upon|of|the|sur|en|d['’])"
_NAME = rf"{_WORD}(?: ?(?:{_LINK} ?){{0,2}}{_WORD}){{0,5}}"
_MENTION = re.compile(
    r"[\s*\"“:]*+(?:(?:[Tt]he )?(?:(?:city|town|village) of |downtown )?)"
    rf"(?P<name>{_NAME})(?:(?:, ?| \(| in )(?P<area>{_NAME}))?"
)
_LAST_LINK = re.compile(rf"(?: {_LINK})+ (?!.* {_LINK} ).*")
_SENTENCE_END = re.compile(r"\S\s*\n|[!?;]|(?<!\bSt)(?<!\bFt)(?<!\bMt)(?<!\bPt)(?<!\bSte)(?<!\b[A-Z])\.")


class Mention(NamedTuple):
    name: str
    area: str
    at_end: bool
    """Whether the text ends with it, so that more of it might have followed."""


def is_complete(text: str) -> bool:
    """The decoder's stop rule: the sentence is over."""
    return bool(_SENTENCE_END.search(text))


def find_mention(text: str) -> Mention | None:
    match = _MENTION.match(text[:200])
    return match and Mention(match["name"], match["area"] or "", not text[match.end() :].strip(" ,"))


def resolve(mention: Mention | None, *, cut_off: bool = False) -> Place | str:
    """The largest place of that name in the area named, or the reason why there is none."""
    if mention is None:
        return NO_PLACE
    areas = _areas(mention.area)
    if cut_off and mention.at_end and not areas:
        return CUT_OFF
    # "Boston on Monday" is tried whole first, as "Newcastle upon Tyne" must be.
    candidates = _candidates(mention.name) or _candidates(_LAST_LINK.sub("", mention.name))
    if not candidates:
        return UNKNOWN
    # What follows a comma and is no area is the next item of a list.
    inside = [place for place in candidates if not areas or lies_in(place, areas)]
    return max(inside, key=_prominence) if inside else WRONG_AREA


def towns_named(text: str) -> list[Place]:
    """Every town that "Springfield" or "Springfield, IL" could mean, the largest first."""
    name, *within = (part.strip() for part in text.split(","))
    towns = [place for place in gazetteer().find(name) if place.kind == "town"]
    return [town for town in towns if all(lies_in(town, _areas(area)) for area in within if area)]


def lies_in(place: Place, areas: tuple[Place, ...]) -> bool:
    return any(
        place.country_code == area.country_code and (area.kind == "country" or place.region == area.name)
        for area in areas
    )


def _prominence(place: Place) -> float:
    return place.population * (1 if place.kind == "town" else _TOWN_SHARE)


@functools.lru_cache(maxsize=100_000)
def _candidates(name: str) -> tuple[Place, ...]:
    folded = fold(name)
    return tuple(
        place
        for place in gazetteer().find(name, Match.ALTERNATE)
        if place.kind != "county"
        and (fold(place.name) == folded or (place.population >= _KNOWN_BY_OTHER_NAMES and len(folded) > 2))
    )


@functools.lru_cache(maxsize=100_000)
def _areas(name: str) -> tuple[Place, ...]:
    found = gazetteer().find(name) or gazetteer().find(name.removesuffix(" State")) if name else []
    return tuple(place for place in found if place.kind in ("region", "country"))
