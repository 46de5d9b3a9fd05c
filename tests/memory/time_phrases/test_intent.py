"""Whether a time filters, only boosts, or is no time at all."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from memoranda.memory.time_phrases import TimeReading, is_lookback, read_time

NOW = datetime(2025, 3, 19, 15, 30, tzinfo=ZoneInfo("Europe/Berlin"))  # a Wednesday


@pytest.mark.parametrize(
    ("query", "since", "topic"),
    [
        ("What did we say about glazes last week?", "2025-03-10", "glazes"),
        ("which books did you recommend in January", "2025-01-01", "books"),
        ("About the kiln schedule: what did we decide yesterday?", "2025-03-18", "kiln schedule"),
        ("what did we say yesterday about the March 3 deadline", "2025-03-18", "March 3 deadline"),
        ("What did I tell you about May last week?", "2025-03-10", "May"),
        ("what did we say about memory yesterday", "2025-03-18", "memory"),
        ("what did we discuss about C++ on Monday", "2025-03-17", "C++"),
        ("did we talk about taxes last month?", "2025-02-01", "taxes"),
        ("summarize last week's discussion of pricing", "2025-03-10", "pricing"),
        ("上周我们关于釉料说了什么", "2025-03-10", "釉料"),
        ("昨天我們聊的機器學習是什麼", "2025-03-18", "機器學習"),
        ("昨天你推荐的小说是什么", "2025-03-18", "小说"),
        ("What did we decide on the budget last Friday?", "2025-03-14", "budget"),
        ("remind me what you told me about sleep on Monday", "2025-03-17", "sleep"),
        ("Yesterday we talked about kilns. What did you suggest?", "2025-03-18", "kilns"),
        ("the glaze thing, what did we say about it last week", "2025-03-10", "glaze"),
        ("what did we say about clay, glazes and kilns last week", "2025-03-10", "clay, glazes and kilns"),
        ("我们上周聊过釉料吗", "2025-03-10", "釉料"),
        ("关于预算，我们昨天决定了什么？", "2025-03-18", "预算"),
        ("did glazes come up last week?", "2025-03-10", "glazes"),
    ],
)
def test_a_time_filters_what_we_said_about_a_topic(query, since, topic):
    reading = read_time(query, NOW)
    assert (reading.looks_back, str(reading.since.date()), reading.topic) == (True, since, topic)
    assert not is_lookback(query)


@pytest.mark.parametrize(
    ("query", "since"),
    [
        ("What did Dana paint in May 2023?", "2023-05-01"),
        ("Where did I travel last month?", "2025-02-01"),
        ("What did Dana say about the lease in May?", "2024-05-01"),
        ("What did I tell my landlord last week?", "2025-03-10"),
        ("what did I do yesterday", "2025-03-18"),
        ("what did we eat on Sunday", "2025-03-16"),
        ("I worked on my thesis today, can you help with chapter two?", "2025-03-19"),
        ("As we discussed yesterday, draft the email", "2025-03-18"),
        ("summarize yesterday's news", "2025-03-18"),
        ("what did we say about the March 3 deadline", "2025-03-03"),
        ("小明昨天说了什么", "2025-03-18"),
        ("我上个月去哪里旅行了", "2025-02-01"),
        ("Which database did we pick last week?", "2025-03-10"),
        ("What did I buy in January?", "2025-01-01"),
        ("Who did I meet on March 3rd?", "2025-03-03"),
        ("What did Dana and I talk about last week?", "2025-03-10"),
        ("What did the doctor say yesterday?", "2025-03-18"),
        ("What did Dana tell me yesterday?", "2025-03-18"),
        ("what was discussed at the board meeting last week", "2025-03-10"),
        ("医生昨天跟我说了什么", "2025-03-18"),
        ("2023年5月小红画了什么", "2023-05-01"),
    ],
)
def test_a_date_in_a_factual_question_only_boosts(query, since):
    reading = read_time(query, NOW)
    assert (reading.looks_back, str(reading.since.date())) == (False, since)
    assert reading.topic
    assert reading.phrase not in reading.topic


@pytest.mark.parametrize(
    "query",
    [
        "when was the last time I went hiking?",
        "What did May say about the trip?",
        "what did we say about April",
        "what did I tell June",
        "May I ask what a glaze is?",
        "this may be wrong",
        "how far did the army march",
        "the cat sat in the sun",
        "what was the second recipe",
        "what did we decide on the second option",
        "how do session cookies work",
        "how did my first therapy session go",
        "how do I restore the last session in tmux",
        "what is her last name",
        "summarise arXiv 2403.05530",
        "what changed in Python 3.12.1",
        "add 3/4 cup of flour",
        "the server runs on port 2024",
        "is gpt-4o-2024-08-06 any good",
        "what did we say about the RTX 2080",
        "what time is it",
        "summarise this article",
        "recap this for me",
        "what should we discuss next Tuesday",
        "What did we say about glazes?",
        "What did we say about the outline?",
        "What did I tell you about myself?",
        "What did I ask you to remember?",
        "good morning!",
        "我上次去爬山是什么时候",
        "地铁5号线怎么走",
        "第二个食谱是什么",
        "总结一下这篇文章",
        "Have you decided?",
        "Why did you say that?",
        "What did you say?",
        "what did I just ask",
        "Did you ask?",
        "What have you been up to?",
        "What have you been working on?",
        "Where did you get to?",
        "What did you talk about?",
        "This is my first time using Rust",
        "for the last time, stop it",
        "the first time I saw Paris",
        "April said she likes June",
        "I bought it from May",
        "What was the second thing?",
        "Who won the last meeting between Arsenal and Spurs?",
        "the session expires after 30 minutes",
        "start a new session",
        "What is the first session of the conference about?",
        "we have 2000 users",
        "ISO 9001 and RFC 2045",
        "mix 1/2 to 3/4",
        "summarize",
        "Let's talk",
        "Tell me more",
        "what do you think?",
        "Give me a summary",
        "can you remind me tomorrow",
        "五月天的歌有哪些",
        "周杰伦是谁",
        "一日三餐吃什么",
        "这是我第一次做蛋糕",
        "你说什么",
        "你说的对",
        "请解释一下",
        "你有什么建议",
        "你推荐什么",
    ],
)
def test_a_query_without_a_time_is_left_whole(query):
    assert read_time(query, NOW) == TimeReading(query)


@pytest.mark.parametrize(
    "query",
    [
        "how are you today?",
        "what's the news today",
        "what are we working on today?",
        "what should we talk about today",
        "what day is it today",
        "what is today?",
        "what's the weather this weekend",
        "Thanks for today!",
        "see you Monday",
        "That's all for today.",
        "Nice talking to you today",
        "I told you yesterday!",
        "what did you do today?",
        "what happened in 1969?",
        "今天天气怎么样",
        "你今天好吗",
        "今天我们聊什么",
        "今天是几号",
        "remind me on Monday",
        "remind me tonight",
        "what's on today",
        "any ideas for this weekend?",
        "How was yesterday?",
        "What have you been working on lately?",
        "we should talk this week",
        "今天有什么新闻",
        "今天你有什么建议",
    ],
)
def test_small_talk_plans_and_news_are_not_look_backs(query):
    assert not read_time(query, NOW).looks_back
    assert not is_lookback(query)


@pytest.mark.parametrize(
    "text",
    [
        "What did we discuss last time?",
        "where were we",
        "yesterday",
        "上次",
        "昨天我们聊了什么？",
        "Sorry, my mind is blank. What did we cover on 3 March?",
        "recap the last two weeks",
    ],
)
def test_a_turn_that_only_asks_what_was_said_is_a_look_back(text):
    assert is_lookback(text)


@pytest.mark.parametrize(
    "text",
    [
        "Tuesday",
        "Last week.",
        "how about Friday?",
        "I'm allergic to nuts. What did we discuss last time?",
        "Hey John, been a while since we chatted. How's it going?",
        "Not recently. Any good ones you'd recommend?",
        "",
    ],
)
def test_a_turn_that_holds_something_to_remember_is_not(text):
    assert not is_lookback(text)
