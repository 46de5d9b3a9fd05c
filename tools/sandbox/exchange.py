"""Keeps an interpreter's folder and the workspace alike: files go in before each call, and come out after it.

Code never touches the home, so the quota and the rules for names are the same whatever runs it.
"""

from base64 import b64decode
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import count

from memoranda.errors import InputError, MemorandaError
from memoranda.files.file import File, check_room, checked_name, size_text
from memoranda.tools.sandbox.folder import MOST_ENTRIES, Folder, Listing, Stamp
from memoranda.tools.sandbox.interpreter import Printed
from memoranda.tools.workspace.workspace import Workspace, full_name, is_quoted_in

_NOTED = 10  # of one kind, after one call
_PICTURES = (".png", ".jpg", ".jpeg", ".svg", ".pdf", ".eps", ".tif", ".tiff", ".gif", ".webp")


class Exchange:
    def __init__(self, folder: Folder, workspace: Workspace) -> None:
        self._folder, self._workspace = folder, workspace
        self._before = Listing()  # as it was before the call
        self._held: dict[str, File] = {}  # what each name in the folder is a copy of
        self._borrowed: set[str] = set()  # those of them that are other sessions'
        self._unannounced: set[str] = set()
        self._lent: list[str] = []  # for the present call alone

    def send(self, code: str, attached: Collection[str], printed: Printed, lent: Mapping[str, bytes] = {}) -> str:
        """Copy in this session's files, those of others that `code` names, and `lent`. Returns the code to run."""
        known, own = self._workspace.by_name(), {file.name: file for file in self._workspace.shelf.own()}
        # A file's path on this machine, which the user may have pasted, leads nowhere inside.
        for file in dict.fromkeys(known.values()):
            if is_quoted_in(str(file.path), code):
                code = code.replace(str(file.path), file.name if own.get(file.name) == file else full_name(file))
        wanted = {
            name: file
            for name, file in known.items()
            if name not in attached and (name in own or name in self._held or is_quoted_in(name, code))
        }
        for name in self._held.keys() - wanted.keys():  # forgotten, or deleted by another process
            del self._held[name]
            if name not in attached:
                with suppress(OSError):
                    self._folder.remove(name)
        for name, file in wanted.items():
            if self._held.get(name) != file:
                self._copy_in(name, file, printed)
                if name not in own:
                    self._unannounced.add(name)
        self._borrowed = self._held.keys() - own.keys()
        self._lent = [name for name in lent if name not in attached and name not in self._held]
        for name in self._lent:
            try:
                self._folder.write(name, lent[name])
            except OSError as error:
                printed.write_line(f"[{name} could not be copied in: {error}]")
        self._before = self._folder.listing()
        return code

    def collect(self, printed: Printed) -> bool:
        """Keep what the call wrote, and say so. False if a file that it wrote could not be kept."""
        listing, changed = self._changes()
        for name in {*self._lent} - changed.keys():
            with suppress(OSError):
                self._folder.remove(name)
        if printed.plots and not any(name.lower().endswith(_PICTURES) for name in changed):
            self._write_plots(printed.plots, listing.stamps)
            listing, changed = self._changes()
        saved, deleted, refusals = [], [], []
        for name in sorted(self._held.keys() - listing.stamps.keys()) if listing.whole else ():
            file = self._held.pop(name)
            if name not in self._borrowed:
                self._workspace.remove(file)
                deleted.append(name)
        for name in sorted(self._unannounced & self._held.keys() - changed.keys()):
            file = self._held[name]
            printed.write_line(f"[{name} is from session {file.session}, {file.at.astimezone():%Y-%m-%d}.]")
        self._unannounced = set()
        sizes = {file.name: file.size for file in self._workspace.shelf.own()} if changed else {}
        for name, stamp in sorted(changed.items()):
            try:
                self._held[name] = file = self._keep(name, stamp, sizes)
                saved.append(f"{name} ({size_text(file.size)})")
            except (MemorandaError, OSError) as error:
                refusals.append(
                    f"{name} was not saved: {error.strerror}." if isinstance(error, OSError) else str(error)
                )
                self._held.pop(name, None)  # so that the version that was kept comes back
                if stamp.size is not None:
                    with suppress(OSError):
                        self._folder.remove(name)
        if self._before.whole and not listing.whole:
            refusals.append(f"Some files may not be saved: a folder is unreadable, or there are over {MOST_ENTRIES:,}.")
        for lead, entries in ("Saved in the workspace: ", saved), ("Deleted: ", deleted):
            if entries:
                printed.write_line(f"[{lead}{some(entries, ', ')}.]")
        if refusals:
            printed.write_line(f"[{some(refusals, ' ')}]")
        return not refusals

    def _changes(self) -> tuple[Listing, dict[str, Stamp]]:
        listing = self._folder.listing()
        return listing, {name: each for name, each in listing.stamps.items() if self._before.stamps.get(name) != each}

    def _write_plots(self, plots: list[str], taken: Collection[str]) -> None:
        """Whoever asks for a chart expects a file, also from code that only shows it."""
        free = (name for number in count(1) if (name := f"plot-{number}.png") not in taken)
        for png, name in zip(plots, free, strict=False):
            with suppress(OSError):
                self._folder.write(name, b64decode(png))

    def _copy_in(self, name: str, file: File, printed: Printed) -> None:
        try:
            self._folder.write(name, self._workspace.shelf.read(file))
            self._held[name] = file
        except (MemorandaError, OSError) as error:
            self._held.pop(name, None)
            with suppress(OSError):
                self._folder.remove(name)
            printed.write_line(f"[{name} could not be copied in: {error}]")

    def _keep(self, name: str, stamp: Stamp, sizes: dict[str, int]) -> File:
        checked_name(name)
        if stamp.size is None:
            raise InputError(f"{name} was not saved: only regular files are kept, and no links.")
        check_room(name, stamp.size, sizes.items())  # before it is read: a sparse file can claim any size
        file = self._workspace.save(name, self._folder.read(name, stamp.size))
        sizes[name] = file.size
        return file


def some(entries: list[str], separator: str) -> str:
    more = [f"and {len(entries) - _NOTED:,} more"] if len(entries) > _NOTED else []
    return separator.join(entries[:_NOTED] + more)
