"""Opening runs on a page."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from engine.experiments.registry import find_experiment
from engine.runs import library
from engine.runs.exports import EXPORTS
from engine.runs.record import Result, Run


def open_run(run: Run) -> Result:
    """The run's content and scores, shared by all sessions until it gets more answers."""
    return _load(run.id, run.done, run.created.isoformat())


@st.cache_resource(max_entries=24, show_spinner=False)
def _load(run_id: str, done: int, created: str) -> Result:
    return library.load_run(run_id)


def changed_settings(run: Run) -> str:
    defaults = find_experiment(run.experiment).spec().model_dump(mode="json")
    changed = {name: value for name, value in run.spec.items() if value != defaults.get(name)}
    return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in changed.items())


def run_label(run: Run) -> str:
    state = run.origin if run.origin != "live" else f"{run.created.astimezone():%d %b %H:%M}"
    return " · ".join(filter(None, [run.model_name, run.cities, changed_settings(run), state]))


def pick_run(runs: Sequence[Run], parameter: str = "run", label: str = "Run") -> Run | None:
    """A run picker that keeps the run's id in the URL."""
    by_id = {run.id: run for run in runs}
    wanted = st.query_params.get(parameter)
    if wanted and wanted not in by_id:
        st.warning("The run in this link is not on this machine. Import it on the Runs page.")
    if not runs:
        return None
    if wanted not in by_id:
        wanted = next((run for run in runs if run.origin == "recorded"), runs[0]).id

    # Streamlit tells options apart by their labels.
    labels: dict[str, str] = {}
    for run in runs:
        text = run_label(run)
        labels[run.id] = f"{text} · {run.id}" if text in labels.values() else text
    key = f"pick-{parameter}"
    st.session_state[key] = wanted
    st.selectbox(
        label,
        by_id,
        format_func=labels.__getitem__,
        key=key,
        on_change=lambda: show_run(st.session_state[key], parameter),
        label_visibility="collapsed",
    )
    return by_id[wanted]


def show_run(run_id: str, parameter: str = "run") -> None:
    st.query_params[parameter] = run_id
    st.query_params.pop("city", None)  # a row number in the run that was shown before


def download_menu(run: Run) -> None:
    with st.popover("Download", icon=":material/download:", key=f"download-{run.id}"):
        for suffix, export in EXPORTS.items():
            st.download_button(
                export.label,
                partial(_export, run.id, suffix),
                f"mentalmap-{run.experiment}-{run.id}.{suffix}",
                export.mime,
                key=f"download-{run.id}-{suffix}",
                on_click="ignore",
                width="stretch",
            )


def _export(run_id: str, suffix: str) -> bytes:
    return EXPORTS[suffix].write(library.load_run(run_id))


def run_details(result: Result) -> None:
    run = result.run
    facts = {"run": run.id, "model": run.model, "revision": run.revision, "cities": run.cities}
    facts |= {name: str(value) for name, value in run.spec.items()} | run.provenance
    facts |= {"created": f"{run.created.astimezone():%Y-%m-%d %H:%M}", "asking took": f"{run.seconds:,.1f} s"}
    rows = [{"Setting": name.replace("_", " "), "Value": value} for name, value in facts.items() if value]
    st.dataframe(rows, hide_index=True, height="content")
