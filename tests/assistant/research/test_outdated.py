import pytest

from memoranda.assistant.research.outdated import gives_old_value


@pytest.mark.parametrize(
    ("sentence", "old", "new", "stale"),
    [
        ("Its half-life was 0.69 minutes.", "0.69 min", "0.69 hours", True),
        ("Its half-life was 0.69 h.", "0.69 min", "0.69 hours", False),
        ("Its half-life was 0.69 min.", "0.69 min", "The half-life in Soler 2014 is 0.69 hours", True),
        ("Forty-eight men took part.", "48", "84", True),
        ("It had 84 men, not 48.", "48", "84", False),
        ("It had 148 men.", "48", "84", False),
        ("It took 5 h.", "5 mg", "6 mg", False),
        ("It had 48 patients.", "48 patients", "48 plots", True),
        ("It had 48 men.", "48", "", True),
        ("It was a cohort study.", "cohort", "randomised trial", True),
        ("It was a randomised trial in a cohort.", "cohort", "randomised trial", False),
        ("It was held in Malawi.", "cohort", "", False),
    ],
)
def test_a_sentence_is_out_of_date_if_it_has_the_old_value_and_not_the_new(sentence, old, new, stale):
    assert gives_old_value(sentence, old, new) == stale
