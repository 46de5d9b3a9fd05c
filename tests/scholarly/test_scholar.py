import json

import pytest

from memoranda.documents.reference import Author
from memoranda.errors import InputError
from memoranda.scholarly import arxiv, endpoint
from memoranda.scholarly.scholar import Scholar, ScholarlyError
from memoranda.scholarly.work import Work, merged, without_markup
from memoranda.settings import load_settings
from support.scholarly import Services
from support.site import Reply


@pytest.fixture
def services(site, monkeypatch):
    return Services(site, monkeypatch)


def scholar(**settings):
    return Scholar(load_settings(**settings))


def test_three_accounts_of_a_work_become_one(services):
    services.add("Only a preprint", arxiv="2101.00002", known_to=("arxiv", "openalex"))
    abstract = "Mulch cut the loss of the water by 31% (p<0.05, n>30)."
    fields = {"abstract": abstract, "cited_by": 7, "pdf_url": "https://a.test/m.pdf", "venue": "Soil & Water"}
    services.add("Mulch", authors=("Ana García López",), doi="10.5555/m", arxiv="2101.00001", **fields)

    both, preprint = scholar().search("Does mulch help?")
    assert (both.title, both.year, both.doi, both.arxiv) == ("Mulch", 2021, "10.5555/m", "2101.00001v2")
    assert both.authors == (Author("García López", "Ana"),)
    assert {name: getattr(both, name) for name in fields} == fields
    assert (preprint.doi, preprint.identifiers) == (None, {"arxiv:2101.00002"})
    assert services.asked("openalex")[0][1]["search"] == "Does mulch help"
    assert services.asked("arxiv")[0][1]["search_query"] == "all:mulch AND all:help"


def test_a_record_with_both_ids_unites_two_others():
    rankings = [[Work(title="A", doi="10.1/a")], [Work(arxiv="2101.00001")], [Work(doi="10.1/a", arxiv="2101.00001v3")]]
    assert [work.title for work in merged([*rankings, [Work(title="B"), Work(title="C")]])] == ["A", "B", "C"]


@pytest.mark.parametrize("service", ["openalex", "crossref", "arxiv"])
def test_any_service_can_tell_of_a_retraction(services, service):
    services.add("Withdrawn", doi="10.5555/w", arxiv="2101.00001", retracted=True, known_to=(service,))
    services.add("Corrected", doi="10.5555/c", arxiv="2101.00002", known_to=(service,))
    assert [work.retracted for work in scholar().search("soil")] == [True, False]


def test_lookup_by_either_id(services):
    services.add("Odd", doi="10.5555/a(1)<2>#?", arxiv="2101.00001")
    assert scholar().lookup(doi="doi:10.5555/A(1)<2>#?").title == "Odd"
    assert services.asked("arxiv") == []
    assert scholar().lookup(doi="10.48550/arXiv.2101.00001").arxiv == "2101.00001v2"
    assert scholar().lookup(doi="10.5555/none") is None
    assert scholar().lookup(arxiv="2101.99999") is None
    for wrong in ("soil", "10.5555/../../members"):
        with pytest.raises(InputError):
            scholar().lookup(doi=wrong)


def test_references_and_citers(services):
    old = services.add("Old", doi="10.5555/old")
    services.add("New", doi="10.5555/new", cites=[old])
    assert [work.title for work in scholar().references(Work(doi="10.5555/new"))] == ["Old"]
    assert [work.title for work in scholar().citers(Work(doi="10.5555/old"))] == ["New"]
    with pytest.raises(ScholarlyError, match="doesn't know"):
        scholar().citers(Work(doi="10.5555/none"))


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (Reply(status=500), "HTTP 500"),
        (Reply(status=429), "limiting"),
        (Reply(b'{"error": "bad key sesame"}', 401), "refused the key"),
        (Reply(b"<html>A portal</html>"), "can't be read"),
        (Reply(b" " * 3_000), "over"),
        (Reply(status=301, headers={"Location": "//127.0.0.1:0/elsewhere"}), "HTTP 301"),
    ],
)
def test_a_service_that_fails_costs_a_warning(services, monkeypatch, reply, said):
    monkeypatch.setattr(endpoint, "MAX_BYTES", 2_000)
    services.add("Mulch", doi="10.5555/m")
    services.failures["openalex"] = [reply, reply]
    asker = scholar(openalex_api_key="sesame")
    assert [work.title for work in asker.search("mulch")] == ["Mulch"]
    [warning] = asker.warnings
    assert said in warning
    assert "OpenAlex" in warning
    assert "sesame" not in warning
    assert [name for name, _, sent in services.requests if "api_key" in sent and name != "openalex"] == []


def test_it_fails_when_all_do_or_are_off(services):
    services.failures = {name: [Reply(b"?")] for name in ("openalex", "crossref", "arxiv")}
    with pytest.raises(ScholarlyError, match=r"Crossref.*OpenAlex.*arXiv"):
        scholar().search("mulch")
    with pytest.raises(ScholarlyError, match="turned on"):
        scholar(openalex_url="", crossref_url="", arxiv_url="").search("mulch")


def test_a_service_that_asks_for_rest_gets_it(services):
    services.add("Mulch on clay", doi="10.5555/m")
    services.failures = {"openalex": [Reply(status=429)], "crossref": [Reply(status=429, headers={"Retry-After": "0"})]}
    for query in ("mulch", "clay", "clay"):
        scholar().search(query)
    assert len(services.asked("openalex")) == 1
    assert [sent["query"] for _, sent in services.asked("crossref")] == ["mulch", "mulch", "clay"]


@pytest.mark.parametrize("status", [429, 406, 200])
def test_a_throttled_service_is_not_taken_for_one_that_knows_nothing(services, status):
    services.failures = {"arxiv": [Reply(b"Rate exceeded.", status)]}
    with pytest.raises(ScholarlyError, match="arXiv is limiting requests"):
        scholar().lookup(arxiv="2101.00001")


def test_openalex_still_looks_up_when_its_searches_are_spent(services):
    services.add("Mulch", doi="10.5555/m")
    services.failures = {"openalex": [Reply(status=429, headers={"Retry-After": "54000"})]}
    alone = scholar(crossref_url="", arxiv_url="")
    for query in "mulch", "clay":
        with pytest.raises(ScholarlyError, match="limiting"):
            alone.search(query)
        assert alone.lookup(doi="10.5555/m").title == "Mulch"
    assert len(services.asked("openalex")) == 3


def test_requests_to_arxiv_are_three_seconds_apart(services, monkeypatch):
    monkeypatch.setattr(arxiv, "PAUSE_SECONDS", 3)
    waits = []
    monkeypatch.setattr(endpoint.time, "sleep", waits.append)
    for query in ("mulch", "clay"):
        scholar(openalex_url="", crossref_url="").search(query)
    assert waits[0] == 0
    assert 0 < waits[1] <= 3


def test_a_merged_work_is_followed_and_an_odd_record_costs_only_itself(services, site):
    services.add("Kept", doi="10.5555/kept")
    moved = Reply(status=301, headers={"Location": f"{site.url}/openalex/works/doi:10.5555/kept"})
    odd = {"results": [{"id": "W1", "authorships": 7}, {"id": "W2", "title": "Bare", "primary_location": None}]}
    services.failures["openalex"] = [moved]
    assert scholar(crossref_url="").lookup(doi="10.5555/merged").title == "Kept"
    services.failures["openalex"] = [Reply(json.dumps(odd).encode())]
    assert [work.title for work in scholar(crossref_url="").search("bare")] == ["Bare"]


def test_markup_goes_and_numbers_stay():
    marked = "<jats:p>10<jats:sup>6</jats:sup> <i>E. coli</i> in H<sub>2</sub>O</jats:p><jats:p>a<b &amp; c>d</jats:p>"
    assert without_markup(marked) == "10^6 E. coli in H2O a<b & c>d"
