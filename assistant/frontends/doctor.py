"""Checks of the models, the store, the index, the sandbox and MCP servers. Each failure says how to mend it."""

from contextlib import closing, suppress
from dataclasses import dataclass, replace

from memoranda.assistant.assistant import Assistant
from memoranda.assistant.context.layers import prompt
from memoranda.assistant.decision import TEXT, MistakeError, object_of, read_json
from memoranda.assistant.models import load_model
from memoranda.assistant.models.embedded.weights import Weights
from memoranda.assistant.models.protocol import Message, Model, Reply, Request, stream_of
from memoranda.assistant.models.remote import reply_in
from memoranda.errors import MemorandaError
from memoranda.memory.memory import Memory
from memoranda.memory.types import Damage, Unscrubbed
from memoranda.settings import Settings
from memoranda.tools.mcp.toolset import McpTools
from memoranda.tools.sandbox.sandbox import sandbox_status

_QUESTION = "Reply with the word OK."
_STRONGER = "For a stronger model, set GEMINI_API_KEY, or MEMORANDA_MODEL=ollama:NAME or openai:NAME."


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str


def examine(settings: Settings) -> list[Check]:
    """A remote model gets one request. An embedded one is neither downloaded nor loaded."""
    checks = {settings.model: "model"}
    for check, name in (("summaries", settings.summary_model), ("fallback", settings.fallback_model)):
        checks.setdefault(name or settings.model, check)
    with closing(McpTools()) as mcp:  # kept open, so that each server starts once
        servers = [_mcp_server(mcp, name, settings) for name in settings.mcp_servers]
        models = [_model(check, name, settings) for name, check in checks.items()]
    return [*models, *_memory(settings), _sandbox(settings), *servers]


def _model(check: str, name: str, settings: Settings) -> Check:
    try:
        load_model(name, settings)  # which refuses a fallback that can't serve
        # A fallback would hide what is wrong, and with a time limit, no wait is off the clock.
        settings = replace(settings, fallback_model=None, max_seconds=3600)
        model = load_model(name, settings)
        if model.profile.in_process:
            return _embedded(check, name)
        request = _summary_request() if check == "summaries" else _first_request(model, settings)
        request = replace(request, seconds=settings.request_timeout, stop=None)
        reply = reply_in(stream_of(model, request, pieces=check != "summaries"))
    except MemorandaError as error:
        return Check(check, False, str(error))
    if reply.cautions:
        return Check(check, False, " ".join(reply.cautions))
    detail = f"{name} answers."
    if request.schema and not _is_json(reply):
        detail += " Its reply was not the JSON that was asked for: if runs fail, try MEMORANDA_TOOL_CALLING=native."
    if check == "model" and name.startswith("gemini:"):
        from memoranda.assistant.models.gemini import FREE_TIER

        detail += f" {FREE_TIER}"
    return Check(check, True, detail)


class _Intercepted(Exception):
    def __init__(self, request: Request) -> None:
        self.request = request


class _Interceptor:
    """In a model's place, it ends a run at the first request, so no tool is called."""

    def __init__(self, model: Model) -> None:
        self.name, self.profile = model.name, model.profile

    def preparation(self) -> str | None:
        return None

    def prepare(self) -> None:
        pass

    def generate(self, request: Request) -> Reply:
        raise _Intercepted(request)


def _first_request(model: Model, settings: Settings) -> Request:
    """What a run without memory would send: its prompt, and its schema or functions, with every tool."""
    given = {name: value for name, value in vars(settings).items() if name != "model"}
    given["image_model"] = settings.image_provider or "off"  # its default follows the model
    try:
        with Assistant(model=_Interceptor(model), use_memory=False, **given) as assistant:
            assistant.ask(_QUESTION)
    except _Intercepted as intercepted:
        return intercepted.request
    raise AssertionError("A run asked no model.")


def _summary_request() -> Request:
    return Request(prompt("reflect"), [Message("user", _QUESTION)], schema=object_of({"summary": TEXT}))


def _is_json(reply: Reply) -> bool:
    with suppress(MistakeError):
        read_json(reply.text)
        return True
    return False


def _mcp_server(mcp: McpTools, name: str, settings: Settings) -> Check:
    tools, warnings = mcp.connect(replace(settings, mcp_servers={name: settings.mcp_servers[name]}))
    asking = sum(tool.confirm for tool in tools)
    summary = f"{name} offers {len(tools)} tools, of which {asking} need approval."
    return Check("mcp", not warnings, " ".join(warnings) or summary)


def _embedded(check: str, name: str) -> Check:
    work = Weights(name.partition(":")[2]).work_ahead()
    state = f"is set up at its first use. {work}" if work else "is ready on this machine."
    return Check(check, True, f"{name} {state} {_STRONGER}")


def _memory(settings: Settings) -> list[Check]:
    try:
        with Memory(settings.home, **{name: each for name, each in vars(settings).items() if name != "home"}) as memory:
            store, problems = memory.record.database.name, memory.check()
            turns = sum(session.turns for session in memory.sessions(kind=None))
            embedder, advice = memory.vector_store.space.name, memory.vector_store.advice()
    except MemorandaError as error:
        return _broken_store(str(error))
    if problems and isinstance(problems[0], Damage):
        return _broken_store(problems[0])
    unscrubbed = " ".join(problem for problem in problems if isinstance(problem, Unscrubbed))
    problems = [problem for problem in problems if not isinstance(problem, Unscrubbed)]
    contents = f"{store} is sound. Turns in the project {settings.project!r}: {turns:,}."
    place = "a Chroma server" if settings.chroma_url else "embedded Chroma"
    state = " ".join(problems) or f"Up to date, with {embedder} and {place}."
    return [
        Check("store", not unscrubbed, unscrubbed or contents),
        Check("index", not problems, f"{state} {advice}" if advice else state),
    ]


def _broken_store(problem: str) -> list[Check]:
    return [Check("store", False, problem), Check("index", False, "It is made from the store, so mend that first.")]


def _sandbox(settings: Settings) -> Check:
    name, explanation = sandbox_status(settings)
    return Check("sandbox", name != "unavailable", f"{name}. {explanation}")
