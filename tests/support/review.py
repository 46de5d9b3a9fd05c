"""A scripted model for a whole review of the trials in `researcher`. It cites by the numbers that it is shown."""

import re

from memoranda import Assistant
from memoranda.assistant.context.layers import prompt
from support.researcher import extract
from support.scripted import ScriptedModel, answer, judging, text_of

_STAGES = {prompt(f"research_{name}"): name for name in ("plan", "gaps", "write", "revise_plan", "revise")}
_STAGES[prompt("tabulate")] = "tabulate"

DRAFT = {
    "title": "Mulch and water",
    "summary": "Mulch cut evaporation by 31% {by 31%}.",
    "sections": [
        {"heading": "Sizes", "text": "Alder followed 48 plots {48 plots}. Birch followed **120** plots {120 plots}."},
        {"heading": "Effects", "text": "Birch saw a cut of 18% {by 18%}."},
    ],
    "limits": ["It is only one crop."],
}


def cited(value, shown):
    """Each {words} becomes the marker of the quote that has them."""
    if isinstance(value, dict):
        return {key: cited(each, shown) for key, each in value.items()}
    if isinstance(value, list):
        return [cited(each, shown) for each in value]
    quotes = re.findall(r'<quoted cite="(\[\d+\])"[^>]*>\n(.*?)</quoted>', shown, re.DOTALL)
    return re.sub(r"\{(.*?)\}", lambda found: next(marker for marker, text in quotes if found[1] in text), value)


class Review:
    """`replies` has, by stage, a reply, an exception, a function of the request's text, or a list to take in turn."""

    def __init__(self, memory, **judged):
        self.memory, self.judged, self.asked = memory, judged, []
        self.replies = {"tabulate": extract, "plan": {"plan": ["What was found?"]}, "write": DRAFT}
        self.replies["run"] = answer("Nothing more.")

    def assistant(self, **options):
        self.asked = []
        self.model = ScriptedModel(otherwise=self, judge=judging(**self.judged))
        return Assistant(self.memory, model=self.model, sandbox="monty", **options)

    def __call__(self, request):
        stage, text = _STAGES.get(request.system, "run"), text_of(request)
        self.asked.append((stage, text))
        reply = self.replies[stage]
        reply = (reply.pop(0) if reply[1:] else reply[0]) if isinstance(reply, list) else reply
        reply = reply(text) if callable(reply) else reply
        return cited(reply, text) if stage in ("write", "revise") and isinstance(reply, dict) else reply

    @property
    def stages(self):
        return [stage for stage, _ in self.asked]

    def shown(self, stage):
        return [text for name, text in self.asked if name == stage][-1]

    def table(self, columns=("sample size", "main result"), within=("review",), **options):
        return self.assistant().tabulate(list(columns), list(within), **options)

    def research(self, within=("review",), topic="What does mulch do?", **options):
        return result_of(self.assistant().research(topic, within=within, depth="quick", **options))

    def revise(self, id, change, draft, plan=(), instruction="Revise it.", **options):
        self.replies |= {"revise_plan": {"change": change, "plan": list(plan)}, "revise": draft}
        return result_of(self.assistant().revise(id, instruction, **options))


def result_of(events):
    return next(iter([event.result for event in events if event.type == "answered"]), None)
