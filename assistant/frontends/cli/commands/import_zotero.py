"""`import --zotero`."""

from dataclasses import dataclass, field
from time import monotonic, sleep
from typing import Any

from memoranda.assistant.frontends.cli.commands.receipts import show_receipt, total_of
from memoranda.assistant.frontends.cli.console.progress import embedding_progress
from memoranda.assistant.frontends.cli.console.stdin import can_ask, confirm
from memoranda.assistant.frontends.cli.console.terminal import err, note, one_line, out, reset_warnings, warn
from memoranda.assistant.frontends.cli.console.views import count
from memoranda.memory.memory import Memory
from memoranda.memory.transfer.importing import Import
from memoranda.memory.types import Held, Receipt
from memoranda.memory.zotero.client import ZoteroError, is_local

_LOCAL_PAUSE, _WEB_PAUSE = 2, 60  # seconds between looks
_IDLE_SHARE = 10  # times as long as a look takes, so that a large library doesn't keep Zotero busy


@dataclass
class ZoteroImporter:
    memory: Memory
    choices: dict[str, Any]
    collection: str | None
    confirmed: bool
    as_json: bool
    _told: set[str] = field(default_factory=set)  # the deletions that the user has been shown

    def once(self) -> None:
        receipt = self._round(first=True)
        if not self.choices["embed"] and (receipt.turns or receipt.notes):
            note("Keywords find the new text now. Run `memoranda index` to find it by meaning too.")

    def follow(self) -> None:
        """It outlasts Zotero's being closed."""
        first, trouble = True, ""
        try:
            while True:
                pause, began = float(_LOCAL_PAUSE if is_local(self.memory.settings) else _WEB_PAUSE), monotonic()
                try:
                    if not self._round(first=first).documents and not first:
                        pause = max(pause, min(_IDLE_SHARE * (monotonic() - began), _WEB_PAUSE))
                    if first or trouble:
                        note("Watching Zotero for changes. Ctrl-C stops.")
                    first, trouble, self.choices["again"] = False, "", False
                except ZoteroError as error:
                    if str(error) != trouble:
                        reset_warnings()
                        warn(f"{error} This keeps trying until Ctrl-C.")
                    trouble = str(error)
                sleep(pause)
        except KeyboardInterrupt:
            err.text()

    def _round(self, *, first: bool) -> Receipt:
        with embedding_progress("Reading Zotero") as progress:
            receipt = Import(self.memory, progress=progress, **self.choices).from_zotero(
                self.collection, thorough=first
            )
        for warning in receipt.warnings:
            warn(warning)
        changed = first or receipt.documents or receipt.notes
        if changed and not self.as_json:
            show_receipt("Zotero", receipt, self.memory, only_documents=True)
        deleted = [held for held in receipt.deleted if held.id not in self._told]
        self._told = {held.id for held in receipt.deleted}
        dropped = deleted if deleted and self._drop(deleted) else []
        if self.as_json and (changed or deleted):
            receipt.deleted = [held for held in receipt.deleted if held not in dropped]
            out.json(
                total_of([receipt])
                | {"failed": [], "pruned": [h.label for h in dropped if h.kind == "work"], "dropped": dropped}
            )
        return receipt

    def _drop(self, deleted: list[Held]) -> bool:
        screen, them = err if self.as_json else out, count(len(deleted), "item")
        screen.text("Deleted in Zotero:")
        for held in deleted:
            screen.row((f"  {held.kind}  ", "dim"), (f"{one_line(held.label)}  ", "cyan"), one_line(held.text))
        if not (self.confirmed or (can_ask() and confirm(f"Drop {them} from memory?"))):
            note("Nothing was dropped. `import --zotero --yes` drops what was deleted there.")
            return False
        screen.text(f"Dropped {count(self.memory.drop_deleted([held.id for held in deleted]), 'item')}.")
        return True
