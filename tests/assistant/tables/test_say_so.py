import pytest

from memoranda.assistant.tables.say_so import say_so
from memoranda.assistant.tables.table import Cell, Row

CELLS = {"half-life": Cell("0.69 min"), "randomised (yes/no)": Cell("yes"), "sample size": Cell("48")}


@pytest.mark.parametrize(
    ("said", "column", "value", "found"),
    [
        ("Alder's half-life is in hours, not minutes.", "half-life", "0.69 hours", "given"),
        ("That 0.69 min is wrong: it should be 0.69 h.", "half-life", "0.69 hours", "given"),
        ("The half-life in the table is wrong. It's 0.69 hours.", "half-life", "0.69 hours", "given"),
        ("Alder 2019 wasn't randomised.", "randomised (yes/no)", "no", "given"),
        ("Can you set Alder's sample size to 50?", "sample size", "50", "given"),
        ("Alder had 50 plots.", "sample size", "50", "unclear"),
        ("Is Alder's sample size 50?", "sample size", "50", "unclear"),
        ("Summarise Alder's sample size in 3 lines.", "sample size", "3", "unclear"),
        ("Summarise Alder in 3 lines.", "sample size", "3", "none"),
        ("Was Alder randomised?", "randomised (yes/no)", "no", "none"),
        ("Alder's sample size is wrong: look it up.", "sample size", "50", "none"),
        ("The sample size of Alder 2019 is wrong.", "sample size", "2019", "none"),
    ],
)
def test_a_cell_is_set_on_the_users_own_word(said, column, value, found):
    assert say_so(said, Row("alder", "Alder 2019", "", CELLS), column, value) == found
