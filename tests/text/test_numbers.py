import pytest

from memoranda.text.numbers import plain_number, unit_clashes, unsupported_numbers


@pytest.mark.parametrize(
    ("claim", "quote", "strange"),
    [
        ("1200 plots, 0.5 m", "1,200 plots at .50 m", []),
        ("12,000 plots, 3.5%", "12 000 parcelles, 3,5 %", []),
        ("48 plots in 3 years", "Forty-eight plots, three years", []),
        ("40 or 8 plots", "Forty-eight plots", ["40", "8"]),
        ("GPT-4 cut CO2 and COVID-19 in v1.5", "Nothing", []),
        ("10-30 cm", "from 10 to 20 cm", ["30"]),
        ("48 plots", "480 plots, 4.8 m", ["48"]),
        ("1.2 plots", "1,200 plots", ["1.2"]),
        ("a 45cm probe, n=7", "a 45 cm probe", ["7"]),
        ("共有48个样本", "共有84个样本", ["48"]),
        ("31%, 32% or 1 plot", "31.4%, 0.6 plots", ["32", "1"]),
        ("about 1,200 or 1,100 plots", "1,187 plots", ["1,100"]),
        ("80% of 500 mg, 85% and 70%", "12 of 15 took 0.5 g, a share of 0.85", ["70"]),
        ("77%", "They learn the calls [77].", ["77"]),
        ("26%", "0.26 ng/ml", ["26"]),
        ("on 1.2.2021", "1 February 2021", ["1.2.2021"]),
        ("-0.5, +2 and r = 0.7", "0.5, -2 and r = −0.7", ["-0.5", "+2", "0.7"]),
        ("−0.5, +2, p=.01, and it fell by 3", "(-.5), 2, p = 0.01, a change of –3", []),
        ("10-20 cm, 5%-7%, 3 - 4", "10 to 20 cm, 5 to 7%, 3 or 4", []),
        ("35,000 queries, 280 million nodes, 5M salt", "35k queries, 280M nodes, 5 mol of salt", []),
        ("280 billion nodes", "280 million nodes", ["280 billion"]),
        ("Sixteen men, two hundred and five days, 12,000 users", "16 men, 205 days, twelve thousand users", []),
        ("Forty-nine plots, or twelve thousand", "48 plots, or 12", ["Forty-nine", "twelve thousand"]),
        ("Two of three studies saw five percent", "6%", ["five"]),
        ("Table 2 and Fig. 3 show it", "Nothing", []),
    ],
)
def test_a_number_must_be_in_a_quote_however_it_is_written(claim, quote, strange):
    assert unsupported_numbers(claim, [quote]) == strange


@pytest.mark.parametrize(
    ("claim", "quote", "clashes"),
    [
        ("0.26 mmol/L", "0.26 ng/ml", ["0.26 is in ng/ml in its quotes, not mmol/L"]),
        ("for 12 months", "for twelve weeks", ["12 is in weeks in its quotes, not months"]),
        ("85% of them", "85 kg", ["85 is in kg in its quotes, not %"]),
        ("20 g", "20 mg/day", ["20 is in mg/day in its quotes, not g"]),
        ("0.26 µg/L, 20 mg a day, 5 mM", "0.26 ng/mL, 20 mg per day, 5 mmol/l", []),
        ("a 12-week course cut it by 5%", "12 wk, 5 percent", []),
        ("0.26 ng/ml", "| C-peptide | 0.26 |", []),
        ("5 mg for 5 days", "5 days of 5 mg", []),
        ("2 years", "2 weeks, then 24 months", []),
    ],
)
def test_a_number_keeps_its_unit(claim, quote, clashes):
    assert unit_clashes(claim, [quote]) == clashes


def test_a_computed_result_may_be_rounded():
    assert unsupported_numbers("17, 16.7, 16.6 or 18", [], ["16.666666", "9" * 60]) == ["16.6", "18"]
    assert unsupported_numbers("1.2 million, -0.5 or -7", [], ["1234567 -0.46 7"]) == ["-7"]


def test_only_unambiguous_text_is_a_plain_number():
    texts = ["48", "-0.5", "007", "1,200", "1e5", "48 plots", "nan"]
    assert [plain_number(text) for text in texts] == [48, -0.5, None, None, None, None, None]
