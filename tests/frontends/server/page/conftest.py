"""The page in Chromium. A module's tests share a tab, a model and a server, and each has its own project.

Any script error fails a test, and so does any breach of the policy that keeps the page to its own host.
"""

import os
import secrets
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from memoranda import Memory
from support.browsing import ZONE
from support.serving import ChatModel, serving
from support.site import Site
from support.zotero import Zotero

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
SETTINGS = ("MEMORANDA_", "GEMINI_", "GOOGLE_", "OPENAI_", "OLLAMA_", "ZOTERO_")
SCREEN = {"width": 1280, "height": 800}
PATIENCE = 30_000  # milliseconds


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The page's tests need chromium on PATH.")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*OFFLINE, "--disable-gpu", "--no-first-run"])


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    with ChatModel() as model, Site() as site, Zotero(folder) as zotero, pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(SETTINGS)]:
            patch.delenv(name)
        patch.chdir(folder)
        settings = model.settings | site.settings | dict.fromkeys(("openalex_url", "crossref_url", "arxiv_url"), "")
        settings |= zotero.settings
        with Memory(folder / "home", **settings) as memory, serving(memory) as server:
            server.model, server.site, server.zotero = model, site, zotero
            yield server


@pytest.fixture
def model(server):
    yield server.model
    server.model.reset()


@pytest.fixture
def site(server):
    server.site.requests.clear()
    return server.site


@pytest.fixture
def memory(server):
    project = server.memory.for_project(f"p{secrets.token_hex(3)}")
    project.create()
    return project


@contextmanager
def watched(browser):
    """A browser's context, whose `faults` must stay empty."""
    with browser.new_context(locale="en-US", timezone_id=ZONE, viewport=SCREEN) as context:
        context.faults = faults = []
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        yield context
    assert faults == []


@pytest.fixture
def new_tab(browser):
    """In a browser that has never seen the page."""
    with watched(browser) as context:
        yield context.new_page()


@pytest.fixture(scope="module")
def tab(browser, server):
    with watched(browser) as context:
        tab = context.new_page()
        tab.goto(server.link)
        yield tab


@pytest.fixture
def page(tab, server, memory, model):
    """Moves within the page, since loading it costs more than most tests do."""
    tab.set_viewport_size(SCREEN)
    arrive = "address => { history.pushState(null, '', address); dispatchEvent(new Event('popstate')) }"
    tab.evaluate(arrive, f"/?project={memory.project}#token={server.token}")
    expect(tab).to_have_title(f"New chat · {memory.project} · memoranda")
    yield tab
    faults, tab.context.faults[:] = tab.context.faults[:], []
    assert faults == []
