"""Checking a draft over HTTP."""

import pytest

from support.scripted import judging
from support.shelf import add_papers


def test_a_text_and_a_file_get_the_same_claims(server, model):
    add_papers(server.memory)
    model.judge = judging(contradicted=["raised"])
    text = "Mulch raised evaporation across the plots (Okafor 2021)."
    upload = server.client.post("/attachments?name=draft.md", content=text).json()["id"]
    for body in ({"text": text}, {"attachments": [upload]}):
        [claim] = server.client.post("/check", json=body).json()
        [source] = claim["sources"]
        assert (claim["text"], claim["verdict"], source["key"], source["page"]) == (text, "contradicted", "mulch", 1)


@pytest.mark.parametrize(
    ("body", "told"),
    [({}, "either as `text`"), ({"text": " "}, "empty"), ({"text": "It is 5 cm.", "within": ["nope"]}, "nope")],
)
def test_what_cannot_be_checked_says_why(server, body, told):
    response = server.client.post("/check", json=body)
    assert (response.status_code, told in response.json()["detail"]) == (400, True)
