"""One question, from its commit to the commit of its answer."""

from collections.abc import Iterator

from memoranda.assistant.attachments import Attachments
from memoranda.assistant.context import Budgets
from memoranda.assistant.events import Answered, Event, Notice, Observed, Recalled, Result, Usage
from memoranda.assistant.inquiry import Inquiry, Setup
from memoranda.assistant.lookback import look_back
from memoranda.errors import ModelError
from memoranda.memory.records import Hits, Mark
from memoranda.tools.sandbox import Sandbox


class Exchange:
    def __init__(self, setup: Setup, question: str, attachments: Attachments, sandbox: Sandbox) -> None:
        self._setup = setup
        self._question = question
        self._attachments = attachments
        self._earlier = [turn for turn in setup.conversation.turns() if turn.role != "tool"]
        self._inquiry = Inquiry(setup, question, sandbox, self._earlier)
        self._usage = Usage()

    def run(self, warnings: list[str]) -> Iterator[Event]:
        """Ends with Answered. `warnings` are those that arose before the run."""
        conversation, inquiry = self._setup.conversation, self._inquiry
        question = conversation.write(self._question, "user")
        hits = self._recall()
        yield Recalled(conversation.session, list(hits), hits.reading)
        warnings = [*warnings, *hits.warnings]
        yield from (Notice(warning, warning=True) for warning in warnings)

        for event in self._answer(hits):
            if isinstance(event, Observed):
                conversation.amend(question, steps=inquiry.steps, **inquiry.provenance(question))
                inquiry.remember_code(event, question)
            elif isinstance(event, Notice) and event.warning:
                warnings.append(event.text)
            yield event

        sources = inquiry.stored_citations()
        details = {"steps": inquiry.steps, "sources": sources, "warnings": warnings, "usage": self._usage}
        conversation.write(
            inquiry.answer,
            "assistant",
            mark=question.mark or self._mark(hits),
            **details,
            **inquiry.provenance(question),
        )
        if inquiry.steps:
            conversation.amend(question)  # they are with the answer now
        recalled = inquiry.recollection.hits
        yield Answered(
            Result(inquiry.answer, conversation.session, recalled, inquiry.steps, inquiry.cited, warnings, self._usage)
        )

    def _recall(self) -> Hits:
        recollection = self._inquiry.recollection
        hits = recollection.begin(self._question, self._inquiry.budgets.recalled)
        if self._needs_no_model(hits):  # so the model's small context is no limit
            return recollection.begin(self._question, Budgets().recalled)
        return hits

    def _needs_no_model(self, hits: Hits) -> bool:
        is_empty = not hits.sessions and not hits
        return hits.lookback and not self._attachments and (is_empty or self._setup.model.embedded)

    def _answer(self, hits: Hits) -> Iterator[Event]:
        if not self._needs_no_model(hits):
            try:
                yield from self._ask_model(hits)
                return
            except ModelError as error:
                if not hits.lookback or self._attachments:
                    raise
                yield Notice(f"{error} This answer comes straight from memory.", warning=True)
        self._inquiry.answer, self._inquiry.cited = look_back(hits, self._earlier)

    def _ask_model(self, hits: Hits) -> Iterator[Event]:
        setup, inquiry = self._setup, self._inquiry
        inquiry.sources.trust_urls_in(self._question)
        attached, warnings = self._attachments.read(inquiry, self._question)
        yield from (Notice(warning, warning=True) for warning in warnings)
        if setup.dialect.advice and not self._earlier:
            yield Notice(setup.dialect.advice)
        yield from setup.prepare_model()
        allowance = setup.allowance()
        yield from inquiry.pursue(hits, allowance, setup.settings.max_steps, attached, self._attachments.images)
        self._usage = allowance.usage()

    def _mark(self, hits: Hits) -> Mark | None:
        inquiry = self._inquiry
        learned = self._attachments or any(step.ok and step.name != "search_memory" for step in inquiry.steps)
        if not hits.lookback and not learned and inquiry.recollection.is_echoed_by(inquiry.answer, self._question):
            return "echo"
        return None
