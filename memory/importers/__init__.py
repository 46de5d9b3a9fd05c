"""Readers for chat exports and documents. They stream, and never touch the store."""

from memoranda.memory.importers.walk import read_path

__all__ = ["read_path"]
