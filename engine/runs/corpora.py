"""How often corpora name cities: the user's own counts, and the authors' counts of CC100."""

import json
import uuid
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .. import paths
from ..errors import UserError
from ..geo.cities import CityList
from ..geo.corpus import Mentions
from ..mode import is_demo, refuse_in_demo
from .record import run_id

FORMAT = 1


@dataclass(frozen=True)
class Corpus:
    title: str
    names: list[str]
    mentions: Mentions

    def for_cities(self, cities: CityList) -> Mentions | None:
        """The counts in the order of a list, or None unless all its names were counted."""
        known = {name: row for row, name in enumerate(self.names)}
        rows = [known.get(name, -1) for name in cities.table["name"].tolist()]
        if -1 in rows:
            return None
        return Mentions(self.mentions.occurrence[rows], self.mentions.co_occurrence[np.ix_(rows, rows)])

    def to_json(self) -> str:
        together = self.mentions.co_occurrence
        pairs = np.nonzero(together)
        return json.dumps(
            {
                "format": FORMAT,
                "title": self.title,
                "names": self.names,
                "occurrence": self.mentions.occurrence.tolist(),
                "co_occurrence": np.column_stack([*pairs, together[pairs]]).tolist(),
            }
        )

    @classmethod
    def read(cls, file: Path) -> "Corpus":
        stored = json.loads(file.read_bytes())
        if stored["format"] > FORMAT:
            raise UserError(f"The counts in {file} were made by a newer Mental Map. Upgrade to open them.")
        together = np.zeros((len(stored["names"]),) * 2, dtype=np.int64)
        first, second, count = np.array(stored["co_occurrence"], dtype=np.int64).reshape(-1, 3).T
        together[first, second] = count
        return cls(stored["title"], stored["names"], Mentions(np.array(stored["occurrence"]), together))


def keep_corpus(corpus: Corpus) -> None:
    """Counts of the same names under the same title are replaced."""
    refuse_in_demo()
    folder = paths.home() / "corpora"
    folder.mkdir(exist_ok=True)
    draft = folder / f"{uuid.uuid4().hex}.part"
    draft.write_text(corpus.to_json())
    draft.replace(folder / f"{run_id(corpus.title, corpus.names)}.json")


def corpora_for(cities: CityList) -> dict[str, Mentions]:
    """By title, the counts that cover a list: the authors' first, then the user's from the oldest on."""
    own = [] if is_demo() else sorted(paths.home().glob("corpora/*.json"), key=lambda f: f.stat().st_mtime)
    found = {}
    for file in [*paths.published().glob("*.json"), *own]:
        try:
            corpus = Corpus.read(file)
        except (ValueError, LookupError):
            continue  # a damaged file must not take the page down; counting again replaces it
        if mentions := corpus.for_cities(cities):
            found[corpus.title] = mentions
    return found


def default_corpus(cities: CityList) -> tuple[str, Mentions | None]:
    return next(iter(corpora_for(cities).items()), ("", None))
