"""A document that is a zip of parts, and XML that is read without fetching or expanding anything."""

import html.entities
import io
import zipfile

from lxml import etree

from memoranda.errors import InputError

MOST_TEXT_MEGABYTES = 50  # unpacked: several thousand pages, or a million cells
_MEDIA_RATIO = 10  # pictures come compressed, so they unpack to little more than their size
_TEXT_PARTS = (".xml", ".rels", ".xhtml", ".html", ".htm", ".opf")


class Package:
    def __init__(self, data: bytes) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        parts = self._archive.infolist()
        self.names = {part.filename for part in parts}
        self._room = MOST_TEXT_MEGABYTES * 10**6
        if any(part.flag_bits & 1 for part in parts):
            raise InputError("is encrypted. Save a copy without its password.")
        # zipfile reads no further than the stated sizes, but bounds the memory of a read only for these two methods.
        if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
            raise InputError("is compressed by a method other than deflate. Open it, and save it again.")
        text = sum(part.file_size for part in parts if part.filename.lower().endswith(_TEXT_PARTS))
        if text > self._room or sum(part.file_size for part in parts) > self._room + _MEDIA_RATIO * len(data):
            raise _too_large()

    def read(self, name: str) -> bytes:
        self._room -= self._archive.getinfo(name).file_size  # a part may have any name, and be asked for many times
        if self._room < 0:
            raise _too_large()
        return self._archive.read(name)

    def xml(self, name: str) -> etree._Element:
        return parse_xml(self.read(name))


def parse_xml(data: bytes) -> etree._Element:
    """HTML's named characters, such as &nbsp;, are known without a DTD. Any other entity stays as it is written."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(data.lstrip(), parser)
    for entity in list(root.iter(etree.Entity)):
        known = etree.Element("entity-text")
        known.text, known.tail = html.entities.html5.get(f"{entity.name};", entity.text), entity.tail
        entity.getparent().replace(entity, known)
    etree.strip_tags(root, "entity-text")
    return root


def local_name(element: etree._Element) -> str:
    """Without its namespace, or the prefix that an HTML parser leaves."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]


def attribute(element: etree._Element | None, name: str = "val") -> str | None:
    """In whichever namespace: Office's strict files use other ones."""
    for key, value in () if element is None else element.items():
        if key.rpartition("}")[2] == name:
            return str(value)
    return None


def whole_number(text: str | None, default: int = 0) -> int:
    digits = (text or "").strip()
    return int(digits) if digits.isdecimal() and len(digits) < 10 else default


def _too_large() -> InputError:
    return InputError(f"unpacks to more than the limit of {MOST_TEXT_MEGABYTES} MB for a document's text.")
