"""Reaches a server for the official Python client: a URL, or a program to start."""

import os

from mcp import StdioServerParameters

# Each mode of the client, and the revision that it comes to.
ERAS = {"legacy": "2025-11-25", "auto": "2026-07-28"}


def server(target: str) -> str | StdioServerParameters:
    if target.startswith("http://"):
        return target
    return StdioServerParameters(command=target, env=dict(os.environ))
