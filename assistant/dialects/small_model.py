"""How the loop talks with the embedded model, which is small and slow.

It follows examples, not rules. So the prompt is mostly examples, the schema leaves it few wrong moves, and code
finds its citations. A question on papers gets a prompt of its own, with no tools.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from memoranda.assistant.citations.check import RunEvidence
from memoranda.assistant.context.fencing import Asker, as_shown, quote, shorten
from memoranda.assistant.context.layers import Budgets, Layers, attached_layer, recent_layer
from memoranda.assistant.decision import TEXT, Decision, MistakeError, action_schema, object_of, read_decision
from memoranda.assistant.dialects.examples import script
from memoranda.assistant.dialects.json_mode import Dialect
from memoranda.assistant.dialects.moods import is_question, only_tells
from memoranda.assistant.dialects.small_model_citations import attribute, numbers_in
from memoranda.assistant.dialects.small_model_reading import Reading
from memoranda.assistant.events import Step
from memoranda.assistant.models.protocol import Message, Reply, Request
from memoranda.documents.reference import cite
from memoranda.memory.types import Hit
from memoranda.settings import Settings
from memoranda.text.markers import links_in, without_markers
from memoranda.text.tokens import count_tokens
from memoranda.tools.tool import Tool

NOT_FOUND = "I couldn't find that in the sources that I read."
NOT_IN_PAPERS = "I couldn't find that in the passages that I read."

_OUTPUT_TOKENS = 400
_MEMORY_TOKENS = 400
_ROUNDS = 4  # of tool calls; after that many it only goes in circles
_ACTIONS = 3  # of one decision
_REMINDER_TOKENS = 80
_WEB = {"search_web", "read_page"}
_ASKS_THE_TIME = re.compile(r"\b(?:time|day|date|year) is it\b|\b(?:the|today's|current) (?:time|date)\W*$", re.I)
_ASKS_A_FIGURE = re.compile(r"\b(?:how (?:many|much)|what(?:'s| is)|calculate|compute|convert)\b", re.I)
_GIVES_UP = re.compile(r"I (?:don't|do not) know")
_PERSONAL = re.compile(r"\b(?:i|me|my|we|our|us|you|your)\b", re.I)  # the web can't know, and mustn't be told
_WANTS_A_TOOL = re.compile(r"https?://|\b(?:web|online|internet|calculate|compute|save|python)\b", re.I)


class CompactDialect(Dialect):
    budgets = Budgets(total=4_000, summary=120, recalled=720, recent=400, attached=400, output=350)

    def __init__(self, tools: Sequence[Tool], settings: Settings, evidence: RunEvidence) -> None:
        super().__init__(tools, settings, evidence)
        self._most = settings.max_output_tokens or _OUTPUT_TOKENS
        self._goal = ""
        self._steps: Sequence[Step] = ()
        self._shown = ""
        self._offered: set[str] = set()
        self._owed: str | None = None  # the tool that it should have used, and now must
        self._reading: Reading | None = None  # until it finds that the papers don't answer
        self._reading_opening = ""
        self._only_papers = False
        self._later = 0  # messages after the opening, in the last request
        self._dropped = 0  # those of a reading that came to nothing

    def instructions(self) -> str:
        return script("compact")[0]

    def overhead(self) -> int:
        examples = sum(count_tokens(example.text) + 5 for example in script("compact")[1])
        return super().overhead() + examples + count_tokens(self._more_tools()) + _REMINDER_TOKENS

    def opening(self, layers: Layers, budgets: Budgets) -> str:
        self._goal, self._only_papers = layers.goal, bool(layers.documents)
        recent = recent_layer(layers.turns, layers.folded, budgets.recent, layers.asker)
        on_papers = any(hit.key for hit in layers.hits) and not (layers.attached or _WANTS_A_TOOL.search(layers.goal))
        self._reading = (
            (Reading(layers.goal, self.evidence.memories) or None)
            if on_papers and not only_tells(layers.goal)
            else None
        )
        if self._reading:
            self._reading_opening = "\n".join(
                filter(None, [recent, self._reading.passages(), f"Question: {layers.goal}"])
            )
        summary = shorten(without_markers(layers.summary), budgets.summary)
        memories = [summary, *_memory_lines(layers.hits, layers.asker)]
        sections = [
            self._more_tools(),
            quote("\n".join(filter(None, memories))) if any(memories) else "",
            recent,
            attached_layer(layers.attached),
            _labelled(layers.goal),
        ]
        return "\n".join(filter(None, sections))

    def request(self, messages: Sequence[Message], tools: Sequence[Tool], steps: Sequence[Step]) -> Request:
        self._steps, self._later = steps, len(messages) - 1
        self._offered = {tool.name for tool in tools}
        self._shown = "\n".join(message.text for message in messages if message.role == "user")
        if self._reading:
            system, examples = script("compact_reading")
            messages, schema = self._reading.request(self._reading_opening, messages[1:])
            return Request(system, messages, schema, examples=examples, output_tokens=self._most)
        *earlier, last = [messages[0], *messages[1 + self._dropped :]]
        if earlier:  # it forgets the question over a tool's result
            form = " Answer in full sentences." if steps and steps[-1].ok and steps[-1].name not in _WEB else ""
            last = replace(last, text=f"{last.text}\n{_labelled(shorten(self._goal, _REMINDER_TOKENS - 12))}{form}")
        return Request(
            self.system, [*earlier, last], self._schema(tools), examples=script("compact")[1], output_tokens=self._most
        )

    def read(self, reply: Reply) -> Decision:
        if self._reading:
            return self._read_papers(self._reading, reply)
        decision = read_decision(reply)
        if decision.actions:
            if reply.cut:  # its JSON was closed for it, so its last argument is incomplete
                raise MistakeError("it was cut off at the output limit, so write less")
            return decision
        answer = re.sub(r" ?\[M\d+\]", "", decision.final_answer) + ("…" if reply.cut else "")
        used = {step.name for step in self._steps}
        if not used and not self._owed and (owed := self._tool_skipped(answer)) in self._offered:
            self._owed = owed
            raise MistakeError(f"it answered without {owed}")
        if used and used <= _WEB and numbers_in(answer) - numbers_in(self._shown):
            return Decision(final_answer=NOT_FOUND)  # it made up a figure that it had gone to look for
        answer, citations = attribute(answer, self._goal, self.evidence.passages())
        return Decision(final_answer=answer, citations=citations)

    def _read_papers(self, reading: Reading, reply: Reply) -> Decision:
        if decision := reading.decision(reply):
            return decision
        if self._only_papers or not self._offered:
            return Decision(final_answer=NOT_IN_PAPERS)
        self._reading, self._dropped = None, self._later + 2
        raise MistakeError("the library's passages don't answer the question")

    def _tool_skipped(self, answer: str) -> str | None:
        """It makes up clock times and sums, and gives up on what a search could find."""
        invented = numbers_in(answer) - numbers_in(self._shown)
        if invented and _ASKS_THE_TIME.search(self._goal):
            return "get_current_time"
        if invented and numbers_in(self._goal) and _ASKS_A_FIGURE.search(self._goal):
            return "execute_python_code"
        if _GIVES_UP.match(answer) and not _PERSONAL.search(self._goal):
            return "search_web"
        return None

    def _schema(self, tools: Sequence[Tool]) -> dict[str, Any]:
        """A tool is offered until it has worked once, and a search is followed by reading one of its results."""
        answer = object_of({"final_answer": TEXT})
        done = {step.name for step in self._steps if step.ok}
        offered = {tool.name: self._action(tool) for tool in tools if tool.name not in done}
        tried = [step.args.get("url") for step in self._steps]
        last = self._steps[-1] if self._steps else None
        searched = last is not None and last.name == "search_web" and self.evidence.sources.searches_found

        if self._owed in offered and not self._steps:
            return _actions([offered[self._owed]], most=1)
        if offered.pop("read_page", None) and (urls := [url for url in links_in(self._shown) if url not in tried]):
            offered["read_page"] = _call("read_page", {"url": {"enum": urls}})
            if searched:
                return _actions([offered["read_page"]], most=1)
        if not offered or len({step.number for step in self._steps}) >= _ROUNDS:
            return answer
        return {"anyOf": [answer, _actions(list(offered.values()), most=_ACTIONS)]}

    def _action(self, tool: Tool) -> dict[str, Any]:
        if not self._in_prompt(tool):
            return action_schema(tool)
        return _call(tool.name, dict.fromkeys(tool.parameters.get("required", ()), TEXT))

    def _in_prompt(self, tool: Tool) -> bool:
        return f"- {tool.name}({', '.join(tool.parameters.get('required', ()))}):" in self.system

    def _more_tools(self) -> str:
        lines = []
        for tool in self.tools:
            if not self._in_prompt(tool):
                purpose = tool.description.split("\n")[0].split(". ")[0]
                lines.append(f"- {tool.name}({', '.join(tool.parameters.get('properties', ()))}): {purpose}")
            elif tool.at_hand:
                lines.append(f"- {tool.name}(code): {tool.at_hand}")
        return "\n".join(["More tools:", *lines]) if lines else ""


def _labelled(goal: str) -> str:
    """It answers "I don't know" to a statement that is called a question."""
    return f"{'Question' if is_question(goal) else 'Message'}: {goal}"


def _memory_lines(hits: Sequence[Hit], asker: Asker) -> list[str]:
    """The best that fit, oldest first, since it trusts what it read last."""
    room = _MEMORY_TOKENS
    fitting = [hit for hit in hits if (room := room - count_tokens(hit.text) - 12) >= 0] or list(hits[:1])
    fitting.sort(key=lambda hit: hit.at.timestamp() if hit.at else 0)
    return [_memory_line(hit, asker) for hit in fitting]


def _memory_line(hit: Hit, asker: Asker) -> str:
    origin = f"{asker.day(hit.at)}, {asker.author(hit)} said"
    if hit.key:
        work = cite(hit.label or hit.title, hit.page)
        origin = f"{asker.author(hit)} noted on {work}" if hit.role == "user" else work
    caveat = f" ({hit.caveat})" if hit.caveat else ""
    return f"{origin}: {' '.join(as_shown(hit.text, hit.role).split())}{caveat}"


def _call(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    return object_of({"name": {"enum": [name]}, "args": object_of(arguments)})


def _actions(calls: list[dict[str, Any]], most: int) -> dict[str, Any]:
    return object_of({"actions": {"type": "array", "items": {"anyOf": calls}, "minItems": 1, "maxItems": most}})
