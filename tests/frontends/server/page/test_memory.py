"""Browsing, importing and forgetting on the page, and the shell around its views."""

import json
import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from memoranda.memory.recall.meaning import SMALL_BACKLOG
from support.browsing import WELCOME, ZONE, ask, choose, downloaded, drop, go, overflows, pick, press, visit
from support.scripted import answer
from support.serving import add_fact, history

PROBE, STARTER = "The moisture probe is at 45 cm.", "My sourdough starter smells of acetone."
MARCH, APRIL = datetime(2026, 3, 2, 12, tzinfo=UTC), datetime(2026, 4, 8, 12, tzinfo=UTC)


def load(memory, folder, *turns):
    (folder / "turns.jsonl").write_text("\n".join(map(json.dumps, turns)))
    memory.import_file(folder / "turns.jsonl")


def search(page, query):
    go(page, "Timeline")
    page.get_by_label("Search memory").fill(query)


def test_the_timeline_is_searched_from_the_keyboard(page, memory):
    memory.add(PROBE, session="probe", at=MARCH)
    memory.add(STARTER, session="a/b c", at=APRIL)
    page.keyboard.press("Control+k")
    expect(page.locator(".results h2")).to_have_text(["April 2026", "March 2026"])
    expect(page.get_by_label("Search memory")).to_be_focused()
    page.keyboard.type("sourdough")
    expect(page.locator(".row .passage")).to_have_text([STARTER])
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".named")).to_have_text(STARTER)
    search(page, "quantum chromodynamics")
    expect(page.get_by_text("Nothing found")).to_be_visible()


def test_a_search_leads_to_more_hits_then_to_the_passage_and_back_to_the_same_place(page, memory, tmp_path):
    filler = "\n\n".join(
        f"Step {number} is to wait for rain and then to look at the sky again." for number in range(40)
    )
    long = f"{filler}\n\n1. The **mulch** under the [pear](https://example.org/a) has rotted.\n\n{filler}"
    turns = [{"session": f"s{bed}", "text": f"Bed {bed} has mulch of {bed * 7} litres."} for bed in range(30)]
    load(memory, tmp_path, *turns, {"session": "long", "role": "assistant", "text": long})
    search(page, "mulch")
    expect(page.locator(".row")).to_have_count(20)
    page.get_by_role("button", name="Show more").press("Enter")
    expect(page.locator(".row").nth(20)).to_be_focused()
    hit = page.locator(".row", has_text="has rotted")
    hit.scroll_into_view_if_needed()
    assert page.locator(".row").count() > 20
    place = page.locator("main").evaluate("main => main.scrollTop")
    hit.evaluate("link => (link.focus({ preventScroll: true }), link.click())")
    expect(page.locator("mark", has_text="has rotted")).to_be_in_viewport()
    assert "rotted" not in page.url
    page.reload()
    expect(page.locator("mark").first).to_be_visible()
    page.go_back()
    expect(hit).to_be_focused()
    assert page.locator("main").evaluate("main => main.scrollTop") == place > 0


def test_yesterday_is_the_browsers_and_lists_each_conversation_once(page, memory):
    today = datetime.now(ZoneInfo(ZONE)).replace(hour=0, minute=0, second=0)
    for text, minutes in (("Too early.", -1441), ("First.", -1439), ("Last.", -1)):
        memory.add(text, session=text, at=today + timedelta(minutes=minutes))
    memory.add("And more.", session="Last.", at=today - timedelta(seconds=30))
    search(page, "yesterday")
    expect(page.locator(".row b")).to_have_text(["Last.", "First."])


def test_every_match_is_listed_and_only_the_ticked_ones_go(page, memory, tmp_path):
    texts = [*(f"Ann watered bed {bed}." for bed in range(60)), "We are planning the rows."]
    load(memory, tmp_path, *({"session": f"s{place}", "text": text} for place, text in enumerate(texts)))
    search(page, "Ann")
    press(page, "Forget these words…")
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_text("Ann watered")).to_have_count(60)
    dialog.get_by_label("bed 57.").uncheck()
    dialog.get_by_label("Only inside longer words").uncheck()
    expect(dialog.get_by_role("status")).to_contain_text("59 turns")
    memory.add("Ann came after the preview.", session="late")
    press(dialog, "Forget")
    expect(page.get_by_text("Forgotten.")).to_be_visible()
    left = {turn.text for session in memory.sessions() for turn in memory.turns(session.id)}
    assert left == {"Ann watered bed 57.", "We are planning the rows.", "Ann came after the preview."}


def test_what_was_just_said_can_be_forgotten(page, memory):
    for count, message in enumerate(("Hello.", "The gate's code is 7741."), 1):
        ask(page, message)
        expect(page.get_by_label("Forget this turn")).to_have_count(2 * count)
    press(page.locator(".question").last, "Forget this turn")
    press(page.get_by_role("dialog"), "Forget")
    expect(page.locator(".question")).to_have_text(["Hello."])
    assert "code is 7741" not in "".join(memory.export())

    press(page, "Forget this session")
    press(page.get_by_role("dialog"), "Forget")
    expect(page.get_by_text("No chats yet")).to_be_visible()


def test_a_fact_is_corrected_pinned_forgotten_and_removed(page, memory):
    add_fact(memory, "probe depth", PROBE, at=MARCH)
    go(page, "Facts")
    press(page, "Correct")
    page.get_by_label("What is true now").fill("It is at 30 cm.")
    page.keyboard.press("Enter")
    page.get_by_text("1 earlier version").click()
    expect(page.locator(".fact .passage")).to_have_text(["It is at 30 cm.", PROBE])

    press(page, "Pin")
    expect(page.locator("main h2")).to_have_text(["Pinned"])
    for choice in ("Cancel", "Forget"):
        assert [(fact.text, fact.pinned) for fact in memory.facts()] == [("It is at 30 cm.", True)]
        press(page.locator(".tools"), "Forget")
        expect(page.get_by_role("dialog")).to_contain_text("It is at 30 cm.")
        press(page.get_by_role("dialog"), choice)
    expect(page.locator("main")).not_to_contain_text("30 cm")
    assert "30 cm" not in "".join(memory.export())

    fact = add_fact(memory, "starter", STARTER)
    go(page, "Facts")
    press(page.locator(".fact", has_text=STARTER), "Remove")
    press(page.get_by_role("dialog"), "Remove")
    expect(page.locator("main")).not_to_contain_text(STARTER)
    assert memory.turn(fact.turn).text == STARTER


def test_leaving_with_imports_queued_asks_first_and_they_keep_their_project(page, server, memory):
    held, asked = [], []
    page.route("**/import?*", lambda route: held.append(route), times=1)
    page.once("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.get_by_label("Message").click()  # a browser asks only a user who has touched the page
    drop(page, "Drop to import", **{"old.jsonl": history(PROBE), "older.jsonl": history(STARTER)})
    expect(page.get_by_text("Waiting")).to_be_visible()
    with page.expect_event("dialog"):
        page.evaluate("setTimeout(() => location.reload())")
    choose(page, "Project", "default")
    held[0].continue_()
    page.go_back()
    expect(page.get_by_text("Ready to recall")).to_have_count(2)
    assert (asked, [turn.text for turn in memory.turns("imported")]) == (["beforeunload"], [PROBE, STARTER])
    assert server.memory.sessions() == []

    name, exported = downloaded(page, lambda: press(page, "Export this project"))
    assert (name, exported.decode().splitlines()) == (f"{memory.project}.jsonl", list(memory.export()))


def test_an_export_of_several_projects_asks_whether_they_stay_apart(page, server, memory):
    lines = [{"project": "soil", "session": "s", "text": PROBE}, {"project": "bread", "session": "s", "text": STARTER}]
    go(page, "Import")
    pick(page, "all.jsonl", "\n".join(map(json.dumps, lines)))
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("bread and soil|soil and bread"))
    press(page.get_by_role("dialog"), "Import")
    expect(page.get_by_text("Ready to recall")).to_be_visible()
    kept = [[turn.text for turn in server.memory.for_project(name).turns("s")] for name in ("soil", "bread")]
    assert (kept, memory.sessions()) == ([[PROBE], [STARTER]], [])


def test_a_new_project_is_listed_before_it_is_used_and_in_another_tab(page, memory):
    name = "کتاب\u200cها 👩\u200d🔬"
    choose(page, "Project", "New project…")
    page.get_by_label("Name", exact=True).fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#project b")).to_have_text(name)
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="Facts").click(modifiers=["ControlOrMeta"])
    tab = opened.value
    expect(tab).to_have_title(f"Facts · {name} · memoranda")
    choose(tab, "Project", memory.project)
    tab.reload()
    choose(tab, "Project", name)
    expect(tab.locator("#project b")).to_have_text(name)
    press(tab, "Sign out")
    expect(page.get_by_text("This memory is locked")).to_be_visible()
    tab.close()


def test_a_project_is_switched_by_choosing_and_even_while_the_server_is_away(page, server, memory):
    other = server.memory.for_project(f"{memory.project}b")  # listed next
    other.create()
    with page.expect_response("**/me?*"):
        go(page, "New chat")
    page.get_by_role("button", name="Project").press("Enter")
    for key in ("ArrowUp", "ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
        expect(page.locator("#project b")).to_have_text(memory.project)
    page.context.set_offline(True)
    page.keyboard.press("Enter")
    expect(page.locator("#project b")).to_have_text(other.project)
    page.context.set_offline(False)
    ask(page, "Where does this go?")
    expect(page.locator(".answer")).to_be_visible()
    assert (len(memory.sessions()), len(other.sessions())) == (0, 1)


def test_every_view_has_its_own_title_and_fits_a_phone_in_light_and_dark(page, memory, model):
    page.set_viewport_size({"width": 320, "height": 640})
    long = "probe" * 40
    add_fact(memory, long, f"The {long} is deep.")
    model.reply(
        answer(f"{long}\n\n```\n{long}\n```\n\n| {long} | b |\n|-|-|\n| 1 | 2 |\n\n$${'x+' * 80}1$$ or ${'y+' * 40}1$")
    )
    ask(page, f"Is the {long} deep?")
    expect(page.locator(".answer table")).to_be_visible()
    expect(page).to_have_title(re.compile("^Is the"))
    assert not overflows(page)
    for view in page.get_by_role("navigation", name="Views").get_by_role("link").all_inner_texts():
        go(page, view)
        assert (page.title(), overflows(page)) == (f"{view} · {memory.project} · memoranda", False)

    light, dark, body = "rgb(251, 250, 247)", "rgb(25, 27, 27)", page.locator("body")
    expect(body).to_have_css("background-color", light)
    page.emulate_media(color_scheme="dark")
    expect(body).to_have_css("background-color", dark)
    press(page, "Switch between light and dark")
    page.reload()
    expect(body).to_have_css("background-color", light)


def test_a_read_only_user_is_offered_only_what_they_may_do(page, server, memory):
    add_fact(memory, "probe depth", PROBE)
    visit(page, f"#token={server.memory.users.add('bo', [memory.project], read_only=True)}")
    expect(page.locator("#user")).to_have_text("bo · read-only")
    expect(page.get_by_label("Message")).to_be_hidden()
    go(page, "Facts")
    expect(page.locator(".fact .passage")).to_have_text(PROBE)
    expect(page.locator("main").get_by_role("button")).to_have_count(0)
    page.locator(".fact a").click()
    expect(page.locator(".question .label")).to_have_text("The owner (user)")
    page.locator("#project").click()
    expect(page.get_by_role("menuitem")).to_have_text([memory.project])
    page.keyboard.press("Escape")


def test_a_wrong_address_or_token_says_what_to_do_and_the_reference_lists_every_route(page, server):
    visit(page, "#/chat/absent")
    expect(page.get_by_text("Nothing here")).to_be_visible()
    page.goto(f"{server.url}/?project=typo")
    expect(page.get_by_text("No such project")).to_be_visible()
    page.goto(f"{server.url}/#token=wrong")
    expect(page.get_by_text("That token doesn't fit")).to_be_visible()
    for mistyped in ("wrong again", "clé"):
        page.get_by_label("Token").fill(mistyped)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("isn't a token")
    visit(page, f"#token={server.token}")
    expect(page.get_by_text(WELCOME)).to_be_visible()
    assert "token" not in page.url
    page.goto(f"{server.url}/docs")
    paths = server.client.get("/openapi.json").json()["paths"]
    expect(page.locator("h3 code")).to_have_text([path for path, methods in paths.items() for _ in methods])
    page.get_by_role("navigation", name="Contents").get_by_text("/forget").click()
    expect(page.locator("h3", has_text="/forget")).to_be_in_viewport()
    page.goto(server.url)


def test_signing_out_leaves_nothing_in_any_tab_its_storage_or_its_history(new_tab, server, memory):
    page, other = new_tab, new_tab.context.new_page()
    memory.add("The quince is secret.", session="quince")
    page.goto(f"{server.url}/?project={memory.project}#token={server.token}")
    page.get_by_role("link", name="The quince is secret.").click()
    page.get_by_label("Message").fill("A quince draft")
    pick(page, "quince.txt", "Unsent, which must not hold the page open.")
    go(page, "Import")
    pick(page, "quince.bin", b"\0")
    other.goto(f"{server.url}/?project={memory.project}")
    search(other, "quince")
    go(other, "Facts")
    press(other, "Sign out")
    traces = "JSON.stringify([localStorage, sessionStorage, location.href, document.documentElement.outerHTML])"

    def is_clean(tab):
        return not re.search(f"quince|{memory.project}|{server.token}", tab.evaluate(traces))

    for tab in (page, other):
        expect(tab.get_by_text("This memory is locked")).to_be_visible()
        assert is_clean(tab)
    entries = page.context.new_cdp_session(page).send("Page.getNavigationHistory")["entries"]
    assert not any("quince" in entry["title"] for entry in entries)
    page.get_by_label("Token").fill(server.memory.users.add("cy", ["cys"]))
    page.keyboard.press("Enter")
    for tab in (page, other):
        expect(tab.get_by_text(WELCOME)).to_be_visible()
        tab.go_back()
        expect(tab).to_have_url(re.compile("project=cys$"))
        search(tab, "")
        go(tab, "Import")
        assert is_clean(tab)


def test_a_search_and_an_upload_can_be_tried_again_and_waiting_passages_get_a_button(page, memory, tmp_path):
    (tmp_path / "beds.jsonl").write_text(history(*(f"Bed {bed} has mulch." for bed in range(SMALL_BACKLOG + 1))))
    memory.import_file(tmp_path / "beds.jsonl", embed=False)
    go(page, "Timeline")
    for act, then in (
        (lambda: page.get_by_label("Search memory").fill("mulch"), lambda: press(page, "Index them now")),
        (lambda: (go(page, "Import"), pick(page, "a.jsonl", history(PROBE))), lambda: None),
    ):
        page.context.set_offline(True)
        act()
        expect(page.get_by_role("alert")).to_contain_text("can't be reached")
        page.context.set_offline(False)
        press(page, "Try again")
        then()
        expect(page.get_by_text(re.compile("by meaning now|Ready to recall"))).to_be_visible()
