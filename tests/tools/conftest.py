import pytest

from memoranda.settings import load_settings
from memoranda.tools.sources import Sources
from support.site import Site


@pytest.fixture
def site():
    with Site() as running:
        yield running


@pytest.fixture
def settings(site):
    return load_settings(**site.settings)


@pytest.fixture
def sources():
    return Sources()
