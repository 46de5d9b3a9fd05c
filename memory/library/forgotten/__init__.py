"""What was forgotten of a document stays out of it, however its file is edited, moved or read."""

from memoranda.memory.library.forgotten.chats import forgotten_turns
from memoranda.memory.library.forgotten.sifting import Remainder, taken_back, unforgotten

__all__ = ["Remainder", "forgotten_turns", "taken_back", "unforgotten"]
