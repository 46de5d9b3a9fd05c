"""Records, files and failures as they travel."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import HTTPException, Query
from fastapi.responses import JSONResponse, Response
from pydantic import BeforeValidator
from pydantic_core import to_json

from memoranda.assistant.frontends.hosting.jobs import BusyError
from memoranda.assistant.run.spending import StoppedError
from memoranda.errors import InputError, MemorandaError, ModelError, StoreError
from memoranda.text.clean import storable
from memoranda.text.jsonable import plain

_STATUSES = {InputError: 400, StoppedError: 409, ModelError: 502, StoreError: 503, BusyError: 503}

# JSON can spell a lone surrogate, which pydantic would refuse.
Text = Annotated[str, BeforeValidator(lambda value: storable(value) if isinstance(value, str) else value)]
Version = Annotated[int | None, Query(ge=1, description="The default is the latest.")]


class Json(JSONResponse):
    """In the same form as `--json`."""

    def render(self, content: Any) -> bytes:
        return encoded(content)


class Download(Response):
    """Never of a type that a browser would open, since a model or a stranger may have written it."""

    media_type = "application/octet-stream"

    def __init__(self, content: str | bytes, name: str, status_code: int = 200) -> None:
        super().__init__(content, status_code, saved_as(name))


def saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}


def failure(status: int, detail: str, headers: Mapping[str, str] | None = None, **more: object) -> Json:
    return Json({"detail": detail, **more}, status, headers)


def status_of(error: MemorandaError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)


@contextmanager
def or_not_found() -> Iterator[None]:
    """Around a call whose only possible fault is an unknown id."""
    try:
        yield
    except InputError as error:
        raise HTTPException(404, str(error)) from None


def encoded(value: Any) -> bytes:
    return to_json(plain(value), inf_nan_mode="null")
