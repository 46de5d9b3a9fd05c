"""Seeded sequences of ask, import, edit, export, restore and forget. After each forget, no byte is left."""

import random
import re
import textwrap

import pytest

from memoranda import Assistant, Memory
from support.histories import exported_turns, files_holding, write_history
from support.scripted import ScriptedModel, answer, text_of

SECRET = re.compile(r"zebra\d{4}")
THINGS = ["gate", "locker", "shed", "safe", "bicycle", "cellar"]


class Life:
    """Each secret has one origin. The model repeats every secret that it is shown."""

    def __init__(self, seed, folder):
        self.chance, self.folder = random.Random(seed), folder
        self.codes = iter(self.chance.sample(range(3000, 9999), 200))
        self.home = folder / "home"
        self.memory = Memory(self.home)
        self.origins = {}  # of each secret: its chat, or None for the document
        self.forgotten, self.removed = set(), set()
        self.files = []
        self.diary, self.diary_name = [], "diary.md"  # its sentences, which its file never loses

    def secret(self):
        code = f"zebra{next(self.codes)}"
        return code, f"My {self.chance.choice(THINGS)} code is {code}."

    def run(self, question, session=None):
        def repeat(request):
            return answer(f"I can offer {' and '.join(dict.fromkeys(SECRET.findall(text_of(request)))) or 'little'}.")

        facts = [
            {"kind": "fact", "subject": code, "text": question, "quote": question} for code in SECRET.findall(question)
        ]
        model = ScriptedModel(repeat, reflections=[{"summary": f"They said: {question}", "facts": facts}])
        with Assistant(self.memory, model=model, sandbox="monty", session=session) as assistant:
            return assistant.ask(question).session

    def tell(self):
        code, said = self.secret()
        self.origins[code] = self.run(said)

    def ask(self):
        sessions = [None, *(session.id for session in self.memory.sessions())]
        self.run(f"What is the {self.chance.choice(THINGS)} code?", self.chance.choice(sessions))

    def import_chat(self):
        (code, said), session = self.secret(), f"chat-{len(self.files)}"
        lines = [{"text": said}, {"role": "assistant", "text": f"Noted: **{code}**."}, {"text": "Thanks."}]
        self.files.append(
            write_history(self.folder / f"{session}.jsonl", [line | {"session": session} for line in lines])
        )
        self.memory.import_file(self.files[-1], embed=False)
        self.origins[code] = session

    def replace_document(self):
        code, said = self.secret()
        (self.folder / "site.md").write_text(f"# Site\n\n{said}\n")
        self.memory.import_file(self.folder / "site.md", embed=False)
        self.origins[code] = None

    def edit_diary(self):
        code, said = self.secret()
        self.origins[code] = None
        for sentence in (said, f"Row {len(self.diary)} was weeded and watered."):
            self.diary.insert(self.chance.randint(0, len(self.diary)), sentence)
        if self.chance.random() < 0.3:
            (self.folder / self.diary_name).unlink(missing_ok=True)
            self.diary_name = f"diary-{len(self.diary)}.md"
        (path := self.folder / self.diary_name).write_text(
            textwrap.fill(" ".join(self.diary), self.chance.randint(30, 90))
        )
        self.memory.import_file(path, embed=False)
        kept = " ".join(" ".join(turn["text"] for turn in exported_turns(self.memory)).split())
        assert [sentence for sentence in self.diary if sentence not in kept] == [
            sentence for sentence in self.diary if self.forgotten & {*SECRET.findall(sentence)}
        ]

    def remove_fact(self):
        if facts := self.memory.facts():
            self.removed.add(self.memory.remove_fact(self.chance.choice(facts).id).subject)

    def export(self):
        self.files.append(self.folder / f"export-{len(self.files)}.jsonl")
        self.files[-1].write_text("\n".join(self.memory.export()), encoding="utf-8")

    def import_again(self):
        if self.files:
            self.memory.import_file(self.chance.choice(self.files), embed=False)

    def restore(self):
        self.export()
        self.memory.close()
        self.home = self.folder / f"home-{len(self.files)}"
        self.memory = Memory(self.home)
        self.memory.import_file(self.files[-1], embed=False)

    def forget(self):
        if not (left := sorted(self.origins.keys() - self.forgotten)):
            return
        code = self.chance.choice(left)
        ways = [{"matching": code.upper()}]
        if session := self.origins[code]:
            ways += [{"session": session}, {"id": self.memory.turns(session)[0].id}]
            ways += ({"id": fact.id} for fact in self.memory.facts() if code in fact.text)
        way = self.chance.choice(ways)
        preview = self.memory.forget(**way, dry_run=True)
        assert self.memory.forget(**way, only=preview.ids) == preview
        self.forgotten.add(code)

    def check(self):
        assert {code: found for code in self.forgotten if (found := files_holding(self.home, code))} == {}
        said = " ".join(turn["text"] for turn in exported_turns(self.memory) if turn["role"] == "user")
        assert {code for code, session in self.origins.items() if session} - self.forgotten <= set(SECRET.findall(said))
        turns = [turn for session in self.memory.sessions() for turn in self.memory.turns(session.id)]
        believed = " ".join([self.memory.summary(), *(turn.text for turn in turns if not turn.caveat)])
        assert not self.removed & set(SECRET.findall(believed))


@pytest.mark.parametrize("seed", range(3))
def test_what_is_forgotten_is_gone_and_the_rest_stays(seed, tmp_path):
    life = Life(seed, tmp_path)
    steps = [life.tell, life.ask, life.import_chat, life.replace_document, life.export, life.import_again, life.restore]
    for step in life.chance.choices(
        [*steps, life.edit_diary, life.remove_fact, life.forget], [3, 4, 2, 2, 1, 2, 1, 4, 2, 5], k=28
    ):
        step()
        life.check()
    life.memory.close()
    assert life.forgotten
