"""One goal pursued to a checked answer: a question, or a part of a research."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from memoranda.assistant.citations.check import RunEvidence, complaint
from memoranda.assistant.context.discussed import asks_for_papers, under_discussion
from memoranda.assistant.context.memories import ShownMemories
from memoranda.assistant.decision import OfferedQuote
from memoranda.assistant.events import Event, Notice, Step, Usage
from memoranda.assistant.lookup.originals import FOR_CODE
from memoranda.assistant.lookup.toolset import MemoryTools
from memoranda.assistant.run.attachments import Attachments
from memoranda.assistant.run.draft import Draft
from memoranda.assistant.run.loop import Loop
from memoranda.assistant.run.provenance import Provenance
from memoranda.assistant.run.review import Review
from memoranda.assistant.run.setup import Setup
from memoranda.assistant.run.spending import Spending
from memoranda.assistant.run.tool_runner import ToolRunner
from memoranda.assistant.run.window import Window
from memoranda.evidence.citation import Citation
from memoranda.evidence.claim import Claim, stored_claims
from memoranda.memory.facts.repeats import repeats
from memoranda.memory.types import Hit, Hits, Turn
from memoranda.tools.sandbox.sandbox import Sandbox
from memoranda.tools.tool import Tool

NO_SEARCH_RESULTS = "Web search failed or found nothing, so this answer does not rest on it."


@dataclass(frozen=True)
class Outcome:
    answer: str
    sources: list[Citation]
    recalled: list[Hit]
    details: dict[str, Any]  # to store with the answer: its citations, and all that the run was shown
    steps: list[Step] = field(default_factory=list)
    echo: bool = False  # the answer only repeats memory
    claims: list[Claim] = field(default_factory=list)


class Run:
    def __init__(self, setup: Setup, goal: str, sandbox: Sandbox, earlier: Sequence[Turn] = ()) -> None:
        """Refuses a goal that leaves no room in the context, before anything is stored."""
        self._setup, self._goal, self._earlier = setup, goal, earlier
        self.memories = ShownMemories(setup.conversation.memory, setup.conversation.session, setup.asker, setup.within)
        self.provenance = Provenance(setup.conversation, self.memories)
        self._evidence = RunEvidence(self.provenance.sources, self.memories)
        self._lent = setup.lent(goal, self.provenance.sources, sandbox)
        self.asked: Turn | None = None
        self.is_over = False
        self.spent_by_tools: list[Usage] = []
        self._tools = self._opened(setup)
        self._dialect = setup.dialect(list(self._tools.values()), setup.settings, self._evidence)
        self.draft = Draft(self._dialect.answer_so_far)

        self._window = Window(setup, self._dialect, goal, earlier)
        self.provenance.turns += self._window.kept
        self.memories.folded = {turn.id for turn in self._window.folded}
        self.memories.search_budget = self._window.budgets.output

    def recall(self, query: str, budget: int | None = None, *, attached: bool = False) -> Hits:
        """What is `attached` is what the question is about, in place of the papers of earlier ones."""
        if turns := self._setup.conversation.turns()[-1:] if attached else self._earlier:
            about = under_discussion(turns, self.memories.papers, self._lent.sandbox.files)
            self.memories.about = about or [] if attached else about
        papers = not attached or bool(self._setup.within or self.memories.about) or asks_for_papers(query)
        return self.memories.begin(query, budget or self._window.budgets.recalled, papers=papers)

    def cited(self, offered: Sequence[OfferedQuote]) -> list[Citation]:
        """For a text that was written from this run's memories."""
        return [self.provenance.kept(self._evidence.cited(each)) for each in offered]

    def pursue(
        self,
        asked: Turn,
        hits: Hits,
        spending: Spending,
        max_steps: int,
        attachments: Attachments | None = None,
        *,
        judged: bool = False,
    ) -> Generator[Event, None, Outcome]:
        """`asked` holds the user's own words, whose URLs may be opened. Unless `judged`, only code checks claims."""
        sources, attachments = self._evidence.sources, attachments or Attachments()
        self._evidence.trust([*self._earlier, asked], hits)
        attachments.read(sources)
        yield from self._warnings(*attachments.unread)

        messages = self._window.open(hits, self.memories.papers.chosen(), attachments)
        runner = ToolRunner(self._tools, self.provenance, asked, spending, self._setup.approve)
        draft = self.draft if self._setup.streaming else None
        review = Review(
            self._evidence, self._goal, self._earlier, runner.steps, self._setup.judge(spending) if judged else None
        )
        self.asked, loop = asked, Loop(self._dialect, runner, review, spending, messages, max_steps, draft)
        try:
            decision = yield from loop.run()
        finally:
            self.is_over = True
        for usage in self.spent_by_tools:  # only now, or a large table would leave the answer no tokens
            spending.add(usage)

        answer, steps = decision.final_answer.strip(), runner.steps
        cited, claims = yield from review.of(decision)
        cited = [self.provenance.kept(each) for each in cited]
        claims = [replace(claim, sources=[*map(self.provenance.kept, claim.sources)]) for claim in claims]
        yield from self._warnings(
            *(f"Unverified: {complaint(each)}." for each in cited if not each.stands),
            *(claim.warning for claim in claims if claim.failed and all(each.stands for each in claim.sources)),
        )
        if sources.searches and not sources.searches_found:
            answer += f"\n\n*{NO_SEARCH_RESULTS}*"
            yield Notice(NO_SEARCH_RESULTS, warning=True)
        learned = attachments or any(step.ok and not self._tools[step.name].recalls for step in steps)
        remembered = [] if hits.lookback else [self._window.summary, *(hit.text for hit in self.memories.hits)]
        repeated, is_echo = repeats(answer, self._goal, remembered)
        details = self.provenance.details(asked, cited) | ({"repeats": repeated} if repeated else {})
        details |= {"claims": stored_claims(claims)} if claims else {}
        return Outcome(answer, cited, self.memories.hits, details, steps, is_echo and not learned, claims)

    def _opened(self, setup: Setup) -> dict[str, Tool]:
        tools = [*MemoryTools(self.memories, setup.profile.takes_images).open(self._lent)]
        lends_files = any(tool.name == "view_page" for tool in tools)
        tools += setup.model_tools(setup, self) if setup.model_tools else ()
        tools += (tool for toolset in setup.toolsets for tool in toolset.open(self._lent))
        named = {tool.name: tool for tool in tools}
        if lends_files and (code := named.get("execute_python_code")):
            named[code.name] = replace(code, description=f"{code.description} {FOR_CODE}")
        return named

    def _warnings(self, *more: str) -> Iterator[Notice]:
        """Those that the tools have left since the last call, and `more`."""
        left, self._lent.warnings[:] = self._lent.warnings.copy(), []
        return (Notice(warning, warning=True) for warning in dict.fromkeys([*left, *more]))
