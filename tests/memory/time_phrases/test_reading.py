"""The calendar's hard cases, explicit periods, and input that is no question."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memoranda.errors import InputError
from memoranda.memory.time_phrases import TimeReading, read_period, read_time

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2025, 3, 19, 15, 30, tzinfo=BERLIN)


def berlin(*parts):
    return datetime(*parts, tzinfo=BERLIN)


def elapsed(since, until):
    return until.astimezone(UTC) - since.astimezone(UTC)


@pytest.mark.parametrize(("now", "hours"), [(berlin(2025, 3, 31, 0, 30), 23), (berlin(2025, 10, 27, 23, 30), 25)])
def test_a_day_runs_from_midnight_to_midnight_when_the_clocks_change(now, hours):
    reading = read_time("yesterday", now)
    assert reading.until == now.replace(hour=0, minute=0)
    assert elapsed(reading.since, reading.until) == timedelta(hours=hours)


def test_hours_are_elapsed_time_when_the_clocks_change():
    now = berlin(2025, 3, 30, 4)
    assert elapsed(read_time("the last 3 hours", now).since, now) == timedelta(hours=3)


def test_days_begin_in_the_zone_of_now():
    moment = datetime(2025, 3, 19, 23, tzinfo=UTC)
    assert read_time("today", moment).since.day == 19
    assert read_time("today", moment.astimezone(ZoneInfo("Asia/Tokyo"))).since.day == 20


def test_months_are_counted_on_the_calendar():
    reading = read_time("a month ago", berlin(2025, 3, 31))
    assert (reading.since, reading.until) == (berlin(2025, 2, 1), berlin(2025, 3, 1))


def test_a_date_without_a_year_says_so():
    assert read_time("What did Dana paint in May?", NOW).yearless
    assert not read_time("What did Dana paint in May 2023?", NOW).yearless
    assert not read_time("What did Dana paint last May?", NOW).yearless


def test_a_boost_leaves_the_rest_of_the_question():
    reading = read_time("What did Dana paint in May 2023?", NOW)
    assert (reading.topic, reading.phrase) == ("What did Dana paint?", "May 2023")


@pytest.mark.parametrize(("date", "month", "other"), [("3/4/2024", 3, "3 April"), ("3.4.2024", 4, "4 March")])
def test_an_ambiguous_date_comes_with_a_warning(date, month, other):
    reading = read_time(f"what did we discuss on {date}", NOW)
    assert reading.since.month == month
    assert other in reading.warning


@pytest.mark.parametrize("date", ["3/14/2024", "14/3/2024", "3/3/2024", "2024-03-04"])
def test_a_date_with_one_reading_has_no_warning(date):
    reading = read_time(f"what did we discuss on {date}", NOW)
    assert (reading.since.month, reading.warning) == (3, "")


@pytest.mark.parametrize("date", ["February 30", "2023-02-29", "99999999 years ago", "the 31st of last month"])
def test_a_date_that_does_not_exist_is_reported(date):
    query = f"what did we discuss on {date}"
    assert read_time(query, NOW) == TimeReading(query, warning=f'"{date}" is not a date on the calendar.')


def test_a_long_text_that_holds_a_look_back_is_not_filtered():
    reading = read_time("What did we discuss yesterday? " + "The kiln cooled slowly and the glaze crazed. " * 500, NOW)
    assert not reading.looks_back
    assert "crazed" in reading.topic


@pytest.mark.parametrize(
    ("text", "since", "until"),
    [
        ("2025-03-05", berlin(2025, 3, 5), berlin(2025, 3, 6)),
        ("2025-03-05T10:15", berlin(2025, 3, 5, 10, 15), berlin(2025, 3, 5, 10, 15)),
        ("2025-03-05 10:15Z", berlin(2025, 3, 5, 11, 15), berlin(2025, 3, 5, 11, 15)),
        ("2025-02", berlin(2025, 2, 1), berlin(2025, 3, 1)),
        ("2024", berlin(2024, 1, 1), berlin(2025, 1, 1)),
        (" last week ", berlin(2025, 3, 10), berlin(2025, 3, 17)),
        ("may", berlin(2024, 5, 1), berlin(2024, 6, 1)),
        ("3/14", berlin(2025, 3, 14), berlin(2025, 3, 15)),
        ("上个月", berlin(2025, 2, 1), berlin(2025, 3, 1)),
        ("now", NOW, NOW),
    ],
)
def test_an_explicit_period(text, since, until):
    assert read_period(text, NOW) == (since, until)


@pytest.mark.parametrize("text", ["", "soon", "last time", "2025-13-01", "February 30", "glazes yesterday", "3/4/2024"])
def test_an_explicit_period_that_cannot_be_read_is_refused(text):
    with pytest.raises(InputError, match=r"YYYY-MM-DD|2024-03-05"):
        read_period(text, NOW)


PIECES = """what did we discuss|last|the|of|to|and|since|before|ago|early|session|time|week|March|Tuesday|night|3|0|31st
|hundred|2024|9999-12-31|0001-01-01|3/4|99:99|²|-|,|上|次|周|十|月|号|前|聊了|İ""".replace("\n", "").split("|")


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8), st.sampled_from([" ", ""]))
def test_any_text_has_a_coherent_reading(pieces, space):
    query = space.join(pieces)
    reading = read_time(query, NOW)
    assert reading.topic or reading.looks_back or not query
    assert not (reading.since and reading.until) or reading.since < reading.until
    assert 0 not in (reading.sessions or ())


@pytest.mark.parametrize("name", ["the March of Dimes", "the March for Science", "the Ides of March", "the Long March"])
def test_a_month_inside_a_name_is_no_time(name):
    reading = read_time(f"What did we discuss about {name}?", NOW)
    assert (reading.since, name.removeprefix("the ") in reading.topic) == (None, True)
