"""The rules of docs/architecture.md that a glance at one file can't show."""

import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("files", "forbidden"),
    [
        ("memory/**/*.py", "assistant|tools"),
        ("tools/**/*.py", "assistant|memory"),
        ("src/memoranda/[!_]*.py", "assistant|memory|tools"),
    ],
)
def test_imports_point_one_way(files, forbidden):
    paths = list(ROOT.glob(files))
    wrong = re.compile(rf"^\s*(from|import) memoranda(\.| import .*\b)({forbidden})\b", re.MULTILINE | re.IGNORECASE)
    assert paths
    assert [path for path in paths if wrong.search(path.read_text("utf-8"))] == []


def test_every_package_is_listed_for_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    folders = {path.parent for name in ("assistant", "memory", "tools") for path in (ROOT / name).rglob("*.py")}
    assert {".".join(["memoranda", *folder.relative_to(ROOT).parts]) for folder in folders} <= set(listed)
