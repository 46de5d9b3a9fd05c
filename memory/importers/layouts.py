"""Which folders belong to a service's export, so that their account files and attachments aren't taken as documents."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

CONVERSATIONS = re.compile(r"conversations(-\d+| \(\d+\))?\.json")

# Two of these side by side mark an export of ChatGPT or Claude.ai. One may be chance, or a file moved elsewhere.
_SIGNS = [
    CONVERSATIONS,
    re.compile(r"chat\.html"),
    re.compile(r"users?\.json"),
    re.compile(r"(export_manifest|message_feedback|shared_conversations|conversation_asset_file_names)\.json"),
    re.compile(r"memories\.json"),
    re.compile(r"file[-_](?=[A-Za-z]*\d|[a-z]*[A-Z])[A-Za-z\d]{20,}.*|file[-_]\w+\.dat"),
]
_TAKEOUT = re.compile(r"Takeout( \(?\d+\)?)?")
_GOOGLE_PRODUCT = re.compile(r"Gemini[ -]Apps|Google AI Studio|My Activity")
_PORTAL_DOWNLOAD = re.compile(r"conversations.*\.(zip|json)", re.I)


def export_folders(files: Iterable[PurePosixPath]) -> set[PurePosixPath]:
    names: dict[PurePosixPath, list[str]] = defaultdict(list)
    above_conversations: set[PurePosixPath] = set()
    folders: set[PurePosixPath] = set()
    for file in files:
        names[file.parent].append(file.name)
        folders.update(file.parents)
        if _PORTAL_DOWNLOAD.fullmatch(file.name) and "User Online Activity" in file.parts:
            above_conversations.add(PurePosixPath(*file.parts[: file.parts.index("User Online Activity")]))
    return above_conversations | {folder for folder in folders if _is_export(folder.name, names[folder])}


def _is_export(folder: str, files: list[str]) -> bool:
    if _GOOGLE_PRODUCT.fullmatch(folder) or "archive_browser.html" in files:
        return True
    if _TAKEOUT.fullmatch(folder):  # it holds a folder for each product, and an index page with a translated name
        return all(name.endswith(".html") for name in files)
    if "report.html" in files and any(map(_PORTAL_DOWNLOAD.fullmatch, files)):
        return True
    return sum(any(map(sign.fullmatch, files)) for sign in _SIGNS) >= 2
