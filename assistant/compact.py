"""All that is particular to the embedded model, which is small and reads about 15 tokens a second."""

from collections.abc import Sequence

from memoranda.assistant import context
from memoranda.assistant.decision import CITATIONS, TEXT, action_schema, object_of
from memoranda.assistant.dialects import Dialect, prompt
from memoranda.assistant.events import Step
from memoranda.assistant.models.base import Message, Request
from memoranda.tools.tool import Tool


class CompactDialect(Dialect):
    budgets = context.Budgets(total=4_000, summary=120, recalled=360, recent=400, attached=400, output=350)
    seconds = 900.0
    advice = (
        "Using the small embedded model, which is slow and often wrong. "
        "For a stronger one, set GEMINI_API_KEY, or MEMORANDA_MODEL=openai:NAME with OPENAI_BASE_URL."
    )

    def instructions(self) -> str:
        return "\n".join([prompt("compact"), *map(_one_line, self.tools)])

    def request(self, messages: Sequence[Message], tools: Sequence[Tool], steps: Sequence[Step]) -> Request:
        """Either one action or an answer, so that the grammar allows no decision that does nothing."""
        schema = object_of({"final_answer": TEXT, "citations": CITATIONS | {"maxItems": 2}}, "citations")
        if tools:
            action = {"anyOf": [action_schema(tool) for tool in tools]}
            actions = {"type": "array", "items": action, "minItems": 1, "maxItems": 1}
            schema = {"anyOf": [schema, object_of({"actions": actions})]}
        return Request(self.system, messages, schema=schema)


def _one_line(tool: Tool) -> str:
    first_sentence = tool.description.split("\n")[0].split(". ")[0]
    return f"- {tool.name}({', '.join(tool.parameters.get('required', ()))}): {first_sentence}"
