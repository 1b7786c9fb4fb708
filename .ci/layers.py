#!/usr/bin/env python3
"""Fails if modules of a crate import each other in a circle.

It looks at the top-level modules of every crate, and at every level of the runtime.
"""

import itertools
import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Module = tuple[str, ...]

# In the runtime, each of these may import only the ones after it.
RUNTIME = [
    "testing",
    "command",
    "telemetry",
    "optional",
    "transport",
    "protocol",
    "forward",
    "server",
    "record",
    "tool",
    "handler",
    "questions",
    "json",
]
# A context holds the server that is calling. It is the one import that goes up.
UPWARD = {(("handler", "context"), ("server", "changes"))}


def code(path: Path) -> str:
    return re.sub(r"^\s*//.*", "", path.read_text(), flags=re.MULTILINE)


def expand(tree: str) -> list[Module]:
    """The paths in `a::{b, c::{d, e}}`."""
    inner = re.search(r"([\w:]*)\{([^{}]*)\}", tree)
    if not inner:
        return [tuple(re.findall(r"\w+", path)) for path in tree.split(",")]
    flat = ",".join(inner[1] + item.strip() for item in inner[2].split(","))
    return expand(tree[: inner.start()] + flat + tree[inner.end() :])


def paths(text: str, start: str) -> list[Module]:
    """The paths that begin with `start`, in a `use` or anywhere else."""
    pattern = rf"(?<![$\w:])(?:use ({start}::[^;]*)|({start}::[\w:]*))"
    found = re.findall(pattern, text)
    return [path for pair in found for path in expand("".join(pair)) if path]


def imports(source: Path) -> set[tuple[Module, Module]]:
    """Each file's module, with each module that it names."""
    files = {
        tuple(
            p for p in path.relative_to(source).with_suffix("").parts if p != "mod"
        ): path
        for path in source.rglob("*.rs")
    }
    root = code(files.pop(("lib",), source / "main.rs"))
    files.pop(("main",), None)
    reexports = re.findall(r"^pub use ([^;]*);", root, flags=re.MULTILINE)
    exported = {path[-1]: path for tree in reexports for path in expand(tree) if path}

    def module_of(path: Module) -> Module:
        prefixes = (path[:length] for length in range(len(path), 0, -1))
        return next((prefix for prefix in prefixes if prefix in files), ())

    edges = set()
    for module, file in files.items():
        text = code(file)
        named = [path[1:] for path in paths(text, "crate")]
        named = [exported.get(path[0], path) if path else path for path in named]
        for path in paths(text, "super"):
            ups = path.count("super")
            named.append(module[:-ups] + path[ups:])
        edges |= {(module, module_of(path)) for path in named}
    return edges - UPWARD


def check(source: Path) -> None:
    is_runtime = source.parent.name == "toolc"
    order: TopologicalSorter[Module] = TopologicalSorter()
    for user, used in imports(source):
        # Siblings are compared. A module and its own children are one unit.
        parting = (
            n for n, (a, b) in enumerate(zip(user, used, strict=False)) if a != b
        )
        depth = next(parting, None)
        if depth == 0 or (depth and is_runtime):
            order.add(user[: depth + 1], used[: depth + 1])
    if is_runtime:
        for upper, lower in itertools.pairwise(RUNTIME):
            order.add((upper,), (lower,))
    try:
        order.prepare()
    except CycleError as error:
        names = ("::".join(module) for module in reversed(error.args[1]))
        sys.exit(f"in {source.parent.name}, {' imports '.join(names)}")


if __name__ == "__main__":
    for source in sorted((Path(__file__).parent.parent / "crates").glob("*/src")):
        check(source)
