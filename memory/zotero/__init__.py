"""Keeps the library in step with Zotero, which it only reads."""
