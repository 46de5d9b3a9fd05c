"""What an import did, on the screen and as JSON."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from memoranda.assistant.frontends.cli.commands.library_views import show_row
from memoranda.assistant.frontends.cli.console.terminal import one_line, out
from memoranda.assistant.frontends.cli.console.views import count, when
from memoranda.memory.types import Receipt

if TYPE_CHECKING:
    from memoranda.memory.memory import Memory

_REASONS = 10  # shown; --json has the rest
_ENTRIES = 10
_COUNTED = 2000  # of more, it isn't worth reading every entry to say how many have no text


def show_receipt(path: str, receipt: Receipt, memory: "Memory", *, only_documents: bool = False) -> None:
    out.whole((one_line(path), "bold"))
    keys = sorted(set(receipt.documents), key=str.casefold)
    entries = memory.documents.with_keys(keys if len(keys) <= _COUNTED else keys[:_ENTRIES])
    rows: dict[str, object] = {
        "Found": count(receipt.found, "conversation or document", "conversations or documents"),
        "Added": f"{count(receipt.turns, 'turn')}, {count(receipt.sessions, 'new session')}",
        "Already there": receipt.already and count(receipt.already, "turn"),
        "Forgotten": receipt.forgotten and f"{count(receipt.forgotten, 'turn')} that you erased stayed out",
        "Dates": f"{when(receipt.first)} to {when(receipt.last)}" if receipt.first else receipt.found and when(None),
    }
    for entry in entries[:_ENTRIES]:
        show_row(entry, max(len(entry.key) for entry in entries[:_ENTRIES]), lead="  ")
    if len(keys) > _ENTRIES:
        out.text((f"  and {len(keys) - _ENTRIES:,} more, which `memoranda library` lists", "dim"))
    # Turns and sessions say nothing to one who imports papers.
    if only_documents or (keys and len(keys) == receipt.found):
        bare, new = sum(not entry.has_text for entry in entries), min(receipt.sessions, len(keys))
        rows["Found"] = count(receipt.found, "document")
        if bare and len(entries) == receipt.found:
            rows["Found"] = f"{rows['Found']}, {bare:,} with a reference but no text"
        rows["Added"] = f"{new:,} new" if new else "new text" if receipt.turns else "nothing new"
        rows |= {"Already there": None, "Dates": receipt.first and rows["Dates"]}
    rows["Your notes"] = receipt.notes and f"{receipt.notes:,} new"
    for label, value in rows.items():
        if value:
            out.text(str(value), lead=(f"  {label:15}", "dim"))
    _show_list("Merged", len(receipt.merged), receipt.merged, "")
    _show_list("Replaced", len(receipt.replaced), receipt.replaced, "yellow")
    _show_list("Skipped", receipt.skipped, receipt.reasons, "yellow")


def _show_list(label: str, total: int, lines: Sequence[str], style: str) -> None:
    if total:
        out.text(f"{total:,}", lead=(f"  {label:15}", "dim"))
    for line in lines[:_REASONS]:
        out.text((one_line(line), style), lead=" " * 17)
    if (more := len(lines) - _REASONS) > 0:
        out.text((f"and {more:,} more, which --json lists", "dim"), lead=" " * 17)


def total_of(receipts: Sequence[Receipt]) -> dict[str, Any]:
    total = {
        name: sum((getattr(receipt, name) for receipt in receipts), start)
        for name, start in vars(Receipt()).items()
        if start is not None
    }
    dates = [at for receipt in receipts for at in (receipt.first, receipt.last) if at]
    return total | {"first": min(dates, default=None), "last": max(dates, default=None)}
