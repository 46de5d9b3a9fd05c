import os

import pytest

from memoranda.settings import silence_telemetry
from support.site import Site

silence_telemetry()
# It loads and runs about three times as fast as the default, which the tests of languages and upgrades ask for.
QUICK_EMBEDDER = os.environ["MEMORANDA_EMBEDDER"] = "local:Xenova/all-MiniLM-L6-v2"

pytest_plugins = ["support.postgres"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test gets its own home and folder, and none of the developer's keys, so no real service is called."""
    for name in list(os.environ):
        if name.startswith(("MEMORANDA_", "GEMINI_", "GOOGLE_", "OPENAI_", "OLLAMA_", "ZOTERO_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MEMORANDA_EMBEDDER", QUICK_EMBEDDER)
    monkeypatch.setenv("MEMORANDA_ENTAILMENT_MODEL", "off")  # its own tests name one
    monkeypatch.setenv("MEMORANDA_HOME", str(tmp_path / "home"))
    for service in ("OPENALEX", "CROSSREF", "ARXIV"):
        monkeypatch.setenv(f"MEMORANDA_{service}_URL", "")
    monkeypatch.setenv("MEMORANDA_ZOTERO_URL", "off")  # no URL, so the developer's own Zotero is never reached
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture
def memory(home):
    from memoranda import Memory

    with Memory(home) as opened:
        yield opened


@pytest.fixture
def site():
    with Site() as running:
        yield running
