import pytest

from memoranda.tools.plugins import load_plugins

PLUGIN = '''
from __future__ import annotations
from dataclasses import dataclass
from memoranda import tool

@dataclass
class Setting:
    value: int = {value}

@tool
def {name}() -> int:
    """Give a number."""
    return Setting().value
'''


def write(path, name="answer", value=1):
    path.write_text(PLUGIN.format(name=name, value=value))


def outputs(folder):
    tools, warnings = load_plugins(folder)
    return {each.name: each.run({}).text for each in tools}, warnings


def test_files_are_added_changed_and_removed_without_a_restart(tmp_path):
    assert outputs(tmp_path / "absent") == ({}, [])
    write(tmp_path / "json.py")
    assert outputs(tmp_path) == ({"answer": "1"}, [])
    write(tmp_path / "json.py", value=2)
    assert outputs(tmp_path) == ({"answer": "2"}, [])
    (tmp_path / "json.py").unlink()
    assert outputs(tmp_path) == ({}, [])


def test_an_unchanged_file_runs_once(tmp_path):
    write(tmp_path / "mine.py")
    assert load_plugins(tmp_path)[0][0] is load_plugins(tmp_path)[0][0]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (b"def (", "SyntaxError"),
        (b"import sys\nsys.exit(2)", "SystemExit: 2 (line 2)"),
        (b"import no_such_package", "No module named 'no_such_package'"),
        (b"raise ValueError('two\\nlines')", "ValueError: two lines"),
        (b"x = '\xff'", "SyntaxError"),
        (b"from memoranda import tool\n@tool\ndef f(*a): ...", "only named arguments"),
    ],
)
def test_a_broken_file_is_reported_and_skipped(tmp_path, source, reason):
    (tmp_path / "broken.py").write_bytes(source)
    write(tmp_path / "sound.py")
    found, [warning] = outputs(tmp_path)
    assert found == {"answer": "1"}
    assert "broken.py" in warning
    assert reason in warning


def test_of_two_tools_with_one_name_the_first_is_kept(tmp_path):
    write(tmp_path / "a.py", value=1)
    write(tmp_path / "b.py", value=2)
    found, [warning] = outputs(tmp_path)
    assert found == {"answer": "1"}
    assert "b.py" in warning
