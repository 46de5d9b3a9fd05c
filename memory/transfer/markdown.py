"""A readable file for each session."""

import json
from collections.abc import Sequence
from pathlib import Path

from memoranda.evidence.claim import SIGNS, read_claims
from memoranda.memory.citations.current import Current
from memoranda.memory.record.record import Transaction
from memoranda.memory.record.tombstones import summary_id
from memoranda.memory.types import Session, Turn
from memoranda.text.markdown import fenced, inert, literal
from memoranda.text.words import words


def write_markdown(tx: Transaction, folder: Path) -> list[Path]:
    current, sessions = Current(tx), tx.sessions.latest(None)
    return [_write_session(folder, tx.project, found, current.turns(tx.turns.of(found.id))) for found in sessions]


def _write_session(folder: Path, project: str, session: Session, said: Sequence[Turn]) -> Path:
    # The file's name is made of letters and digits only, whatever the title holds.
    day = f"{session.started.astimezone():%Y-%m-%d}" if session.started else "undated"
    name = "-".join(words((session.title or session.id).lower()))[:50]
    path = folder / f"{day}-{name}-{summary_id(f'{project}/{session.id}')[1:9]}.md"
    blocks = [f"# {literal(session.title or session.id)}", literal(f"Session {session.id} of project {project}")]
    blocks += [
        f"{name}: {literal(part)}" for name, part in (("From", session.url), ("Summary", session.summary)) if part
    ]
    for turn in said:
        when = f"{turn.at.astimezone():%Y-%m-%d %H:%M}" if turn.at else "date unknown"
        text = f"{turn.heading}\n\n{turn.text}" if turn.heading else turn.text
        blocks.append(f"## {literal(turn.speaker)}{f' ({literal(turn.said_by)})' if turn.said_by else ''}, {when}")
        blocks.append(inert(text) if turn.role in ("user", "assistant") else fenced(text))
        if claims := read_claims(turn.details.get("claims")):
            blocks.append(
                "\n".join(f"- {SIGNS[each.verdict]} {literal(f'{each.text} ({each.status})')}" for each in claims)
            )
        if turn.caveat:
            blocks.append(f"Caveat: {literal(turn.caveat)}")
        for name in ("steps", "sources"):
            if found := turn.details.get(name):
                blocks += [f"{name.title()}:", fenced(json.dumps(found, ensure_ascii=False, indent=2), "json")]
    path.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
    return path
