"""get_current_time."""

from dataclasses import replace
from datetime import datetime

from memoranda.tools.tool import Tool, tool


def clock() -> Tool:
    return replace(tool(get_current_time), cites=None)


def get_current_time() -> str:
    """Get the user's local date and time."""
    now = datetime.now().astimezone()
    zone = f"{now.tzname()}, UTC{now:%z}" if now.utcoffset() else now.tzname()
    return f"{now:%H:%M} on {now:%A} {now.day} {now:%B %Y} ({zone})"
