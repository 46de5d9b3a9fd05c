from datetime import UTC, datetime

import pytest

from support.exports import Read, aistudio_prompt, gemini_record, takeout_card, takeout_page

STAMP = "Mar 2, 2026, 6:00:00\u202fAM PST"


def test_prompts_are_grouped_by_chat_and_put_oldest_first():
    result = Read(
        "MyActivity.json",
        [
            gemini_record("Searched for gemini", minute=5, product="Search"),
            gemini_record("Prompted Note: neap tide", "<p>Noted &amp; <b>kept</b>.</p>", minute=4, chat="aa"),
            gemini_record("Gave feedback: Good response", minute=3),
            gemini_record("Prompted Alone", minute=2),
            gemini_record("Prompted When is high tide?", "<ul><li>Six</li><li>Noon</li></ul>", minute=1, chat="aa"),
        ],
    )
    assert [[entry.text for entry in chat.entries] for chat in result.conversations] == [
        ["When is high tide?", "Six\nNoon", "Note: neap tide", "Noted & kept."],
        ["Alone"],
    ]
    assert result.skipped[0].endswith(": 2")


@pytest.mark.parametrize("label", ["Eingegebener Prompt: ", "送信したメッセージ：", "Prompt\xa0: ", "Saisi\xa0", ""])
def test_the_label_of_a_prompt_is_learnt_from_the_file(label):
    records = [
        gemini_record(f"{label}Unanswered", minute=4),
        gemini_record("Avis: bon", minute=3),
        gemini_record(f"{label}Marée: haute?", "Oui", minute=2),
        gemini_record(f"{label}Vent", "Fort", minute=1),
        gemini_record(f"{label}Houle", "Faible", minute=0),
    ]
    assert Read("a.json", records).texts == ["Houle", "Faible", "Vent", "Fort", "Marée: haute?", "Oui", "Unanswered"]


def test_a_broken_time_costs_the_date_and_not_the_words():
    (entry,) = Read("a.json", [gemini_record("Prompted Tide?") | {"time": "soon"}]).entries
    assert (entry.text, entry.at) == ("Tide?", None)


@pytest.mark.parametrize("chat", ["aa", None])
def test_html_and_json_give_the_same_turns(chat):
    card = takeout_card(f"Prompted&nbsp;Tide?<br>{STAMP}<br><p>At six.</p>", chat=chat)
    page = Read("a.html", takeout_page(card, takeout_card(f"Searched for Gemini<br>{STAMP}", product="Search")))
    log = Read("a.json", [gemini_record("Prompted Tide?", "<p>At six.</p>", chat=chat)])
    assert page.said == log.said == [("user", "Tide?"), ("assistant", "At six.")]
    assert page.sessions == log.sessions
    assert [entry.ref for entry in page.entries] == [entry.ref for entry in log.entries]


def test_a_prompt_keeps_its_lines_and_the_times_that_it_quotes():
    attached = 'Attached 1 file.<br>- <a href="a.log">a.log</a>'
    body = f"Prompted&nbsp;Explain<br>2020-01-01 10:00:00 ERROR<br>{attached}<br>{STAMP}<br>Ok"
    result = Read("a.html", takeout_page(takeout_card(body)))
    assert result.texts == ["Explain\n2020-01-01 10:00:00 ERROR", "Ok"]
    assert result.entries[0].at.year == 2026


def test_a_page_cut_short_keeps_its_whole_cards():
    cards = [takeout_card(f"Prompted&nbsp;{word}<br>{STAMP}<br><p>Answer</p>") for word in ("Whole", "Partial")]
    page = takeout_page(*cards)
    result = Read("a.html", page[: page.index("Partial") + 4])
    assert result.texts == ["Whole", "Answer"]
    assert result.skipped == ["a.html, record 2: cut short"]


@pytest.mark.parametrize(
    "stamp",
    [
        "Mar 2, 2026, 6:05:09\u202fAM PST",
        "Mar 2, 2026, 11:05:09 AM GMT-03:00",
        "Mar 3, 2026, 12:05:09 AM AEST",
        "2 Mar 2026, 19:35:09 IST",
        "02.03.2026, 15:05:09 MEZ",
        "02/03/2026, 14:05:09 WET",
        "2 mars 2026, 15:05:09 UTC+1",
        "2 mars 2026, 09 h 05 min 09 s UTC−05:00",
        "2 de mar. de 2026, 11:05:09 BRT",
        "2 mar 2026, 9:05:09 a.m. GMT-5",
        "2 мар. 2026 г., 17:05:09 MSK",
        "2.3.2026 klo 16.05.09 UTC+2",
        "2 Mar 2026, 21.05.09 WIB",
        "2026/03/02 23:05:09 JST",
        "2026年3月2日 22:05:09 CST",
        "2026年3月2日 GMT+8 22:05:09",
        "2026年3月2日 下午10:05:09 GMT+8",
        "2026. 3. 2. 오후 11시 5분 9초 KST",
        "2 มี.ค. 2569 21:05:09 ICT",
        "21:05:09 2 thg 3, 2026 ICT",
        "02\u200f/03\u200f/2026، 5:05:09 م GMT+3",
        "2026-03-02T14:05:09Z",
    ],
)
def test_takeout_times_in_any_language(stamp):
    (entry,) = Read("a.html", takeout_page(takeout_card(f"Prompted&nbsp;Tide?<br>{stamp}<br>"))).entries
    assert (entry.text, entry.at) == ("Tide?", datetime(2026, 3, 2, 14, 5, 9, tzinfo=UTC))


def test_an_ai_studio_prompt_without_thoughts_or_instructions():
    prompt = aistudio_prompt(
        {"role": "user", "driveDocument": {"id": "x"}},
        {"role": "user", "text": "Swell height?", "createTime": "2026-03-02T14:05:00Z"},
        {"role": "model", "text": "Hmm.", "isThought": True},
        {
            "role": "model",
            "text": "Hmm.Two",
            "parts": [{"text": "Hmm.", "thought": True}, {"text": "T"}, {"text": "wo"}],
        },
        {"role": "model", "codeExecutionResult": {"output": "2"}},
    )
    result = Read("Swell v1.2", prompt)
    assert result.said == [("user", "Swell height?"), ("assistant", "Two"), ("tool", "2")]
    assert {entry.at.day for entry in result.entries} == {2}
    assert result.conversations[0].title == "Swell v1.2"


def test_an_undated_ai_studio_prompt_is_the_same_session_when_renamed_and_continued():
    opening = [{"role": "user", "text": "Swell height?"}, {"role": "model", "text": "Two metres."}]
    later = Read("New", aistudio_prompt(*opening, {"role": "user", "text": "Now?", "createTime": "2026-03-02T14:05Z"}))
    assert later.sessions == Read("Old", aistudio_prompt(*opening)).sessions
    assert [entry.at is None for entry in later.entries] == [True, True, False]
