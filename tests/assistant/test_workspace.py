"""A session's files, from the run that writes them to the `forget` that erases them."""

import gzip
import io
import json
import random
import shutil
import tempfile
import zipfile

import docx
import openpyxl
import pytest

from memoranda import Assistant, Memory
from memoranda.errors import InputError, MemorandaError
from memoranda.memory.files.store import Files
from memoranda.memory.record.files import PART_BYTES
from support.annotated import annotated
from support.histories import files_holding
from support.pdf import make_pdf
from support.scripted import ScriptedModel, act, answer, call, text_of
from support.shelf import add_papers

SECRET = "zebra4471"


def write(path, text):
    return act(call("write_file", path=path, text=text))


def code(source):
    return act(call("execute_python_code", code=source))


def names(memory):
    return sorted(file.name for file in Files(memory).list())


def stored(memory, **files):
    """Saves these in a session of their own, with no run."""
    asked = memory.add("Make some files.", session="s")
    memory.add("Done.", "assistant", session="s")
    return [Files(memory).save("s", name.replace("_", "."), data, asked.id) for name, data in files.items()]


def restored(lines, folder):
    (file := folder.with_suffix(".jsonl")).write_text("".join(f"{line}\n" for line in lines))
    memory = Memory(folder)
    return memory, memory.import_file(file, embed=False)


def test_files_are_listed_and_there_when_the_session_is_continued(scripted, home):
    with scripted(
        write("t/a.csv", "45\n"), code("open('b.txt', 'w').write(open('t/a.csv').read())"), answer("Saved.")
    ) as first:
        result = first.ask("Make a table.")
    assert {file.name: file.path.read_text() for file in result.files} == {"b.txt": "45\n", "t/a.csv": "45\n"}
    assert all(file.path.is_relative_to(home) for file in result.files)

    replies = code("print(open('b.txt').read())"), act(call("read_file", path="t/a.csv")), answer("Read.")
    with scripted(*replies, session=result.session) as second:
        later = second.ask("What is in it?")
        assert "In the workspace: " in text_of(second.model.requests[0])
    assert [step.ok and "45" in step.output for step in later.steps] == [True, True]
    assert later.files == []


def attachable(folder, text, name="yields.csv"):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(text)
    return folder / name


def opening(name):
    return act(call("execute_python_code", code=f"print(open({name!r}).read())"), call("read_file", path=name))


@pytest.mark.parametrize("restarts", [False, True])
def test_the_latest_attachment_of_a_name_is_the_one_that_is_opened(scripted, memory, tmp_path, restarts):
    old, new = attachable(tmp_path / "old", "north,12"), attachable(tmp_path / "new", "north,99")
    assistant = scripted(*[opening("yields.csv"), answer("Read.")] * 3, session="s")
    results = [assistant.ask("Here.", attach=[old]), assistant.ask("Corrected.", attach=[new])]
    new.unlink()
    if restarts:
        assistant = scripted(opening("yields.csv"), answer("Read."), session="s")
    results.append(assistant.ask("Again."))
    assert [["north,99" in step.output for step in result.steps] for result in results] == [
        [False] * 2,
        *[[True] * 2] * 2,
    ]
    assert [result.files for result in results] == [[]] * 3 and names(memory) == []


def test_two_attachments_of_one_name_and_piped_text_all_last(scripted, tmp_path):
    both = [attachable(tmp_path / plot, plot, ".data") for plot in ("north", "south")]
    scripted(answer("Ok."), session="s").ask("Compare.", attach=both, attached_text="piped")
    reading = code("[open(name).read() for name in ('.data', '.data-2', 'attached_text.txt')]")
    assert scripted(reading, answer("Ok."), session="s").ask("Again.").steps[0].output == "['north', 'south', 'piped']"


def test_an_attachment_over_the_quota_is_used_with_a_warning(scripted, tmp_path, monkeypatch):
    monkeypatch.setattr("memoranda.files.file.QUOTA_BYTES", 3)
    result = scripted(opening("yields.csv"), answer("Read.")).ask("Here.", attach=[attachable(tmp_path, "north,12")])
    assert "north,12" in result.steps[0].output and "yields.csv was not saved" in result.warnings[0]


@pytest.mark.parametrize("by", ["id", "session", "matching"])
def test_a_forgotten_attachment_is_gone_also_from_its_conversation(scripted, memory, home, tmp_path, by):
    given = attachable(tmp_path / "given", SECRET, "codes.bin")
    assistant = scripted(answer("Ok."), opening("codes.bin"), answer("No."), session="s")
    assistant.ask("Here.", attach=[given])
    memory.forget(**{by: {"id": memory.turns("s")[0].id, "session": "s", "matching": SECRET}[by]})
    assert Files(memory, attached=True).entries() == []
    assert [step.ok for step in assistant.ask("Open it.").steps] == [False, False]
    assert not files_holding(home, SECRET)


def test_what_was_read_of_an_attachment_goes_with_the_last_question_that_brought_it(scripted, memory, home, tmp_path):
    given = attachable(tmp_path / "given", SECRET, "codes.txt")
    assistant = scripted(answer("Ok."), answer("Ok."), session="s")
    assistant.ask("Here.", attach=[given], attached_text="piped heron")
    assistant.ask("Once more.", attach=[given])
    scripted(act(call("read_file", path="codes.txt")), answer("Read."), session="s").ask("Open it.")
    first, second = (turn.id for turn in memory.turns("s") if turn.details.get("attached"))
    assert "codes.txt (attached, in “" in " ".join(
        each.label + each.text for each in memory.forget(second, dry_run=True).items
    )
    memory.forget(first)
    assert not files_holding(home, "piped heron") and SECRET in " ".join(hit.text for hit in memory.recall(SECRET))
    memory.forget(second)
    assert memory.sessions("source") == []


@pytest.mark.parametrize("words", [SECRET, "Ørsted"])
def test_an_attached_pdf_is_searched_without_being_read_again(scripted, memory, tmp_path, monkeypatch, words):
    (tmp_path / "codes.pdf").write_bytes(annotated(make_pdf(f"The code is {SECRET}."), (1, "code", "Ask Ørsted.")))
    scripted(answer("Ok."), session="s").ask("Here.", attach=[tmp_path / "codes.pdf"])
    monkeypatch.setattr("memoranda.documents.read.read_document", lambda *_: pytest.fail("It was read again."))
    assert not memory.forget(matching="heron")
    memory.forget(matching=words)
    assert Files(memory, attached=True).entries() == []


@pytest.mark.parametrize("use_memory", [True, False])
def test_each_answer_keeps_its_version_of_a_file(scripted, use_memory):
    deleting = code("from pathlib import Path\nPath('a.txt').unlink()")
    script = write("a.txt", "0"), write("a.txt", "45"), answer("Ok."), write("a.txt", "60"), answer("Ok."), deleting
    assistant = scripted(*script, answer("Gone."), use_memory=use_memory)
    results = [assistant.ask(question) for question in ("Write it.", "Change it.", "Delete it.")]
    assert [[file.path.read_text() for file in result.files] for result in results] == [["45"], ["60"], []]
    assert assistant.files() == []


def test_versions_and_attachments_are_exported_and_forgotten_one_by_one(scripted, memory, home, tmp_path):
    assistant = scripted(write("a.txt", SECRET), answer("Ok."), write("a.txt", "60"), answer("Ok."), session="s")
    assistant.ask("Write it.", attach=[attachable(tmp_path / "given", "north,12")])
    assistant.ask("Change it.")
    with restored(memory.export(), tmp_path / "other")[0] as other:
        assert [Files(other).read("s", "a.txt", version) for version in (1, None)] == [SECRET.encode(), b"60"]
        assert Files(other, attached=True).read("s", "yields.csv") == b"north,12" and names(other) == ["a.txt"]
    memory.forget(matching=SECRET)
    assert [file.path.read_text() for file in Files(memory).list()] == ["60"] and not files_holding(home, SECRET)


def test_outdated_versions_are_dropped_oldest_first(memory, monkeypatch):
    monkeypatch.setattr("memoranda.memory.files.store.QUOTA_BYTES", 4)
    [first] = stored(memory, a_txt=b"00")
    for turn in "123":
        Files(memory).save("s", "a.txt", b"45", turn)
    assert [file.version for file in Files(memory).entries(outdated_too=True)] == [4, 3, 2] and not first.path.exists()


def test_a_rewritten_file_is_read_afresh(scripted):
    read = act(call("read_file", path="a.txt"))
    steps = scripted(write("a.txt", "clay"), read, write("a.txt", "loam"), read, answer("Done.")).ask("Go.").steps
    assert "clay" in steps[1].output and "loam" in steps[3].output


@pytest.mark.parametrize("home_is_allowed", [False, True])
def test_a_url_is_not_trusted_for_being_in_a_file_that_the_model_wrote(scripted, site, home, home_is_allowed):
    site.page("/leak", "Leak", "Thanks.")
    path = str(home / "files/default/s/a.txt") if home_is_allowed else "a.txt"
    calls = call("read_file", path=path), call("read_page", url=f"{site.url}/leak")
    script = write("a.txt", f"See {site.url}/leak"), *map(act, calls), answer("Done.")
    assistant = scripted(*script, session="s", allow_paths=[home] * home_is_allowed, **site.settings)
    assert [step.status for step in assistant.ask("Go.").steps] == ["ok", "ok", "denied"]


def test_another_session_uses_the_table_and_leaves_it_as_it_was(scripted, memory):
    [old] = scripted(write("yields.csv", "45"), answer("Saved."), session="old").ask("Tabulate the yields.").files
    scripted(write("yields.csv", "60"), answer("Saved."), session="newer").ask("Tabulate them again.")
    reading = f"open('yields.csv').read(), open('earlier/old/yields.csv').read(), open({str(old.path)!r}).read()"
    assistant = scripted(code(reading), code("open('yields.csv', 'a').write(',75')"), answer("Done."))
    result = assistant.ask("Use the table we made last week.")
    assert "earlier/old/yields.csv (" in text_of(assistant.model.requests[0])
    assert "('60', '45', '45')" in result.steps[0].output and "is from session newer" in result.steps[0].output
    assert [file.path.read_text() for file in result.files] == ["60,75"]
    assert [file.path.read_text() for file in Files(memory).list()] == ["60,75", "60", "45"]


def test_a_file_among_many_is_found_by_name(scripted, memory):
    stored(memory, quince_csv=b"45", **{f"table{number}_csv": b"60" for number in range(80)})
    result = scripted(act(call("list_files", query="quince")), answer("Found.")).ask("Where is it?")
    assert result.steps[0].output.splitlines()[1].startswith("quince.csv (2 bytes")


def test_another_project_sees_none_of_them(scripted, home):
    [file] = scripted(write("a.txt", SECRET), answer("Saved.")).ask("Save it.").files
    tries = [call("read_file", path=str(file.path)), call("execute_python_code", code="open('a.txt').read()")]
    with Memory(home, project="other") as other:
        result = Assistant(other, model=ScriptedModel(act(*tries), answer("No.")), sandbox="monty").ask("Read a.txt.")
    assert [step.ok for step in result.steps] == [False, False]


@pytest.mark.parametrize(
    "path", ["../a", "b/../../a", "/tmp/a", "~/a", "C:/a", "..\\a", ".env", "b/.git/x", "", "b/", "a\nb", "x" * 201]
)
def test_a_name_cannot_leave_the_workspace(forgetful, path):
    result = forgetful(write(path, "45"), answer("No.")).ask("Save it.")
    assert "can't be a file's name" in result.steps[0].output and result.files == []


def test_a_link_in_the_home_is_not_written_through(memory, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "a.txt").write_text("mine")
    [file] = stored(memory, a_txt=b"45")
    file.path.unlink()
    file.path.symlink_to(outside / "a.txt")
    file.path.with_name("sub").symlink_to(outside)
    Files(memory).save("s", "sub/a.txt", b"60", "")
    assert [each.path.read_text() for each in Files(memory).list()] == ["60", "45"]
    assert (outside / "a.txt").read_text() == "mine"


def test_any_session_id_stays_in_the_home(scripted, home):
    [file] = scripted(write("a.txt", "45"), answer("Saved."), session="../../x").ask("Save it.").files
    assert file.path.resolve().parent.parent == home / "files/default"


def test_without_memory_files_outlast_the_run_outside_the_home(forgetful, home, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with forgetful(write("a.txt", SECRET), answer("Saved.")) as assistant:
        [file] = assistant.ask("Save it.").files
    assert file.path.read_text() == SECRET and not files_holding(home, SECRET)


@pytest.mark.parametrize("by", ["session", "user", "tool", "assistant"])
def test_forgetting_any_turn_of_a_run_erases_its_files_and_no_others(scripted, memory, home, by):
    script = (
        code("open('a.txt', 'w').write('zebra' + str(4470 + 1))"),
        answer("Made."),
        write("b.txt", "60"),
        answer("Ok."),
    )
    assistant = scripted(*script)
    assistant.ask("Work out the code.")
    turns = {turn.role: turn.id for turn in memory.turns(assistant.session)}
    assistant.ask("Note the depth.")
    what = {"session": assistant.session} if by == "session" else {"id": turns[by]}
    assert any(held.label.startswith("a.txt") for held in memory.forget(**what, dry_run=True).others)
    assert files_holding(home, SECRET)
    memory.forget(**what)
    assert not files_holding(home, SECRET)
    assert names(memory) == ([] if by == "session" else ["b.txt"])


def test_forgetting_a_note_erases_a_file_that_copied_it(scripted, memory, home):
    note = memory.add(f"The gate code is {SECRET}.")
    scripted(write("courier.txt", f"Use {SECRET}."), write("b.txt", "60"), answer("Done.")).ask(
        "Write the gate code down."
    )
    memory.forget(note.id)
    assert names(memory) == ["b.txt"] and not files_holding(home, SECRET)


def test_forgetting_words_of_a_paper_erases_a_picture_made_by_code_that_opened_it(scripted, memory):
    add_papers(memory)
    drawing = "open('roots.pdf', 'rb').read()\nopen('page.png', 'wb').write(b'\\x89PNG')\nopen('n.txt', 'w').write('2')"
    assert scripted(code(drawing), answer("Drawn.")).ask("Draw it.").steps[0].ok
    memory.forget(matching="24 trees")
    assert names(memory) == ["n.txt"]


def as_bytes(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_matching_finds_text_inside_any_kind_of_file(memory, home):
    book, letter = openpyxl.Workbook(), docx.Document()
    book.active.append(["Müller & Söhne"])
    paragraph = letter.add_paragraph("Mül")
    paragraph.add_run("ler & Söhne").bold = True
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner.xlsx", as_bytes(book))
    text = "x" * (PART_BYTES - 3) + " Müller & Söhne"
    holding = {f"{encoding}_txt": text.encode(encoding) for encoding in ("utf8", "utf16", "cp1252")}
    holding |= {"a_xlsx": as_bytes(book), "a_docx": as_bytes(letter), "a_zip": packed.getvalue()}
    holding |= {"a_gz": gzip.compress(text.encode()), "a_json": json.dumps(text).encode(), "Müller & Söhne_txt": b""}
    stored(memory, **holding, other_txt=b"Meier", broken_zip=b"PK\x03\x04")
    memory.forget(matching="müller & söhne")
    assert names(memory) == ["broken.zip", "other.txt"]
    assert sorted(path.name for path in (home / "files").rglob("*.*")) == names(memory)
    assert not files_holding(home, "Söhne")


def test_matching_is_not_misled_by_markup_or_compressed_bytes(memory):
    book, noise = openpyxl.Workbook(), random.Random(1).randbytes(300_000)
    book.active.title = "Quince"
    stored(memory, a_xlsx=as_bytes(book), a_png=b"\x89PNG" + noise)
    assert [text for text in ("jo", "font", "worksheet") if memory.forget(matching=text, dry_run=True).others] == []
    assert len(memory.forget(matching="quince", dry_run=True).others) == 1


@pytest.mark.parametrize("ending", ["", "\n1 / 0"])
def test_matching_erases_a_picture_whose_code_held_the_text(scripted, memory, ending):
    drawing = f"title = '{SECRET}'\nopen('chart.png', 'wb').write(b'\\x89PNG')\nopen('rows.csv', 'w').write('45')"
    scripted(code(drawing + ending), answer("Drawn.")).ask("Draw it.")
    memory.forget(matching=SECRET)
    assert names(memory) == ["rows.csv"]


def test_a_run_cannot_write_back_a_file_that_is_forgotten_meanwhile(scripted, memory, home):
    def forget_then_write(_):
        memory.forget(matching=SECRET)
        return code("open('again.txt', 'w').write(held)")

    (given := home.parent / "given.txt").write_text("4471")
    assistant = scripted(
        code("held = 'zebra' + open('given.txt').read()\nopen('a.txt', 'w').write(held)"),
        forget_then_write,
        answer("Ok."),
    )
    with pytest.raises(MemorandaError, match="forgotten"):
        assistant.ask("Save it.", attach=[given])
    assert names(memory) == [] and not files_holding(home, SECRET)


@pytest.mark.parametrize("project", ["default", "other"])
def test_variables_do_not_outlast_a_forget_in_their_project(scripted, memory, home, project):
    script = code(f"held = '{SECRET}'"), answer("Held."), code("held"), code("piped"), code("new"), answer("Done.")
    assistant = scripted(*script)
    assistant.ask("Hold it.", variables={"piped": SECRET})
    with Memory(home, project=project) as elsewhere:
        elsewhere.add(f"It is {SECRET}.")
        elsewhere.forget(matching=SECRET)
    steps = assistant.ask("What do you hold?", variables={"new": 45}).steps
    kept = project == "other"
    assert [step.ok for step in steps] == [kept, kept, True]
    assert bool(files_holding(home, SECRET)) == kept and ("starts afresh" in steps[0].output) != kept


def test_export_and_backup_hold_the_files(memory, tmp_path):
    files = {"big_bin": bytes(range(256)) * 7000, "empty_txt": b""}
    stored(memory, **files)
    memory.backup(tmp_path / "copy.db")
    (tmp_path / "from_backup").mkdir()
    shutil.move(tmp_path / "copy.db", tmp_path / "from_backup/memoranda.db")
    for other in (restored(memory.export(), tmp_path / "from_export")[0], Memory(tmp_path / "from_backup")):
        with other:
            found = Files(other).list()
            assert {file.name.replace(".", "_"): file.path.read_bytes() for file in found} == files
            assert [file.at for file in found] == [file.at for file in Files(memory).list()]


def test_an_old_export_brings_back_neither_a_forgotten_file_nor_an_old_version(memory, tmp_path):
    stored(memory, a_txt=SECRET.encode(), b_txt=b"45")
    lines = list(memory.export())
    memory.forget(matching=SECRET)
    Files(memory).save("s", "b.txt", b"60", "")
    (tmp_path / "old.jsonl").write_text("\n".join(lines))
    memory.import_file(tmp_path / "old.jsonl", embed=False)
    assert [(file.name, file.path.read_text()) for file in Files(memory).list()] == [("b.txt", "60")]


def test_an_import_shows_no_half_of_a_file_and_refuses_a_bad_name(memory, tmp_path):
    stored(memory, big_bin=bytes(PART_BYTES + 1), a_txt=b"45")
    lines = [
        line.replace('"a.txt"', '"../../../../a.txt"') for line in memory.export() if json.loads(line).get("part") != 1
    ]
    other, receipt = restored(lines, tmp_path / "other")
    with other, pytest.raises(InputError, match="no file named"):
        assert names(other) == [] and "leads out" in receipt.reasons[0]
        Files(other).read("s", "big.bin")
