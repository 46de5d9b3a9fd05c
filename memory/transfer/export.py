"""The record as history-format lines, and those lines that aren't turns back into the record."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from memoranda.errors import InputError
from memoranda.memory.keeper import Keeper
from memoranda.memory.library.card import card_of
from memoranda.memory.parts import keepers
from memoranda.memory.record import turns
from memoranda.memory.record.record import Transaction
from memoranda.memory.record.tombstones import summary_id
from memoranda.text.jsonable import plain

# Legal inside JSON strings, but terminals obey them and some readers end a line at them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")


class SessionLine(BaseModel):
    session: str
    title: str = ""
    url: str | None = None
    summary: str = ""
    summarised: str | None = None  # turn ids
    reflected: str | None = None
    caveats: dict[str, str] = {}


class ForgottenLine(BaseModel):
    ids: list[str]


def export_lines(tx: Transaction) -> Iterator[str]:
    for line in _lines(tx):
        yield _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", turns.as_json(line | {"project": tx.project}))


def _lines(tx: Transaction) -> Iterator[dict[str, Any]]:
    for session in tx.sessions.all():
        line = SessionLine(session=session.id, title=session.title, url=session.url, summary=session.summary)
        keys = tx.turns.keys(session.id)
        for turn in tx.turns.of(session.id):
            yield {
                "id": turn.id if turn.ref is None else turn.ref,
                **{name: getattr(turn, name) for name in ("session", "role", "speaker", "text", "at")},
                "uid": turn.id,
                "kind": session.kind,
                **{name: value for name in ("mark", "details", "heading", "said_by") if (value := getattr(turn, name))},
            }
            if turn.caveat:
                line.caveats[turn.id] = turn.caveat
            if keys[turn.id] <= session.summarised:
                line.summarised = turn.id
            if keys[turn.id] <= session.reflected:
                line.reflected = turn.id
        yield {"type": "session", **line.model_dump(exclude_defaults=True)}
    for keeper in keepers():
        yield from ({"type": keeper.line_type, **line} for line in keeper.lines(tx))
    forgotten = tx.tombstones.all()
    for at in range(0, len(forgotten), 1000):
        yield {"type": "forgotten", "ids": forgotten[at : at + 1000]}


def restore(tx: Transaction, line: dict[str, Any], readers: Sequence[Keeper]) -> bool:
    """Take in a line that isn't a turn. False for a type that we don't write, which the format allows."""
    line = plain(line)
    try:
        match line.get("type"):
            case "session":
                _refuse_anothers(tx, line)
                _restore_session(tx, SessionLine(**line))
            case "forgotten":
                tx.tombstones.add(ForgottenLine(**line).ids)
            case other:
                if not (keeper := next((keeper for keeper in readers if other and keeper.line_type == other), None)):
                    return False
                _refuse_anothers(tx, line)
                keeper.restore(tx, line)
    except ValidationError as error:
        problem = error.errors()[0]
        field = next(iter(problem["loc"]), "content")
        raise InputError(f"this {line['type']} line's {field} is wrong: {problem['msg'].lower()}") from None
    return True


def _refuse_anothers(tx: Transaction, line: dict[str, Any]) -> None:
    """A user's file may not add a fact, a summary or a file to what someone else said. The library is everyone's."""
    if tx.user is None:
        return
    session = tx.sessions.find(str(line["session"])) if "session" in line else None
    said = tx.turns.of(session.id) if session and session.kind in ("chat", "note") else []
    said += tx.turns.with_ids([str(line["turn"])]) if "turn" in line else []
    if any(turn.said_by != tx.user for turn in said):
        raise InputError(f"this {line['type']} line is about what another user said")


def _restore_session(tx: Transaction, line: SessionLine) -> None:
    session, keys = tx.sessions.find(line.session), tx.turns.keys(line.session)
    if session is None or tx.tombstones.among([summary_id(line.session)]):
        return
    if (card := card_of(tx, line.session)) and not card.adopted:  # which gives its title and address
        return
    summarised, reflected = keys.get(line.summarised or "", 0), keys.get(line.reflected or "", 0)
    if session.reflected > reflected:  # ours is newer than the file's
        return
    session = session._replace(title=line.title, url=line.url, summary=line.summary)
    tx.sessions.save(session._replace(summarised=summarised, reflected=reflected))
    for turn_id in line.caveats.keys() & keys:
        tx.turns.set_caveat([turn_id], line.caveats[turn_id])
