"""Place names reduced to the form in which two spellings of one name are equal."""

import re
import unicodedata
from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

# Letters that Unicode does not split into a base and an accent.
_PLAIN_LETTERS = {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ı": "i", "ħ": "h", "ə": "a", "&": " and "}
_PLAIN_LETTERS |= {"æ": "ae", "œ": "oe", "þ": "th"} | dict.fromkeys("'’‘ʻʼʾʿ`´", "")
_SHORT_WORDS = {"saint": "st", "sainte": "ste", "sankt": "st", "fort": "ft", "mount": "mt"}
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")  # Latin, Hebrew, Arabic
_KIND_OF_AREA = re.compile(
    r"^(?:state|province|provincia|region|department|departement|republic|county|canton|estado|wojewodztwo)"
    r"(?: of| de| del| di| do| du)? "
    r"| (?:state|province|region|department|republic|county|parish|district|division|governorate|oblast"
    r"|krai|prefecture|municipality|voivodeship|borough|city|lan|kraj)$"
)


class _Folding(dict[int, str]):
    """A table for `str.translate` that works out each character when it first meets it."""

    def __missing__(self, code: int) -> str:
        parts = _PLAIN_LETTERS.get(chr(code), unicodedata.normalize("NFKD", chr(code)).casefold())
        self[code] = "".join(
            _PLAIN_LETTERS.get(part, part if unicodedata.category(part)[0] in "LMN" else " ")
            for part in _ACCENTS.sub("", parts)
        )
        return self[code]


_FOLDING = _Folding()


def fold(name: str) -> str:
    """Lower-case words without accents or punctuation: "Saint-Étienne" gives "st etienne"."""
    return " ".join([_SHORT_WORDS.get(word, word) for word in name.translate(_FOLDING).split()])


def without_kind(name: str) -> str:
    """An area's folded name without the word for its kind: "Hennepin County" gives "hennepin"."""
    return _KIND_OF_AREA.sub("", fold(name))


def name_keys(names: Iterable[str]) -> NDArray[np.uint64]:
    """The index key of each name. Spaces do not count, so "N.Y." is "NY" and "La Salle" is "LaSalle"."""
    digests = [blake2b(fold(name).replace(" ", "").encode(), digest_size=8).digest() for name in names]
    return np.frombuffer(b"".join(digests), dtype="<u8")
