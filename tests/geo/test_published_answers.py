"""The reader against the answers that Bhandari, Anastasopoulos and Pfoser published, and their readings.

Run with `-s` to print the figures of docs/answers.md.
"""

import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest

from engine.geo.answers import Reading, is_complete, read_answer

TOLERANCE_DEGREES = 1e-6
FILES = "prabin525/spatial-llm/*/coor-prediction/processed_outputs/gen_coor_*.json"


class Answer(NamedTuple):
    text: str
    city: str
    ours: Reading
    theirs: tuple[float, float] | None  # where it lies within 100 km of the truth


def load_run(path):
    columns = json.loads(path.read_text(encoding="utf-8"))
    for row, text in columns["output"].items():
        city, error_km = columns["AccentCity"][row], columns["err"][row]
        theirs = None
        if error_km is not None and error_km <= 100:
            theirs = float(columns["predicted_Latitude"][row]), float(columns["predicted_Longitude"][row])
        # Alpaca ends its replies by itself; the base models run to the budget of 60 tokens.
        yield Answer(text, city, read_answer(text, city=city, cut_off="alpaca" not in path.name), theirs)


@pytest.fixture(scope="module")
def runs():
    mirror = os.environ.get("MENTALMAP_MIRROR")
    paths = sorted(Path(mirror).glob(FILES)) if mirror else []
    if not paths:
        pytest.skip("MENTALMAP_MIRROR names no folder with the published answers")
    assert len(paths) == 18
    return {path.stem.removeprefix("gen_coor_"): list(load_run(path)) for path in paths}


def answer_rate(answers):
    return sum(not answer.ours.reason for answer in answers) / len(answers)


def agrees(answer):
    pairs = zip(answer.ours[:2], answer.theirs, strict=True)
    return all(abs(ours - theirs) <= TOLERANCE_DEGREES for ours, theirs in pairs)


def test_agrees_with_the_authors_where_they_are_near_the_truth(runs):
    overall = []
    for name, answers in runs.items():
        agreements = [agrees(answer) for answer in answers if answer.theirs]
        print(f"| {name} | {answer_rate(answers):.2%} | {sum(agreements)} of {len(agreements)} |")
        overall += agreements
    assert sum(overall) / len(overall) >= 0.995


def test_answers_nearly_all_of_the_best_zero_shot_run(runs):
    assert answer_rate(runs["llama-13b-zero-shot-0"]) >= 0.995


def test_stopping_at_the_first_complete_character_changes_no_reading(runs):
    # One text of each shape: a run repeats a few sentences with other names and digits.
    one_digit = str.maketrans("012345678", "9" * 9)
    shapes = {
        answer.text.replace(answer.city, "")[:50].translate(one_digit): answer
        for answers in runs.values()
        for answer in answers
    }
    for text, city, whole, _ in shapes.values():
        prefix = next((text[:end] for end in range(len(text) + 1) if is_complete(text[:end])), None)
        if prefix:
            assert repr(read_answer(prefix, city=city)) == repr(whole), text
