"""What every experiment is made of: a spec, questions, stored answers and a pure score."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..errors import UserError
from ..geo.cities import CityList
from ..models.interface import Completion, Decoding, Model, StopRule
from ..models.prompts import Prompt, Style

About = dict[str, int | bool | str]
"""What a question is about, such as {"city": 12}; cities are row numbers in the run's list."""

_FIRST_CHUNK = 16


class Spec(BaseModel):
    """Settings with their defaults, bounds and help, which the CLI and the pages both read from here."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    presets: ClassVar[dict[str, dict[str, Any]]] = {}

    style: Style = Field("auto", title="Prompt style", description="By default, the model's own style.")
    seed: int = Field(0, ge=0, le=2**32 - 1, title="Seed", description="Fixes every random choice.")

    @classmethod
    def build(cls, settings: Mapping[str, Any], preset: str | None = None) -> Self:
        """The defaults, overridden by a preset, overridden by `settings`."""
        if preset is not None and preset not in cls.presets:
            raise UserError(f"There is no preset '{preset}'. Choose from: {', '.join(cls.presets)}.")
        try:
            return cls(**{**cls.presets.get(preset or "", {}), **settings})
        except ValidationError as error:
            problem = error.errors()[0]
            setting = f"{problem['loc'][0]}: " if problem["loc"] else ""
            raise UserError(f"{setting}{problem['msg'].removeprefix('Value error, ')}.") from None


@dataclass(frozen=True)
class Question:
    about: About
    prompt: Prompt


@dataclass(frozen=True, slots=True)
class Answer:
    about: About
    prompt: str
    completions: tuple[Completion, ...]


class Scores(Protocol):
    @property
    def table(self) -> pd.DataFrame:
        """The result row by row, as it is exported."""

    @property
    def summary(self) -> dict[str, Any]:
        """The headline figures, fit for JSON."""

    def describe(self) -> dict[str, str]:
        """The headline figures in words, by label, each with its unit and sample size."""


SpecT = TypeVar("SpecT", bound=Spec)
ScoresT = TypeVar("ScoresT", bound=Scores)


class Experiment(ABC, Generic[SpecT, ScoresT]):
    name: str
    title: str
    spec: type[SpecT]
    default_cities = "world"

    @abstractmethod
    def questions(self, spec: SpecT, cities: CityList) -> Sequence[Question]:
        """The same questions in the same order every time, so that a run can resume."""

    @abstractmethod
    def decoding(self, spec: SpecT) -> tuple[Decoding, StopRule | None]: ...

    @abstractmethod
    def score(self, spec: SpecT, cities: CityList, answers: Sequence[Answer]) -> ScoresT:
        """Score the answers given so far, without a model."""

    def ask(self, spec: SpecT, cities: CityList, model: Model, done: int = 0) -> Iterator[list[Answer]]:
        """Answers, chunk by chunk, to all but the first `done` questions."""
        questions = self.questions(spec, cities)
        decoding, stop = self.decoding(spec)
        while done < len(questions):
            # Chunks start small and double, so that the first answers show within seconds.
            chunk = questions[done : done + min(max(done, _FIRST_CHUNK), model.batch_size(decoding))]
            replies = model.generate([question.prompt for question in chunk], decoding, stop)
            yield [Answer(q.about, r.prompt, r.completions) for q, r in zip(chunk, replies, strict=True)]
            done += len(chunk)
