import traceback

import pytest

from memoranda import Memory
from memoranda.errors import InputError
from support.annotated import annotated
from support.papers import make_paper
from support.servers import closed_url
from support.zotero import KEY, Zotero

NESTS = make_paper("Cuckoos in magpie nests", "We watched the nests daily.", "The sample size was 48 nests.", year=2014)
KINDS = {"desktop": {}, "newer desktop": {"server_id": "s1"}, "web": {"web": True}}
every_kind = pytest.mark.parametrize("zotero", KINDS, indirect=True)


@pytest.fixture
def zotero(request, tmp_path):
    with Zotero(tmp_path / "Zotero data", **KINDS[getattr(request, "param", "desktop")]) as server:
        yield server


@pytest.fixture
def memory(zotero, home):
    with Memory(home, **zotero.settings) as memory:
        yield memory


@pytest.fixture
def sync(memory, zotero):
    def sync(*collection, **options):
        zotero.requests.clear(), zotero.sent.clear()
        return memory.import_zotero(*collection, embed=False, **options)

    return sync


@pytest.fixture
def paper(zotero):
    return zotero.paper("Cuckoos in magpie nests", pdf=NESTS, extra="Citation Key: soler14\nDOI: 10.1000/nests")


def notes(memory):
    return [(note.page, note.passage, note.text) for note in memory.annotations()]


@every_kind
def test_items_come_with_their_files_collections_tags_and_notes(memory, zotero, sync, paper):
    methods = zotero.collection("Methods", zotero.collection("Thesis"))
    zotero.edit(paper, collections=[methods], tags=[{"tag": "to read"}, {"tag": "Brood parasitism", "type": 1}])
    zotero.highlight(paper, "The sample size was 48 nests.", "Too <b>few</b>, p < .05", page=2)
    zotero.add("note", parentItem=paper, note="<div><p>Ask Bo &amp; Ana.</p><p>Then cite.</p></div>")
    zotero.add("note", note="<p>Book the ferry.</p>")
    zotero.paper("Kiln firing", "Lee", 2019)
    zotero.paper("In the bin", deleted=1)

    receipt = sync()

    kiln, nests = memory.library()
    assert (receipt.found, receipt.notes, kiln.has_text) == (2, 3, False)
    assert (nests.key, nests.label, nests.doi, nests.pages) == ("soler14", "Soler 2014", "10.1000/nests", 2)
    assert nests.tags == ("to read", "Thesis", "Methods", "Thesis/Methods")
    assert memory.documents.original("soler14").data == NESTS
    assert notes(memory) == [
        (None, "", "Ask Bo & Ana.\n\nThen cite."),
        (2, "The sample size was 48 nests.", "Too few, p < .05"),
    ]
    assert {hit.key for hit in memory.recall("kiln nests", within="thesis")} == {"soler14"}
    assert memory.recall("brood parasitism")[0].key == "soler14"
    assert memory.recall("ferry")[0].role == "user"


@every_kind
def test_only_what_changed_is_taken_again(memory, zotero, sync, paper):
    others = [zotero.paper(f"Study of site {number}", f"Name{number}") for number in range(120)]
    note = zotero.add("note", parentItem=paper, note="First thought")
    assert sync().found == 121

    receipt = sync()
    assert (receipt.found, receipt.documents, receipt.turns, receipt.notes) == (121, [], 0, 0)
    assert len(zotero.sent) <= 2

    for key in others[:9]:
        zotero.edit(key, publicationTitle="Ibis")
    zotero.edit(others[50], title="Something else altogether", date="2020", collections=[])
    zotero.edit(others[60], collections=[zotero.collection("New")])
    zotero.edit(note, note="Second thought")
    assert len(sync().documents) == 12
    assert not [path for path, _ in zotero.requests if "/file" in path]
    assert (len(memory.library()), len(memory.library("ibis")), len(memory.library("altogether 2020"))) == (121, 9, 1)
    assert [entry.label for entry in memory.documents.select("New")] == ["Name60 2014"]
    assert notes(memory) == [(None, "", "Second thought")]


def test_corrections_made_here_hold(memory, zotero, sync, paper):
    folder = zotero.collection("Drafts")
    zotero.edit(paper, tags=[{"tag": "old"}, {"tag": "unwanted"}], collections=[folder], volume="3")
    removed = zotero.paper("Kiln firing", "Lee")
    sync()
    memory.documents.edit("soler14", year=2015, key="mine", add_tags=["own"], remove_tags=["unwanted"])
    memory.documents.remove("Lee 2014")

    zotero.edit(paper, date="2016", volume="", issue="7", tags=[{"tag": "unwanted"}, {"tag": "new"}])
    zotero.edit(removed, volume="2")
    zotero.collections[folder]["name"] = "Final"
    sync()

    [entry] = memory.library()
    assert (entry.key, entry.year, entry.issue, set(entry.tags)) == ("mine", 2015, "7", {"own", "new", "Final"})
    assert entry.volume != "3"
    sync(tags=["all"])
    assert len(memory.documents.select("all")) == 1
    sync(again=True)
    assert len(memory.library()) == 2


def test_a_collection_brings_those_inside_it_and_no_other(memory, zotero, sync):
    thesis, other = zotero.collection("Thesis"), zotero.collection("Other")
    zotero.paper("Inner", "Lee", collections=[zotero.collection("Methods", thesis)])
    outer = zotero.paper("Outer", "Wu", collections=[zotero.collection("Methods", other)])
    zotero.paper("Loose", "Roy")
    with pytest.raises(InputError, match="Other/Methods or Thesis/Methods"):
        sync("methods")
    with pytest.raises(InputError, match="Did you mean Thesis"):
        sync("Theses")

    assert sync("thesis").documents == ["lee2014inner"]
    zotero.edit(outer, collections=[thesis])
    assert sync("Thesis").documents == ["wu2014outer"]
    assert (sync().documents, sync("Other").deleted) == (["roy2014loose"], [])


@every_kind
def test_what_was_deleted_there_stays_until_it_is_dropped(memory, zotero, sync, paper):
    mark, bare = zotero.highlight(paper, "We watched the nests daily."), zotero.paper("Kiln firing", "Lee")
    sync()
    memory.documents.annotate("soler14", "Written here")
    memory.documents.edit("soler14", year=2015)
    del zotero.items[mark]
    zotero.edit(bare, deleted=1)

    assert sync().deleted == (deleted := sync().deleted)
    assert ([held.kind for held in deleted], len(memory.library()), len(notes(memory))) == (["note", "work"], 2, 2)
    assert memory.drop_deleted([held.id for held in deleted]) == 2
    assert (len(memory.library()), notes(memory), sync().deleted) == (1, [(None, "", "Written here")], [])

    zotero.edit(paper, deleted=1)
    memory.drop_deleted([held.id for held in sync().deleted])
    assert memory.library() == []
    zotero.edit(paper, deleted=0)
    sync()
    assert [(entry.year, entry.pages) for entry in memory.library()] == [(2015, 2)]
    assert notes(memory) == [(None, "", "Written here")]


def test_merging_duplicates_in_zotero_loses_nothing(memory, zotero, sync, paper):
    twin = zotero.paper("Cuckoos in magpie nests", DOI="10.1000/nests")
    note = zotero.add("note", parentItem=twin, note="Keep this")
    sync()
    zotero.edit(note, parentItem=paper)
    zotero.edit(twin, deleted=1)
    assert sync().deleted == []
    assert (len(memory.library()), notes(memory)) == (1, [(None, "", "Keep this")])


def test_forgotten_stays_forgotten_through_edits_and_an_export(memory, zotero, sync, paper, tmp_path):
    other = zotero.paper("Kiln firing", "Lee", abstractNote="Fired in room 4471.")
    note = zotero.add("note", parentItem=other, note="The door code is 4471")
    zotero.highlight(paper, "The sample size was 48 nests.", page=2)
    sync()
    memory.forget(session=memory.documents.get("soler14").session)
    memory.forget(matching="4471")
    zotero.edit(paper, title="Cuckoos, revised")
    zotero.edit(note, note="The door code is still 4471")
    zotero.edit(other, abstractNote="Fired twice in room 4471.")
    zotero.add("note", parentItem=other, note="Again: 4471")

    sync()
    exported = "\n".join(memory.export())
    assert not [word for word in ("uckoo", "sample size", "door code", "Again", "in room") if word in exported]
    (tmp_path / "all.jsonl").write_text(exported)
    with Memory(tmp_path / "other", **zotero.settings) as restored:
        restored.import_file(tmp_path / "all.jsonl", embed=False)
        zotero.edit(paper, volume="2")
        restored.import_zotero(embed=False)
        assert ([entry.label for entry in restored.library()], notes(restored)) == (["Lee 2014"], [])


def test_a_file_that_arrives_or_is_annotated_later_is_read(memory, zotero, sync):
    file = zotero.files[zotero.attach(zotero.paper("Cuckoos in magpie nests"), None)]
    assert "Full Text é.pdf" in sync().warnings[0]
    file.write_bytes(NESTS)
    sync()
    file.write_bytes(annotated(NESTS, (2, "48 nests", "")))
    sync()
    assert ([entry.pages for entry in memory.library()], notes(memory)) == ([2], [(2, "48 nests", "")])


def test_a_paper_that_came_from_a_folder_is_the_same_work(memory, zotero, sync, paper, tmp_path):
    (tmp_path / "nests.pdf").write_bytes(NESTS)
    [key] = memory.import_file("nests.pdf", embed=False).documents
    assert sync().documents == [key]
    zotero.edit(paper, deleted=1)
    memory.drop_deleted([held.id for held in sync().deleted])
    assert [entry.path for entry in memory.library()] == [str(tmp_path / "nests.pdf")]


def test_one_line_says_what_to_do(memory, zotero, sync):
    zotero.enabled = False
    with pytest.raises(InputError, match=r"^[^\n]*Allow other applications[^\n]*$"):
        sync()
    with Memory(zotero_url=f"{closed_url()}/api") as closed, pytest.raises(InputError, match="Open Zotero"):
        closed.import_zotero()
    zotero.enabled, zotero.faults["/collections"] = True, (200, {"Content-Type": "text/html"}, b"<p>Hello")
    with pytest.raises(InputError, match="isn't Zotero's API"):
        sync()
    with pytest.raises(InputError, match="owner"):
        memory.for_project("default", "ann").import_zotero()


@pytest.mark.parametrize("zotero", ["web"], indirect=True)
def test_the_key_goes_to_the_api_alone(memory, zotero, sync, paper, tmp_path):
    sync()
    assert KEY not in str([zotero.store.requests[0], [path for path, _ in zotero.requests], *memory.export()])

    zotero.faults["/collections"] = (302, {"Location": f"{zotero.store.url}/elsewhere"}, b"")
    with pytest.raises(InputError, match="HTTP 302"):
        sync()
    assert len(zotero.store.requests) == 1
    wrong = KEY[::-1]
    with Memory(**zotero.settings | {"zotero_api_key": wrong}) as other, pytest.raises(InputError) as refused:
        other.import_zotero()
    assert "refused the key" in str(refused.value)
    assert wrong not in "".join(traceback.format_exception(refused.value))


@pytest.mark.parametrize("zotero", ["web"], indirect=True)
def test_the_web_api_under_strain(memory, zotero, sync, paper, tmp_path):
    zotero.faults = {"/items": (429, {"Retry-After": "0.01"}, b""), "/file": (500, {}, b"")}
    assert (sync().skipped, memory.library()[0].has_text) == (1, False)
    assert (sync().skipped, memory.library()[0].has_text) == (0, True)

    zotero.faults = {"/items": (429, {"Retry-After": "3600"}, b"")}
    with pytest.raises(InputError, match="60 minutes"):
        sync()

    (tmp_path / "private.pdf").write_bytes(make_paper("A private letter"))
    zotero.attach(zotero.paper("Kiln firing", "Lee"), b"%PDF")
    zotero.faults = {"/file": (302, {"Location": (tmp_path / "private.pdf").as_uri()}, b"")}
    sync()
    assert not memory.documents.get("Lee 2014").has_text
