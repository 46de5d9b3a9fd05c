"""The routes put together, with the page, and one form for every failure."""

from dataclasses import dataclass
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from memoranda.assistant.frontends.server import (
    chat_routes,
    check_routes,
    fact_routes,
    import_routes,
    library_routes,
    memory_routes,
    project_routes,
    report_routes,
    research_routes,
    table_routes,
)
from memoranda.assistant.frontends.server.responses import Json, failure, status_of
from memoranda.assistant.frontends.server.state import Service
from memoranda.errors import MemorandaError

_WEB = Path(__file__).with_name("static")
_FAULTS = {  # by pydantic's names for them
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "must be a whole number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "must be true or false"),
    "missing": "is missing",
    "extra_forbidden": "is unknown",
    "string_type": "must be text",
    "string_too_short": "is empty",
    "string_too_long": "is over {max_length} characters",
    "list_type": "must be a list",
    "literal_error": "must be {expected}",
    "greater_than_equal": "must be at least {ge}",
    "less_than_equal": "must be at most {le}",
}


@dataclass
class Failure:
    detail: str


def build_app(service: Service) -> FastAPI:
    app = FastAPI(
        title="memoranda",
        version="1",
        description="Every route but `/health` needs `Authorization: Bearer TOKEN`. A failure is JSON with a `detail`.",
        docs_url=None,  # FastAPI's own pages load their scripts from a CDN
        redoc_url=None,
        strict_content_type=False,  # that guards against forged forms, which can't send the token
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service

    @app.get("/health", tags=["Server"])
    async def health() -> dict[str, str]:
        """Whether the server is up."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_WEB / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def reference() -> FileResponse:
        return FileResponse(_WEB / "reference.html")

    for routes in (
        chat_routes,
        memory_routes,
        fact_routes,
        library_routes,
        research_routes,
        report_routes,
        table_routes,
        check_routes,
        import_routes,
        project_routes,
    ):
        app.include_router(
            routes.router,
            dependencies=[Depends(HTTPBearer(auto_error=False))],  # for the schema; the guard has checked it
            responses={"default": {"model": Failure, "description": "What went wrong, in one line."}},
        )
    app.mount("/static", StaticFiles(directory=_WEB))
    for kind in (MemorandaError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _explain)
    return app


async def _explain(request: Request, error: Exception) -> Json:
    if isinstance(error, MemorandaError):
        return failure(status_of(error), str(error))
    if isinstance(error, HTTPException):
        return failure(error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        if problem["type"] == "json_invalid" or len(problem["loc"]) == 1:
            return failure(422, "The body must be a JSON object, sent with `Content-Type: application/json`.")
        fault = _FAULTS.get(problem["type"], "can't be used").format_map(problem.get("ctx", {}))
        return failure(422, f"`{problem['loc'][1]}` in the {problem['loc'][0]} {fault}.")
    return failure(500, f"An unexpected {type(error).__name__}. The server's log has the details.")
