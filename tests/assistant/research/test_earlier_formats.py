"""Tables and reports as formats 1 and 2 stored them."""

import json

import pytest

from memoranda.assistant.research.stored import open_report, reports
from memoranda.assistant.tables.stored import open_table, set_cell, tables
from memoranda.memory.citations.upgrade import upgrade
from memoranda.memory.journal import Journal
from memoranda.memory.reviews.upgrade import give_ids
from support.researcher import add_trial
from support.review import Review

QUOTE = "We followed 48 plots."
SOURCE = {"marker": "1", "url": "library:alder", "title": "Mulch", "quote": QUOTE, "verified": True, "page": 2}
SOURCE["key"] = "alder"
MARKDOWN = "# Plots\n\n## Size\n\nIt had 48 plots [1].\n\n## Sources\n\n- [1] Mulch"
BLOCKS = [
    {"kind": "title", "spans": [{"text": "Plots"}]},
    {"kind": "heading", "spans": [{"text": "Size"}]},
    {
        "kind": "paragraph",
        "spans": [{"text": "It had 48 plots "}, {"text": "[1, p. 2]", "style": "citation", "number": 1}, {"text": "."}],
    },
    {"kind": "heading", "spans": [{"text": "References"}]},
    {"kind": "reference", "spans": [{"text": "Mulch"}], "number": 1},
]


def old_turns(work, version, report):
    cell = {"value": "48", "quote": QUOTE, "page": 2, "verified": True, "note": None, "column": "size; in plots"}
    filled = {"table": "cell", "cell": cell | {"work": work, "version": version}, "sources": [SOURCE], "read": [work]}
    return [
        ("user", "Tabulate size; in plots in review", {"table": "request"}),
        ("assistant", f"Alder 2019, size; in plots: 48 [1]\n“{QUOTE}”", filled),
        ("user", "How large?", {"research": "topic", "within": ["alder"]}),
        ("assistant", MARKDOWN, {"research": "report", "sources": [SOURCE]} | report),
    ]


@pytest.mark.parametrize("report", [{}, {"report": {"title": "Plots", "blocks": BLOCKS}}, {"report": {"blocks": [7]}}])
@pytest.mark.parametrize("exported", [False, True])
def test_they_get_ids_and_can_be_corrected_and_revised(memory, tmp_path, report, exported):
    entry, ids = add_trial(memory, tmp_path, "Alder", 2019, 48, 31), []
    with (tmp_path / "old.jsonl").open("w", encoding="utf-8") as file:
        for place, (role, text, details) in enumerate(old_turns(entry.session, entry.version, report)):
            details |= {"uses": ids[:1]}
            ids.append(
                f"{place:016x}" if exported else Journal(memory).write("old", text, role=role, details=details).id
            )
            print(
                json.dumps({"session": "old", "role": role, "text": text, "uid": ids[-1], "details": details}),
                file=file,
            )
    if exported:
        memory.import_file(tmp_path / "old.jsonl", embed=False)
    else:
        with memory.record.write() as tx:
            upgrade(tx)
            give_ids(tx)

    [table], [listed] = tables(memory), reports(memory)
    [row] = open_table(memory, table.id).rows
    assert [(name, cell.value, cell.verdict) for name, cell in row.cells.items()] == [
        ("size; in plots", "48", "unchecked")
    ]
    text = open_report(memory, listed.id).markdown()
    assert text.startswith("# Plots\n\n## Size\n\nIt had 48 plots [1, p. 2].\n\n## References\n\n**[1]** Ann Alder")
    set_cell(memory, table.id, "alder", "size; in plots", "84")
    assert len(open_report(memory, listed.id).outdated) == 1
    draft = {"sections": [{"heading": "More", "text": "Plots were followed {48 plots}."}]}
    assert Review(memory).revise(listed.id, [], draft).report.version == 2
