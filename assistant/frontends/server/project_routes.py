"""Who is signed in, and their projects."""

from dataclasses import dataclass

from fastapi import APIRouter
from pydantic import BaseModel

from memoranda.assistant.frontends.server.access import TheAccess
from memoranda.assistant.frontends.server.responses import Json, Text

router = APIRouter(tags=["Projects"])


class Project(BaseModel):
    name: Text


@dataclass(frozen=True)
class Me:
    name: str | None
    read_only: bool
    projects: list[str]


@router.get("/me", response_model=Me)
def me(access: TheAccess) -> Json:
    """Whose token this is. The owner has no `name`."""
    return Json(Me(access.asker.name, access.asker.read_only, access.projects()))


@router.get("/projects")
def projects(access: TheAccess) -> list[str]:
    """The projects that the token opens. For the owner, the first is the one that `serve` began with."""
    return access.projects()


@router.post("/projects/new")
def create(body: Project, access: TheAccess) -> Project:
    """Have a project listed while it is still empty. Only the owner can."""
    access.must_be_owner("make a project")
    access.memory_of(body.name).create()
    return body
