import pytest

from memoranda.assistant.tables.columns import Column, checked_columns
from memoranda.errors import InputError


@pytest.mark.parametrize(
    ("column", "value", "number"),
    [
        ("t (number: h)", "0.69 hours", 0.69),
        ("t (number, hours)", "90 min", 1.5),
        ("t (number in h)", "2", 2),
        ("t (number: h)", "0.69 ± 0.1 h (range 0.4–1.2)", 0.69),
        ("t (number: h)", "0,69 h", 0.69),
        ("t (number: h)", "0,690 h", 0.69),
        ("t (number: h)", "3–5 h", None),
        ("t (number: h)", "<3 h", None),
        ("t (number: h)", "12 mg", None),
        ("t (number: h)", "12 cycles", None),
        ("c (number: ng/ml)", "2 µg/L", 2),
        ("d (number: mg)", "2 mg/kg", None),
        ("d (number: mg/m2)", "75 mg/m2", 75),
        ("d (number: %)", "−3.5%", -3.5),
        ("n (number)", "1,200 adults", 1200),
        ("n (number)", "n = 1 200", 1200),
        ("n (number: people)", "1.2 million adults", 1_200_000),
        ("n (number)", "12/60", None),
        ("n (number)", "not stated", None),
        ("n", "12", None),
    ],
)
def test_a_number_is_given_in_its_columns_unit(column, value, number):
    assert Column.named(column).number(value) == number


@pytest.mark.parametrize(
    ("column", "value", "fitted"),
    [
        ("blind (yes/no)", "Yes.", "yes"),
        ("blind? (yes or no)", "No, it was open", "no"),
        ("blind (yes/no)", "no idea", None),
        ("design (choice: RCT | cohort)", "rct", "RCT"),
        ("design (one of trial, cohort or survey)", "Survey", "survey"),
        ("design (choice: RCT | cohort)", "survey", None),
        ("age (mean)", "anything", "anything"),
    ],
)
def test_a_value_is_spelt_as_its_column_has_it(column, value, fitted):
    assert Column.named(column).fitted(value) == fitted


def test_a_choice_of_one_is_refused():
    with pytest.raises(InputError, match="two choices"):
        checked_columns(["design (choice: trial)"])
