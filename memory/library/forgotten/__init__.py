"""What was forgotten of a document stays out of it, however its file is edited, moved or read."""

from memoranda.memory.library.forgotten.sifting import Remainder, taken_back, unforgotten

__all__ = ["Remainder", "taken_back", "unforgotten"]
