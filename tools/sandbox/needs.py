"""What a piece of code needs, told before it runs: the names that it reads, and whether Monty can run it."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec


@dataclass(frozen=True)
class Needs:
    reads: frozenset[str] = frozenset()  # names that earlier code must have defined
    defines: frozenset[str] = frozenset()
    missing: tuple[str, ...] = ()  # modules that full Python lacks too
    probe: str = ""  # code with the same syntax and imports, that does nothing


def needs_of(code: str) -> Needs:
    tree = _parsed(code)
    reads, defines = set[str](), set[str]()
    for statement in tree.body:
        own = set(_defined(statement))
        read = {each.id for each in ast.walk(statement) if isinstance(each, ast.Name) and not _is_set(each)}
        if isinstance(statement, ast.AugAssign):
            read |= own
        elif not isinstance(statement, ast.Assign):  # a loop or a function reads what it has set itself
            read -= own
        reads |= read - defines
        defines |= own

    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    modules = [getattr(node, "module", None) or alias.name for node in imports for alias in node.names]
    packages = dict.fromkeys(module.partition(".")[0] for module in modules)
    missing = tuple(name for name in packages if name not in sys.modules and not find_spec(name))
    imported = {name for node in imports if isinstance(node, ast.Import) for name in _defined(node)}
    members = (
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in imported
    )
    unreached = ast.If(ast.Constant(False), tree.body or [ast.Pass()], [])
    probe = "\n".join(map(ast.unparse, [*imports, *members, unreached]))
    return Needs(frozenset(reads), frozenset(defines), missing, probe)


def _parsed(code: str) -> ast.Module:
    """Of code that isn't Python, nothing is known, so Monty gets it and reports the mistake."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        ast.unparse(tree := ast.parse(code))
        return tree
    return ast.Module([], [])


def _is_set(name: ast.Name) -> bool:
    return isinstance(name.ctx, ast.Store)


def _defined(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and _is_set(node):
            yield node.id
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
