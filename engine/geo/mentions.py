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

# An area weighs as a town of this share of its people, but outranks any small town: Montana is the state.
_AREA_SHARE, _SMALL_TOWN = 1 / 20, 100_000
_OTHER_NAME_SHARE = 1 / 30  # Salem is also an old name of Jerusalem
_KNOWN_BY_OTHER_NAMES = 50_000  # the alternate names of smaller places are too often ordinary words
# Each is some village's name too, and never means it.
_NOT_TOWNS = {
    *("africa", "america", "asia", "europe", "oceania", "antarctica", "atlantic", "pacific", "new england"),
    *("midwest", "north", "south", "east", "west", "central", "downtown", "home", "heaven", "hell", "earth"),
    *("the", "it", "this", "that", "there", "many", "most", "some", "all"),
}

_SHORTENED = r"(?:St|Ste|Ft|Mt|Pt|[A-Z])\."
_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0eff])"  # with accents, and the vowel signs of South Asia
_WORD = rf"(?:{_SHORTENED}(?:[A-Z]\.)*|[^\W\d_a-zß-ÿ]{_LETTER}*+(?:[-'’]{_LETTER}++)*+)"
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
    # The area's name may run on, as in "Maine on the Atlantic".
    words = mention.area.split()
    areas = next(filter(None, (_areas(" ".join(words[:count])) for count in range(len(words), 0, -1))), ())
    if cut_off and mention.at_end and not areas:
        return CUT_OFF
    # "Boston on Monday" and "Chicago's" are tried whole first, as "Newcastle upon Tyne" must be.
    spellings = mention.name, _LAST_LINK.sub("", mention.name), re.sub("['’]s$", "", mention.name)
    if not (candidates := next(filter(None, map(_candidates, spellings)), None)):
        return UNKNOWN
    # What follows a comma and is no area is the next item of a list.
    inside = [place for place in candidates if not areas or (place not in areas and lies_in(place, areas))]
    return inside[0] if inside else WRONG_AREA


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


@functools.lru_cache(maxsize=100_000)
def _candidates(name: str) -> tuple[Place, ...]:
    """The places that a name can mean, the likeliest first."""
    folded = fold(name)
    if folded in _NOT_TOWNS:
        return ()
    is_word = len(folded) > 2 or not folded.isascii()
    found = [place for place in gazetteer().find(name, Match.ALTERNATE) if place.kind != "county"]
    own = {place for place in found if fold(place.name) == folded}
    found = [p for p in found if p in own or (is_word and p.population >= _KNOWN_BY_OTHER_NAMES)]
    towns = [place for place in found if place.kind == "town"]

    def weight(place: Place) -> float:
        size: float = place.population
        if place.kind != "town":
            size = max(size * _AREA_SHARE, min(size, _SMALL_TOWN))
        # Lima and New York mean the town, since it is much of the region.
        if place.kind == "region" and any(
            lies_in(town, (place,))
            and town.population >= place.population * (_AREA_SHARE if town in own else 1 / 4)
            for town in towns
        ):
            return 0
        return size * (1 if place in own else _OTHER_NAME_SHARE)

    return tuple(sorted(found, key=weight, reverse=True))


@functools.lru_cache(maxsize=100_000)
def _areas(name: str) -> tuple[Place, ...]:
    found = gazetteer().find(name) or gazetteer().find(name.removesuffix(" State")) if name else []
    return tuple(place for place in found if place.kind in ("region", "country"))
