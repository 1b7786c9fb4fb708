#!/usr/bin/env python3
"""Fails if the top-level modules of a crate import each other in a circle."""

import itertools
import re
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

# In the runtime, each of these may import only the ones after it.
RUNTIME = [
    "testing",
    "command",
    "optional",
    "transport",
    "protocol",
    "forward",
    "server",
    "tool",
    "handler",
    "json",
]


def code(path: Path) -> str:
    return re.sub(r"^\s*//.*", "", path.read_text(), flags=re.MULTILINE)


def first_steps(text: str, start: str) -> set[str]:
    """The names that follow `start::`, alone or in braces."""
    found = re.findall(rf"(?<![$\w:]){start}::(\w+|\{{[^;]*\}})", text)
    groups = (re.sub(r"::(\w+|\{[^}]*\})", "", group) for group in found)
    return {name for group in groups for name in re.findall(r"\w+", group)}


def imports(source: Path) -> dict[str, set[str]]:
    modules = {path.stem for path in source.iterdir()} - {"lib", "main"}
    root = code(next(source.glob("lib.rs"), source / "main.rs"))
    owners = {module: module for module in modules}
    for module in modules:
        exported = re.findall(rf"^pub use {module}::([^;]*);", root, flags=re.MULTILINE)
        owners |= dict.fromkeys(re.findall(r"\b[A-Z]\w*", " ".join(exported)), module)
    graph: dict[str, set[str]] = {module: set() for module in modules}
    for path in source.rglob("*.rs"):
        module = Path(path.relative_to(source).parts[0]).stem
        if module in modules:
            names = first_steps(code(path), "crate")
            graph[module] |= {owners[name] for name in names & owners.keys()} - {module}
    return graph


def main() -> None:
    for source in sorted((Path(__file__).parent.parent / "crates").glob("*/src")):
        order = TopologicalSorter(imports(source))
        if source.parent.name == "toolc":
            for upper, lower in itertools.pairwise(RUNTIME):
                order.add(upper, lower)
        try:
            order.prepare()
        except CycleError as error:
            circle = " imports ".join(reversed(error.args[1]))
            sys.exit(f"in {source.parent.name}, {circle}")


if __name__ == "__main__":
    main()
