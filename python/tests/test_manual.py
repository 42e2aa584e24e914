"""Runs the notebooks and the manual's examples."""

import doctest
import os
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import priorly as pr

ROOT = Path(__file__).parents[2]
# What each notebook must show, from closed forms and from quadrature.
FIGURES = {
    "world_cup": [
        "1.31035994900",
        "2.03526775609",
        "2.60299022577",
        "0.04720811711",
        "0.08565013621",
        "2.62831",
        "0.930",
    ],
    "github_popularity": ["1.6003", "139372", "-2.51438", "-2.51366", "-0.89", "2.672", "0.0017"],
}
# A run that outlasts the bar's patience, however quick the machine.
SLOW_RUN = """
import time
model = pr.Model()
model.param("x", pr.Normal(0, 1))
model.sample(chains=1, warmup=0, draws=5, steps={"x": lambda state, rng: time.sleep(0.15)});
"""


@pytest.mark.parametrize("name", FIGURES)
def test_a_notebook_runs_and_shows_its_answers(name, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(pr.__file__).parents[1]), prepend=os.pathsep)
    notebook = nbformat.read(ROOT / f"notebooks/{name}.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(SLOW_RUN))
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": ROOT / "notebooks"}}).execute()
    *outputs, slow = [cell.get("outputs", []) for cell in notebook.cells]
    shown = [output.get("data", {"text/plain": output.get("text")}) for cell in outputs for output in cell]
    text = "\n".join(own["text/plain"] for own in shown if "text/plain" in own)
    assert [figure for figure in FIGURES[name] if figure not in text] == []
    assert "TrustWarning" not in text
    assert sum("image/svg+xml" in own for own in shown) >= 6 and any(
        "<table>" in own.get("text/html", "") for own in shown
    )
    # The bar was displayed, and then cleared.
    assert [output.data for output in slow if output.output_type == "display_data"] == [{"text/html": ""}]


@pytest.mark.parametrize("page", sorted((ROOT / "docs").glob("python*.md")), ids=lambda page: page.name)
def test_a_pages_examples_run(page, monkeypatch, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    exec(compile("\n".join(blocks), page.name, "exec"), {"__name__": "manual"})


def test_the_packages_own_example():
    assert doctest.testmod(pr) == (0, 5)
