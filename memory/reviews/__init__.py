"""Stored tables and reports: their versions, their cells, and the user's corrections of those."""
