"""What a cell shows while a run goes on."""

import queue

import lxml.html
import pytest

from memoranda.assistant.events import Answered, Result, Text, Usage, Waiting, Withdrawn
from memoranda.assistant.frontends.notebook import live
from memoranda.evidence.citation import Citation

CITED = Citation("1", "library:soler2014", "Mulch on clay", "41 hours", True, 4, "soler2014", "Soler 2014, p. 4")
RESULT = Result("It drains in 41 hours [1].", "s", [], [], [CITED], [], Usage())


@pytest.fixture
def frames(monkeypatch):
    shown = queue.Queue()

    class Handle:
        def update(self, bundle, raw):
            shown.put(lxml.html.fromstring(bundle["text/html"]).text_content())

        def display(self, bundle, raw):
            pass

    monkeypatch.setattr(live, "DisplayHandle", Handle)
    return shown


def until(frames, text):
    while text not in (frame := frames.get(timeout=30)):
        pass
    return frame


def test_the_answer_grows_unchecked_and_a_repair_replaces_it(frames):
    run = live.LiveRun(redraws=True)
    run.show(Text("It"))
    assert frames.get_nowait().strip().startswith("It")
    for piece in [" drains", *[" very"] * 500, " fast [1]."]:
        run.show(Text(piece))
    assert "verified" not in until(frames, "fast [1].")  # with no further event to draw it
    run.show(Withdrawn("a quote is not in its source"))
    assert "drains" not in until(frames, "withdrawn: a quote")
    run.show(Answered(RESULT))
    assert "[1] Soler 2014, p. 4" in until(frames, "verified: “")


def test_a_cut_answer_does_not_stay_on_show(frames):
    run = live.LiveRun(redraws=True)
    run.show(Text("It drains in 4"))
    run.end()
    assert "drains" not in until(frames, "not finished")


def test_a_wait_counts_down(frames):
    run = live.LiveRun(redraws=True)
    run.show(Waiting("Waiting.", seconds=1.2, reason="the limit"))
    assert until(frames, "Waiting 1 s for the limit")
    run.end()


def test_a_terminal_gets_the_pieces_once(capsys):
    run = live.LiveRun(redraws=False)
    for event in (Text("Wrong"), Withdrawn("repair"), Text("It drains"), Text(" in 41 hours [1]."), Answered(RESULT)):
        run.show(event)
    printed = capsys.readouterr().out
    assert printed.startswith(
        "Wrong\nA draft was withdrawn: repair\nIt drains in 41 hours [1].\n\n[1] Soler 2014, p. 4"
    )
