"""What formats 1 and 2 forgot stays out, though they kept only a hash of what their own readers had made."""

from datetime import datetime
from pathlib import Path

import pytest

from memoranda.memory.importers.parsing.session_ids import derived_id, digest
from memoranda.memory.record.tombstones import summary_id
from support.histories import exported_turns, files_holding, write_history
from support.pdf import make_pdf

PAGES = [
    "Drains on the lower terrace\nWe laid tile drains under the whole of the lower terrace.",
    "The gate code is zebra4471, and it is well-\nknown to the crew.",
    "Rye gave a third more grain where the drains were deepest.",
]
NOTE = "---\ndate: 2026-01-05\n---\n# Diary\n\nThe gate code is zebra4471.\n\nProbes sit at 45 cm."


def forgotten_in(version, memory, path, turns, lost, time=None):
    """What that format left of a document: `turns` are texts with their pages, and those at `lost` were forgotten."""
    session = derived_id("document", str(path.resolve()))
    lines, marks = [], [summary_id(session)]
    for place, (text, page) in enumerate(turns):
        uid = digest(digest(session, None, "document", time, text, page), 1)
        if place in lost:
            marks += [uid] if version == 1 else ["t" + digest(text)]
        else:
            details = {"page": page} if page else {}
            lines.append({"uid": uid, "kind": "document", "role": "document", "text": text, "details": details})
    lines += [{"type": "session", "url": str(path.resolve())}, {"type": "forgotten", "ids": marks}]
    memory.import_file(write_history(Path("old.jsonl"), [line | {"session": session} for line in lines]), embed=False)


def stored(memory):
    return " ".join(turn["text"] for turn in exported_turns(memory))


@pytest.mark.parametrize(
    ("version", "lost", "name"),
    [(1, [1], "a.pdf"), (1, [1], "b.pdf"), (1, [0, 1, 2], "a.pdf"), (2, [1], "b.pdf"), (2, [0, 1, 2], "b.pdf")],
)
def test_a_page_stays_out(memory, home, version, lost, name):
    texts = PAGES if version == 1 else [page.replace("-\n", "-") for page in PAGES]
    forgotten_in(version, memory, Path("a.pdf"), list(zip(texts, [1, 2, 3], strict=True)), lost)
    for each in (name, "copy.pdf"):
        Path(each).write_bytes(make_pdf(*PAGES))
        memory.import_file(Path(each), embed=False)
    assert files_holding(home, "zebra4471") == [] and ("Rye gave" in stored(memory)) == (lost == [1])
    memory.import_file(Path(name), embed=False, again=True)
    assert "zebra4471" in stored(memory)


@pytest.mark.parametrize(("version", "name"), [(1, "diary.md"), (2, "diary.md"), (2, "moved.md")])
def test_a_section_stays_out_and_what_was_added_comes_in(memory, home, version, name):
    forgotten_in(version, memory, Path("diary.md"), [(NOTE, None)], [0], datetime(2026, 1, 5).astimezone().timestamp())
    Path(name).write_text(f"{NOTE}\n\nWatered today.\n")
    memory.import_file(Path(name), embed=False)
    assert files_holding(home, "zebra4471") == [] and stored(memory) == "Watered today."


def test_a_section_that_cant_be_told_keeps_out_all_that_the_store_lacks(memory, home):
    path = Path("site.html")
    forgotten_in(2, memory, path, [("Probes sit at 45 cm in the loam.", None), ("Gate | zebra4471", None)], [1])
    path.write_text("<p>Probes sit at 45 cm in the loam.</p><table><tr><td>Gate<td>zebra4471<tr><td>a<td>b</table>")
    memory.import_file(path, embed=False)
    assert files_holding(home, "zebra4471") == [] and "Probes sit" in stored(memory)
