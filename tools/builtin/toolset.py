"""The tools that every run has."""

from collections.abc import Iterator

from memoranda.tools.builtin.execute_python_code import execute_python_code
from memoranda.tools.builtin.generate_image import generate_image
from memoranda.tools.builtin.get_current_time import clock
from memoranda.tools.builtin.read_file import read_file
from memoranda.tools.builtin.read_page import read_page
from memoranda.tools.builtin.search_web import search_web
from memoranda.tools.builtin.write_file import (
    files_at_hand,
    has_more_than_at_hand,
    is_about_files,
    list_files,
    write_file,
)
from memoranda.tools.tool import Tool
from memoranda.tools.toolset import ToolContext, Toolset


class BuiltinTools(Toolset):
    def open(self, run: ToolContext) -> Iterator[Tool]:
        if not run.within:
            yield search_web(run.settings, run.sources)
            yield read_page(run.settings, run.sources, run.goal, run.characters)
        allowed = [*run.sandbox.files.values(), *(() if run.within else run.settings.allow_paths)]
        workspace = run.sandbox.workspace
        writes = not run.few or is_about_files(run.goal)
        looks_back = writes and not run.within  # at the files of earlier sessions
        if allowed or workspace.shelf.own() or not (run.few or run.within):
            yield read_file(run.sources, allowed, run.goal, run.characters, workspace)
        at_hand = files_at_hand(workspace, run.goal, looks_back)
        yield execute_python_code(run.sandbox, at_hand, may_ask=run.offer_full_python)
        if writes:
            yield write_file(workspace)
        if looks_back and not run.few and has_more_than_at_hand(workspace):
            yield list_files(workspace)
        if run.settings.image_provider and not (run.few or run.within):
            yield generate_image(run.settings, workspace)
        yield clock()
