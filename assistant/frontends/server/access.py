"""Who is asking, and what they may reach. Every route gets its memory and its runs from here, and nowhere else."""

import secrets
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import Depends, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from memoranda.assistant.frontends.hosting.chat_job import ChatJob
from memoranda.assistant.frontends.server.responses import Text
from memoranda.assistant.frontends.server.state import Service, TheService
from memoranda.errors import InputError
from memoranda.memory.memory import Memory


@dataclass(frozen=True)
class Caller:
    name: str | None = None  # None is the owner, who reaches every project, and the server's own files and tools
    projects: tuple[str, ...] = ()
    read_only: bool = False

    def reaches(self, project: str) -> bool:
        return self.name is None or project in self.projects


async def identify(home: Memory, owners_token: str, token: str) -> Caller | None:
    """A user is looked up in the record each time, so `users remove` takes effect at once, on every server."""
    if secrets.compare_digest(token.encode(), owners_token.encode()):
        return Caller()
    user = await run_in_threadpool(home.users.authenticate, token)
    return Caller(user.name, user.projects, user.read_only) if user else None


class InProject(BaseModel):
    project: Text | None = Field(None, description="The same as the query's `project`.")


@dataclass(frozen=True)
class Access:
    asker: Caller
    _service: Service
    _named: str | None  # the project in the query

    @property
    def is_owner(self) -> bool:
        return self.asker.name is None

    def must_be_owner(self, to: str) -> None:
        if not self.is_owner:
            raise HTTPException(403, f"Only the server's owner can {to}.")

    def projects(self) -> list[str]:
        """The first is the default."""
        home = self._service.memory
        every = [home.project, *(home.projects() if self.is_owner else self.asker.projects)]
        return list(filter(self.asker.reaches, dict.fromkeys(every)))

    def memory(self, body: InProject | None = None) -> Memory:
        """Of the project that the request names."""
        in_body = body.project if body else None
        if in_body and self._named and in_body != self._named:
            raise InputError(f"The body names the project {in_body!r}, but the query names {self._named!r}.")
        default = self._service.memory.project if self.is_owner else self.projects()[0]
        return self.memory_of(in_body or self._named or default)

    def memory_of(self, project: str) -> Memory:
        if not self.asker.reaches(project):
            raise HTTPException(403, f"Your token doesn't open the project {project!r}.")
        home = self._service.memory
        if self.is_owner:
            return home if project == home.project else home.for_project(project)
        memory = home.for_project(project, self.asker.name)
        memory.settings = replace(memory.settings, allow_paths=(), allow_hosts=())
        return memory

    def run(self, run_id: str) -> ChatJob:
        run = self._service.jobs.get(run_id)
        if not isinstance(run, ChatJob) or not self.may_follow(run):
            raise HTTPException(404, "No such run is going on. If it has ended, its session holds the outcome.")
        return run

    def runs(self) -> list[ChatJob]:
        """Those going on that the asker may follow, in any project."""
        return list(filter(self.may_follow, self._service.chats.runs()))

    def may_follow(self, run: ChatJob) -> bool:
        """Whoever follows a run can stop it and approve its calls, so other users wait for what it stores."""
        return self.is_owner or (run.user == self.asker.name and self.asker.reaches(run.memory.project))


async def _access(
    request: Request,
    service: TheService,
    project: Annotated[str | None, Query(description="The default is the first of `/projects`.")] = None,
) -> Access:
    return Access(request.state.asker, service, project)


TheAccess = Annotated[Access, Depends(_access)]


def _memory(access: TheAccess) -> Memory:
    return access.memory()


async def _now(
    tz: Annotated[
        str | None, Query(description="Where days begin, such as `Asia/Tokyo`. Default: the server's.")
    ] = None,
) -> datetime | None:
    try:
        return datetime.now(ZoneInfo(tz)) if tz else None
    except (KeyError, ValueError, OSError):
        raise InputError(f"{tz!r} is no time zone. Name one such as Asia/Tokyo.") from None


ProjectMemory = Annotated[Memory, Depends(_memory)]
Now = Annotated[datetime | None, Depends(_now)]
