import pytest

from support.exports import write


@pytest.fixture
def take(memory):
    def take(file, content=None, **options):
        return memory.import_file(file if content is None else write(file, content), embed=False, **options)

    return take


@pytest.fixture
def texts(memory):
    """Each document's whole text, by its key."""
    return lambda: {
        entry.key: " ".join(page.text for page in memory.documents.read(entry.key).pages) for entry in memory.library()
    }
