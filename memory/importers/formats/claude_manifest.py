"""Claude.ai's download when it is only a list of the zips that hold the conversations."""

from collections.abc import Container, Iterable, Iterator

from memoranda.memory.importers.parsing.fields import as_dict, as_dicts, as_text
from memoranda.memory.importers.parsing.items import Item, Skipped
from memoranda.memory.importers.parsing.json_stream import JsonRecord


def recognises(record: JsonRecord) -> bool:
    return any("export_url" in entry for entry in as_dicts(as_dict(record.value).get("data_files")))


def read(records: Iterable[JsonRecord], file: str, beside: Container[str] = ()) -> Iterator[Item]:
    """`beside` are the names of the files in its folder."""
    # The links open the whole account's history, so they stay out of messages.
    entries = [entry for record in records for entry in as_dicts(as_dict(record.value).get("data_files"))]
    listed = [as_text(entry.get("filename")) for entry in entries]
    if any(name in beside for name in listed) and all(name in beside for name in listed if "conversations" in name):
        yield Skipped(file, "a Claude.ai manifest, which only lists the export's files", harmless=True)
        return
    names = ", ".join(name for name in listed if name and name not in beside) or "the zips"
    yield Skipped(
        file,
        "a Claude.ai manifest, which only lists the export's files: "
        f"download {names} from its export_url links, and import what you get",
    )
