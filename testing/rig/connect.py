"""Reaches a server for the official Python client: a URL, or a program to start."""

import os
from typing import Any

from mcp import StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client

# Each mode of the client, and the revision that it comes to.
ERAS = {"legacy": "2025-11-25", "auto": "2026-07-28"}


def server(target: str, token: str = "") -> Any:
    if not target.startswith("http://"):
        return StdioServerParameters(command=target, env=dict(os.environ))
    headers = {"Authorization": f"Bearer {token}"} if token else None
    return streamable_http_client(target, http_client=create_mcp_http_client(headers))
