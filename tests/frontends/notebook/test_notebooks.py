"""The example notebooks, in a real kernel, on the smallest real model."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from support.site import Site

FOLDER = Path(__file__).parents[3] / "notebooks"
# What each must show, however the model answers.
SHOWN = {
    "1_first_session": ["You asked", "Does mulch help clay soil", "only water it on weekends"],
    "2_exploring_memory": ["9 sessions, 36 turns", "<Figure", "from 45 cm to 30 cm", "80% hydration"],
    "3_your_tools_and_data": ["mulched", " tokens · "],
}


def test_every_notebook_is_run_and_has_no_outputs():
    paths = sorted(FOLDER.glob("*.ipynb"))
    assert [path.stem for path in paths] == [*SHOWN, "4_from_papers_to_a_report"]  # which cli/test_research.py runs
    assert not any(cell.get("outputs") for path in paths for cell in nbformat.read(path, as_version=4).cells)


@pytest.mark.parametrize("name", SHOWN)
def test_a_notebook_runs_with_no_key(name, home, monkeypatch):
    notebook = nbformat.read(FOLDER / f"{name}.ipynb", as_version=4)
    with Site() as site:
        site.page("/mulch", "Mulch", "Mulch slows evaporation, so that clay soil stays moist for longer.", listed=True)
        monkeypatch.setenv("MEMORANDA_SEARXNG_URL", site.url)
        monkeypatch.setenv("MEMORANDA_MODEL", "local:HuggingFaceTB/SmolLM2-135M-Instruct")
        monkeypatch.setenv("MEMORANDA_MAX_STEPS", "2")
        monkeypatch.setenv("MEMORANDA_MAX_OUTPUT_TOKENS", "100")
        NotebookClient(notebook, timeout=600, resources={"metadata": {"path": FOLDER}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    shown = "\n".join(output.get("text") or output.data["text/plain"] for output in outputs)
    assert [text for text in SHOWN[name] if text not in shown] == []
    assert [output.text for output in outputs if "Warning: " in output.get("text", "")] == []
    assert not home.exists()
