"""Asking on the page."""

import json
import re
import threading
from datetime import UTC, datetime

from playwright.sync_api import expect

from memoranda import Memory
from support.browsing import ask, click_twice, downloaded, drop, go, paste, pick, press, visit
from support.scripted import act, answer, call, judging
from support.serving import add_fact, events_of, install_guarded_tool, serving, until

PROBE = "The moisture probe is at 45 cm."
MARCH = datetime(2026, 3, 2, 6, tzinfo=UTC)
LONG = "\n\n".join(f"Paragraph {number} of the answer." for number in range(80))


def said(memory):
    [session] = memory.sessions()
    return [turn.text for turn in memory.turns(session.id)]


def test_an_answer_shows_its_steps_quotes_and_memories_live_and_after_a_reload(page, memory, model, site):
    memory.add(PROBE, session="probe", at=MARCH)
    url = site.page("/roots", "Apple roots", "Young trees drink from the top 30 cm of soil.")
    cited = answer("At 45 cm [M1], below the roots [1] [2].", ("M1", "at 45 cm"), (1, "the top 30 cm"), (2, "made up"))
    model.reply(act(call("read_page", url=url)), cited, cited)
    model.answering.clear()
    ask(page, f"Is the moisture probe too deep? See {url}")
    expect(page.get_by_label("Memories used")).to_contain_text(PROBE)
    expect(page.locator(".working")).to_have_text("Thinking")
    model.answering.set()

    card = page.get_by_role("dialog", name="Citation")
    for stored in (False, True):
        if stored:
            page.reload()
        expect(page.locator(".step summary")).to_contain_text(f"Read page{url}")
        for name, shown in [
            ("Citation 1, verified", "Apple roots.*the top 30 cm.*are in the source"),
            ("Citation 2, unverified", "made up.*not found"),
            ("Citation M1, verified", "Mar 2, 2026.*at 45 cm"),
        ]:
            press(page, name)
            expect(card).to_have_text(re.compile(shown))
            page.keyboard.press("Escape")
            expect(card).to_have_count(0)
    page.locator(".memory.cited").click()
    expect(page.locator(".named")).to_have_text(PROBE)


def test_an_answer_is_streamed_with_no_tick_and_visibly_replaced_when_it_is_mended(page, memory, model):
    memory.add(PROBE, session="probe", at=MARCH)
    written, ending = threading.Event(), '", "citations": [{"source": "M1", "quote": "invented"}]}'
    model.reply(
        model.streamed('{"thought": "", "final_answer": "It is **deep** [M1], ', written.wait, "I guess." + ending)
    )
    model.reply(answer("It is at 45 cm [M1].", ("M1", "at 45 cm")))
    ask(page, "How deep is the moisture probe?")
    expect(page.locator(".writing")).to_contain_text("It is deep [M1],")
    expect(page.locator(".writing strong")).to_have_text("deep")
    expect(page.locator(".cite")).to_have_count(0)
    model.answering.clear()
    written.set()
    expect(page.locator(".withdrawn")).to_contain_text(re.compile("I guess.*Withdrawn", re.DOTALL))
    model.answering.set()
    expect(page.get_by_label("Citation M1, verified")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("I guess")


def test_verdicts_follow_the_text_and_only_a_supported_claim_has_a_tick(page, memory, model):
    memory.add(f"{PROBE} The hose is green. It leaks at night.", session="probe", at=MARCH)
    said = "The probe is at **45 cm** [M1]. Some deny that it leaks at night:\n\n"
    said += "1. The hose is red. [M1]\n2. It *leaks* [M1], at night."
    cited = answer(said, ("M1", "at 45 cm"), ("M1", "The hose is green"), ("M1", "It leaks at night"))
    model.reply(cited, cited)
    model.judge = judging(contradicted=["is red"])
    model.judging.clear()
    ask(page, "What of the moisture probe and the hose?")
    expect(page.locator(".writing")).to_contain_text("The hose is red.")
    expect(page.locator(".sign")).to_have_count(0)
    model.judging.set()
    for stored in (False, True):
        if stored:
            page.reload()
        expect(page.locator(".answer li").first).to_have_text("The hose is red.M1Contradicted: the paper differs")
        expect(page.locator(".answer [href='#icon-check']")).to_have_count(2)
        expect(page.locator(".answer li").last.get_by_role("img", name="Supported")).to_be_visible()
        expect(page.locator(".claim.contradicted")).to_have_text("The hose is red")
        expect(page.locator(".answer .warning")).to_have_count(0)
    page.locator(".cite.failed").click()
    expect(page.locator(".quote-card blockquote").first).to_have_text("The hose is green")
    expect(page.get_by_role("dialog", name="Citation")).to_contain_text("Contradicted: the paper differs")
    expect(page.get_by_role("dialog", name="Citation").locator("[href='#icon-check']")).to_have_count(0)
    page.keyboard.press("Escape")


def test_a_claim_that_no_judge_answers_for_is_unchecked(page, memory, model):
    memory.add(PROBE, session="probe", at=MARCH)
    model.judge = lambda _: {}
    model.reply(answer("It is at 45 cm [M1].", ("M1", "at 45 cm")))
    ask(page, "How deep is the moisture probe?")
    expect(page.locator(".answer")).to_contain_text("1 claim is unchecked")
    expect(page.locator(".answer [href='#icon-check']")).to_have_count(0)


def test_arithmetic_stays_as_written_and_maths_is_typeset(page, model):
    model.reply(answer("So 5*4 = 20 and 6*7, with \\(a_1\\):\n\n$$\\frac{x[1]}{n}$$"))
    ask(page, "Sums?")
    expect(page.locator(".answer .prose")).to_contain_text("So 5*4 = 20 and 6*7, with")
    letter, index = (part.bounding_box() for part in page.locator(".answer msub > *").all())
    above, below = (part.bounding_box() for part in page.locator(".answer mfrac > *").all())
    assert index["y"] + index["height"] > letter["y"] + letter["height"]
    assert below["y"] >= above["y"] + above["height"]


def test_a_long_answer_comes_into_view_unless_the_user_is_reading_elsewhere(page, model):
    model.reply(answer(LONG), answer(LONG.replace("Paragraph", "Part")), answer("The third."))
    for question, start in (("One?", "Paragraph 0 of"), ("Two?", "Part 0 of")):
        ask(page, question)
        expect(page.locator(".answer").get_by_text(start)).to_be_in_viewport()
    model.answering.clear()
    ask(page, "Three?")
    expect(page.locator(".working")).to_have_text("Thinking")
    page.locator("main").evaluate("main => main.scrollTop = 0")
    model.answering.set()
    expect(page.locator(".answer")).to_have_count(3)
    expect(page.locator(".question").first).to_be_in_viewport()
    press(page, "Answer")
    expect(page.get_by_text("The third.")).to_be_in_viewport()


def test_a_double_click_sends_once_and_allows_once(page, server, memory, model):
    restarted = install_guarded_tool(server.memory.settings.home)
    model.reply(act(call("restart", service="pump"), call("restart", service="tank")))
    page.get_by_label("Message").fill("Restart both.")
    click_twice(page, page.get_by_role("button", name="Send"))
    approval = page.get_by_role("group", name="Approval")
    expect(approval).to_contain_text(re.compile("restart.*pump"))
    page.keyboard.press("Enter")  # meant for the message
    click_twice(page, approval.get_by_role("button", name="Allow once"))
    expect(approval).to_contain_text("tank")
    press(approval, "Deny")
    expect(page.locator(".answer")).to_be_visible()
    expect(page.locator(".step summary").last).to_have_text(re.compile("tank.*Denied"))
    assert (restarted.read_text(), said(memory)) == ("pump", ["Restart both.", "Noted."])


def test_stopping_leaves_each_call_its_true_state_and_a_retry_that_outlasts_a_reload(page, server, memory, model):
    restarted = install_guarded_tool(server.memory.settings.home)
    model.reply(act(call("soak", hours=60), call("restart", service="pump")))
    ask(page, "Soak, then restart.")
    expect(page.locator("[data-status=running]")).to_contain_text("soak")
    page.reload()
    press(page, "Stop")
    for stored in (False, True):
        if stored:
            page.reload()
        expect(page.locator(".step .state")).to_have_text(["Stopped", "Not run"])
        expect(page.locator(".status")).to_contain_text("Stopped.")
    press(page, "Try again")
    expect(page.locator(".question, .answer .prose")).to_have_text(["Soak, then restart.", "Noted."])
    assert (restarted.exists(), said(memory)) == (False, ["Soak, then restart.", "Noted."])


def test_a_failed_question_says_why_before_and_after_a_reload_and_is_stored_once(page, memory, model):
    model.reply(model.error(401), model.error(401, "Still wrong."))
    ask(page, "Hello?")
    expect(page.get_by_role("alert")).to_contain_text("OPENAI_API_KEY")
    with page.expect_response("**/chat/stream?*"):
        press(page, "Try again")
    expect(page.get_by_role("alert")).to_be_visible()
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("OPENAI_API_KEY")
    press(page, "Try again")
    expect(page.locator(".question, .answer .prose")).to_have_text(["Hello?", "Noted."])
    assert said(memory) == ["Hello?", "Noted."]


def test_a_providers_wait_is_counted_down(page, model):
    model.reply(model.rate_limit(40))
    ask(page, "Hello?")
    expect(page.locator(".working")).to_contain_text(re.compile(r"Trying again in 3\d s"))
    page.keyboard.press("Escape")
    expect(page.locator(".status")).to_contain_text("Stopped.")


def test_a_run_goes_on_while_the_user_is_in_another_view(page, model):
    model.answering.clear()
    ask(page, "Another?")
    page.wait_for_url(re.compile("#/chat/."))
    go(page, "Facts")
    model.answering.set()
    page.go_back()
    expect(page.locator(".question, .answer .prose")).to_have_text(["Another?", "Noted."])


def test_a_caveat_outlasts_a_reload(page, memory, model):
    memory.correct_fact(add_fact(memory, "probe depth", PROBE, at=MARCH).id, "The moisture probe is at 30 cm.")
    ask(page, "Where is the moisture probe?")
    expect(page.locator(".answer")).to_be_visible()
    caveat = page.locator(".memory .caveat").inner_text()
    page.reload()
    expect(page.locator(".memory .caveat")).to_have_text(caveat)
    assert "30 cm" in caveat


def test_a_draft_outlasts_a_change_of_view_a_reload_and_a_restart(new_tab, home, model):
    page, field = new_tab, new_tab.get_by_label("Message")
    with Memory(home, **model.settings) as memory:
        with serving(memory) as first:
            page.goto(first.link)
            field.fill("Half a thought")
            go(page, "Facts")
            go(page, "New chat")
            page.reload()
            expect(field).to_have_value("Half a thought")
            port = first.listener.getsockname()[1]
        field.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("memoranda serve")
        expect(field).to_have_value("Half a thought")
        (home / "serve-token").unlink()
        with serving(memory, port) as second:  # with a new token
            page.reload()
            expect(page.get_by_text("That token doesn't fit")).to_be_visible()
            page.get_by_label("Token").fill(second.token)
            page.keyboard.press("Enter")
            field.press("Enter")
            expect(page.locator(".question, .answer .prose")).to_have_text(["Half a thought", "Noted."])
            go(page, "New chat")
            expect(field).to_have_value("")


def test_files_are_attached_by_button_drop_and_paste(page, memory, model):
    pick(page, "picked.txt", "The valve is brass.")
    pick(page, "unwanted.txt", "The gate is open.")
    drop(page, "Drop to attach", **{"dropped.md": "The hose is green."})
    model.reply(answer("Brass [1].", (1, "valve is brass")))
    paste(page, **{"pasted.txt": "The pump is new."})
    paste(page, "The tank is full. " * 3000)
    press(page, "Remove unwanted.txt")
    ask(page, "What of the valve, hose, pump and tank?")
    expect(page.locator(".answer")).to_be_visible()
    shown = [words in model.questions[0] for words in ("is brass", "is green", "is new", "is full", "is open")]
    assert shown == [True, True, True, True, False]
    expect(page.get_by_label("Forget this turn")).to_have_count(2)
    press(page, "Citation 1, verified")
    page.get_by_role("link", name="see where").click()
    expect(page.locator("mark")).to_have_text("valve is brass")
    page.go_back()
    expect(page.locator(".question .chip")).to_have_text(["picked.txt", "dropped.md", "pasted.txt", "Pasted text.txt"])


def test_a_file_that_a_run_wrote_can_be_downloaded_then_and_later(page, model):
    buttons = page.get_by_label("Download out/clean.csv")
    for count, depth in enumerate(("45", "60"), 1):
        model.reply(act(call("write_file", path="out/clean.csv", text=depth)), answer("Saved."))
        ask(page, f"Make it {depth}.")
        expect(buttons).to_have_count(count)
    for later in (lambda: None, page.reload):
        later()
        assert [downloaded(page, buttons.nth(each).click)[1] for each in (0, 1)] == [b"45", b"60"]
    go(page, "Timeline")
    press(page, "Files")
    assert downloaded(page, buttons.click) == ("clean.csv", b"60")


def test_a_stop_leaves_the_file_and_the_text_so_far(page, model):
    ended = threading.Event()
    begun = model.streamed('{"thought": "", "final_answer": "It is saved, and ', ended.wait, 'more."}')
    model.reply(act(call("write_file", path="a.csv", text="45")), begun)
    ask(page, "Save it.")
    expect(page.locator(".writing")).to_contain_text("It is saved")
    press(page, "Stop")
    for later in (lambda: None, page.reload):
        later()
        expect(page.locator(".writing")).to_have_text(re.compile("It is saved, and.*broke off", re.DOTALL))
        expect(page.get_by_label("Download a.csv")).to_be_visible()
    ended.set()
    press(page, "Try again")
    expect(page.locator(".answer").get_by_label("Download a.csv")).to_be_visible()
    expect(page.locator(".step")).to_have_count(1)


def test_a_call_that_waits_shows_in_the_sidebar_and_the_title(page, server, model):
    install_guarded_tool(server.memory.settings.home)
    model.reply(act(call("restart", service="pump")))
    model.answering.clear()
    ask(page, "Restart it.")
    page.wait_for_url(re.compile("#/chat/."))
    go(page, "Facts")
    model.answering.set()
    expect(page).to_have_title(re.compile("^Waiting for you · Facts"))
    page.get_by_role("link", name="A call needs approval").click()
    press(page, "Deny")
    expect(page).to_have_title(re.compile("^(?!Waiting)"))


def test_a_message_that_waits_its_turn_is_shown_waiting_after_a_reload(page, server, memory, model):
    memory.add("Hello.", session="s")
    visit(page, "#/chat/s")
    expect(page.locator(".question")).to_be_visible()
    model.answering.clear()
    first = {"session_id": "s", "message": "First?", "project": memory.project}
    with server.client.stream("POST", "/chat/stream", json=first) as response:
        until("recalled", events_of(response))
    ask(page, "Second?")
    for later in (lambda: None, page.reload):
        later()
        expect(page.locator(".exchange").last).to_have_text(re.compile("^Second.*Waiting for the earlier"))
        expect(page.get_by_label("Message")).to_have_value("")
    model.answering.set()
    expect(page.locator(".question, .answer .prose")).to_have_text(["Hello.", "First?", "Noted.", "Second?", "Noted."])


def test_an_answer_is_copied_with_its_sources_and_names_no_temporary_folder(page, model):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    pick(page, "valve.txt", "The valve is brass.")
    model.reply(act(call("read_file", path="valve.txt")), answer("It is **brass** [1].", (1, "valve is brass")))
    ask(page, "What of the valve?")
    press(page, "Copy this answer")
    expect(page.locator("#toast")).to_have_text("Copied.")
    assert re.fullmatch(
        r"It is \*\*brass\*\* \[1\]\.\n\n\[1\] valve(\.txt)?", page.evaluate("navigator.clipboard.readText()")
    )
    expect(page.locator("main")).not_to_contain_text("memoranda-upload")


def test_text_from_users_models_pages_and_files_stays_text(page, memory, model, site):
    markup = f'<img src="{site.url}/pixel" onerror="document.body.remove()"><u>probe</u>'
    markdown = f"{markup} ![plot]({site.url}/pixel) [here](javascript:void(0)) $\\text{{<u>a</u>}}$ [1]"
    add_fact(memory, markup, markup)
    url = site.page("/page", markup, f"A page that says {markup} and more.")
    model.reflection = {"title": markup, "summary": markup}
    model.reply(act(call("read_page", url=url)) | {"thought": markup}, answer(markdown, (1, markup)))

    def is_inert():
        expect(page.locator("main")).to_contain_text(markup)
        expect(page.locator("main img, u, a[href^=javascript]")).to_have_count(0)

    ask(page, f"{markup} {url}")
    press(page, "Citation 1, verified")
    is_inert()
    page.reload()
    is_inert()
    for view in ("Facts", "Timeline"):
        go(page, view)
        is_inert()
    go(page, "Import")
    pick(page, markup, b"\0")
    expect(page.get_by_role("alert")).to_be_visible()
    is_inert()
    assert site.requests == ["/page"]


def test_an_imported_turn_with_odd_details_is_still_shown(page, memory, tmp_path):
    odd = [
        {"steps": 5, "sources": "x", "uses": [{}], "usage": [], "files": 1, "research": "report"},
        {"steps": [1, {"images": 3}], "sources": [2, {}, {"marker": "1", "key": 4}], "ended": 3, "within": [{}]},
    ]
    turns = [{"session": "odd", "role": "assistant", "text": f"Odd {n}.", "details": x} for n, x in enumerate(odd)]
    (tmp_path / "odd.jsonl").write_text("\n".join(map(json.dumps, turns)))
    memory.import_file(tmp_path / "odd.jsonl")
    visit(page, "#/chat/odd")
    expect(page.locator(".answer .prose")).to_have_text(["Odd 0.", "Odd 1."])


def test_the_embedded_model_answers_through_the_page(new_tab, home):
    settings = {"model": "local:HuggingFaceTB/SmolLM2-135M-Instruct", "max_steps": 1, "max_output_tokens": 80}
    with Memory(home, **settings) as memory, serving(memory) as server:
        new_tab.goto(server.link)
        ask(new_tab, "What is the capital of France?")
        expect(new_tab.locator(".answer .prose")).to_contain_text("Paris", timeout=600_000)  # it may have to download
        assert "Paris" in said(memory)[-1]
