"""How far a research goes, and so the most model calls that it can make."""

from dataclasses import dataclass

from memoranda.errors import InputError

_LEAST_STEPS = 2  # one to look, and one to answer
_JUDGING, _MENDING = 1, 2
_REFLECTIONS = 2  # on this session, and on one that an earlier run left undone


@dataclass(frozen=True)
class Depth:
    name: str
    questions: int  # that the model may plan
    steps: int  # for each of them; a step is one call
    follow_ups: int
    cap: int | None = None  # on all calls. It leaves none for a second try at an unusable draft
    reflects: bool = True

    @property
    def drafts(self) -> int:
        return 1 if self.cap else 2

    def may_mend(self, spent: int) -> bool:
        """Whether there are calls left to send failed sentences back, and to judge them again."""
        return self.cap is None or spent + _MENDING <= self.cap

    def steps_for(self, waiting: int, spent: int, max_steps: int) -> list[int]:
        """For each waiting question that the cap has room for."""
        most = min(self.steps, max_steps)
        if self.cap is None or not waiting:
            return [most] * waiting
        left = self.cap - spent - self.drafts - _JUDGING
        count = min(waiting, left // min(most, _LEAST_STEPS))
        return [min(most, left // count + (place < left % count)) for place in range(count)]

    def most_calls(self, waiting: int, spent: int, max_steps: int, looks_for_gaps: bool) -> int:
        gaps = 1 + self.follow_ups * min(self.steps, max_steps) if looks_for_gaps and self.follow_ups else 0
        closing = self.drafts + _JUDGING + _MENDING + (_REFLECTIONS if self.reflects else 0)
        most = spent + sum(self.steps_for(waiting, spent, max_steps)) + gaps + closing
        return min(most, self.cap or most)


_DEPTHS = [Depth("quick", 2, 4, 0, cap=10, reflects=False), Depth("standard", 5, 5, 2), Depth("deep", 7, 8, 3)]
REVISION = Depth("revision", 3, 5, 0, reflects=False)


def depth_named(name: str) -> Depth:
    if found := next((depth for depth in _DEPTHS if depth.name == name), None):
        return found
    raise InputError(f"There is no depth {name!r}. Choose one of {', '.join(depth.name for depth in _DEPTHS)}.")
