#!/usr/bin/env python3
"""Measures toolc beside its peers, and prints Markdown tables.

To run only some parts, name them: release calls offers http tokens telemetry openapi
pages sql evals agent builds scaling commands. The part openapi needs TOOLC_DATA.
"""

import gzip
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import median

import projects
import shapes
from projects import HERE, TOOLC, WORK, run

ROUNDS = 7
SLOW_ROUNDS = 3
Command = list[str | Path]
Figures = dict[str, float]

MEBIBYTE = ("All work and no play makes a dull tool. " * 30_000)[: 1 << 20]
ORDER = {
    "customer": {
        "name": "Ada Lovelace",
        "email": "ada@example.com",
        "address": {
            "street": "12 Analytical Engine Way",
            "city": "Springfield",
            "postcode": "12345",
            "country": "US",
        },
    },
    "lines": [
        {"sku": "KBD-0001", "quantity": 1, "price": 99.5},
        {"sku": "MSE-0042", "quantity": 2, "price": 25.25},
        {"sku": "CBL-1234", "quantity": 10, "price": 3.75},
    ],
    "priority": "high",
    "note": "Please leave the parcel with the neighbour at number 14.",
}
CALL = "tools/call"
# Each request's method and parameters, and the text that must come back.
REQUESTS: dict[str, tuple[str, object, str]] = {
    "add": (CALL, {"name": "add", "arguments": {"a": 2, "b": 3.5}}, "5.5"),
    "order": (CALL, {"name": "order", "arguments": ORDER}, "Ada Lovelace owes 187.5"),
    "echo": (CALL, {"name": "echo", "arguments": {"text": MEBIBYTE}}, MEBIBYTE),
    "forward": (
        CALL,
        {"name": "get_user", "arguments": {"id": 42, "fields": "name"}},
        "User 42",
    ),
    "page": (CALL, {"name": "list_users", "arguments": {"limit": 20}}, "*User 19"),
    "row": (CALL, {"name": "get_user", "arguments": {"id": 42}}, "*User 42"),
    "row by hand": (
        CALL,
        {"name": "get_user_by_hand", "arguments": {"id": 42}},
        "*User 42",
    ),
    "resource read": ("resources/read", {"uri": "bench://users/42"}, "User 42"),
    "prompt": (
        "prompts/get",
        {"name": "greeting", "arguments": {"name": "Ada"}},
        "Greet Ada.",
    ),
}


def drive(command: Command, tool: str, link: str, calls: int, window: int) -> Figures:
    os.environ["DRIVER_METHOD"], params, expected = REQUESTS[tool]
    files = [WORK / "params", WORK / "expected"]
    files[0].write_text(json.dumps(params, separators=(",", ":")))
    is_floor = command[-1] in ("cat", WORK / "floor")
    files[1].write_text("" if is_floor else expected)
    driver: Command = [WORK / "driver", link, str(calls), str(window), *files]
    figures: Figures = json.loads(subprocess.check_output(driver + command))
    return figures


def interleaved(
    servers: dict[str, Command],
    tool: str,
    link: str,
    calls: int,
    window: int,
    turns: int = ROUNDS,
) -> dict[str, Figures]:
    """For each kind of figure, each server's median over rounds in which all run."""
    rounds: dict[str, list[Figures]] = {name: [] for name in servers}
    for turn in range(turns):
        # A new order each round, so that no server always runs after the same other.
        for name, command in Random(turn).sample(list(servers.items()), len(servers)):
            if name not in ("Python", "FastMCP"):
                rounds[name].append(drive(command, tool, link, calls, window))
            elif turn < SLOW_ROUNDS:
                fewer = max(calls // 50, 5)
                rounds[name].append(drive(command, tool, link, fewer, window))
    return {
        kind: {name: median(r[kind] for r in runs) for name, runs in rounds.items()}
        for kind in rounds["toolc"][0]
    }


def instructions(command: Command, tool: str, link: str = "pipe") -> float:
    """The difference between a long run and a short one, so start-up drops out."""
    out = WORK / "callgrind.out"
    valgrind: Command = ["valgrind", "-q", "--tool=callgrind"]
    totals = []
    for calls in (1000, 4000):
        profiled = [*valgrind, f"--callgrind-out-file={out}", *command]
        drive(profiled, tool, link, calls, 64 if link == "pipe" else 10)
        totals.append(int(re.findall(r"summary: (\d+)", out.read_text())[0]))
    return (totals[1] - totals[0]) / 3000


def column_medians(rounds: Sequence[Sequence[float]]) -> list[float]:
    return [median(column) for column in zip(*rounds, strict=True)]


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def target(goal: float, is_met: bool) -> str:
    return f"{goal:g}×" if is_met else f"{goal:g}×, missed"


class Table:
    """Rows of figures. The lead is how many times better toolc is than the peer."""

    def __init__(self, *columns: str, peer: str = "rmcp") -> None:
        self.columns = columns
        self.peer = peer
        print(f"\n| Measure | {' | '.join(columns)} | Lead | Must | Aim |")
        print("| --- " * (len(columns) + 4) + "|", flush=True)

    def row(
        self,
        name: str,
        figures: Figures,
        must: float | None,
        aim: float | None,
        rate: bool = False,
    ) -> None:
        lead = (figures[self.peer] / figures["toolc"]) ** (-1 if rate else 1)
        cells = " | ".join(number(figures.get(column)) for column in self.columns)
        targets = " | ".join(
            target(goal, lead >= goal) if goal else "" for goal in (must, aim)
        )
        print(f"| {name} | {cells} | {lead:.2f}× | {targets} |", flush=True)


def python_with_packages() -> Path:
    python = WORK / "venv/bin/python"
    if not python.exists():
        run(sys.executable, "-m", "venv", WORK / "venv")
    run(python, "-m", "pip", "install", "-qr", HERE.parent / ".ci/requirements.txt")
    return python


def calls() -> None:
    binaries = {
        "toolc": projects.toolc_server(),
        "rmcp": projects.rmcp_server(),
        "rmcp (README)": projects.rmcp_server("readme"),
    }
    rust: dict[str, Command] = {name: [path] for name, path in binaries.items()}
    python: Command = [python_with_packages(), HERE / "python_peer.py"]
    servers: dict[str, Command] = {**rust, "Python": python, "cat": ["cat"]}
    table = Table(*servers)
    for tool, must, aim in [("add", 6, 10), ("order", 6, 8)]:
        counts = {name: instructions(command, tool) for name, command in rust.items()}
        table.row(f"Instructions a call, `{tool}`", counts, must, aim)
    for link in ("pipe", "socket"):
        busy = interleaved(servers, "add", link, 30_000, 64)
        table.row(
            f"Server CPU a call, 64 in flight, {link}s (µs)", busy["cpu_us"], 5, 10
        )
    single = interleaved(servers, "add", "pipe", 5000, 1)
    table.row("One call at a time (µs)", single["wall_us"], 1, 2)
    echo = interleaved(servers, "echo", "pipe", 50, 1)
    table.row("A 1 MiB echo (µs)", echo["wall_us"], 1, 2)
    start = interleaved(servers, "add", "pipe", 1, 1, turns=301)
    table.row("Start to first reply (ms)", start["start_ms"], 1.05, None)
    table.row("Idle memory (MB)", start["idle_mb"], 1, 2)
    table.row("Stripped binary (MB)", megabytes(binaries), 2, None)


def offers() -> None:
    servers = {
        "toolc": projects.toolc_server(sample="offers"),
        "rmcp": projects.rmcp_server("offers"),
    }
    table = Table(*servers)
    for kind in ("resource read", "prompt"):
        counts = {name: instructions([path], kind) for name, path in servers.items()}
        table.row(f"Instructions a {kind}", counts, 5, None)


def tokens() -> None:
    """What a token that has been seen before, and a bound claim, add to a call."""
    resource = "https://tools.example.com/mcp"
    serve: Command = [projects.toolc_server("toolc/oauth"), "serve"]
    serve += ["--http", "127.0.0.1:0"]
    counts = {"no token": instructions(serve, "add", "http")}
    bound = projects.toolc_server("toolc/oauth", sample="callers")
    command: Command = [python_with_packages(), HERE / "issuer.py", resource]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as issuer:
        try:
            assert issuer.stdout
            url, os.environ["DRIVER_TOKEN"] = issuer.stdout.readline().split()
            serve += ["--issuer", url, "--resource", resource]
            counts["toolc"] = instructions(serve, "add", "http")
            with_claim = instructions([bound, *serve[1:]], "add", "http")
            del os.environ["DRIVER_TOKEN"]
        finally:
            issuer.terminate()
    table = Table("toolc", "no token", peer="no token")
    table.row("Instructions an HTTP call with a JWT", counts, 0.5, None)
    counts["toolc"] = with_claim
    table.row("The same, with a field bound to a claim", counts, 0.67, None)


def http() -> None:
    serve: Command = ["serve", "--http", "127.0.0.1:0"]
    servers: dict[str, Command] = {
        "toolc": [projects.toolc_server("toolc/http"), *serve],
        "rmcp": [projects.rmcp_server("http")],
    }
    servers["hyper"] = [projects.hyper_server()]
    table = Table(*servers)
    counts = {
        name: instructions(command, "add", "http") for name, command in servers.items()
    }
    table.row("Instructions an HTTP call", counts, 4, 5)
    rates = interleaved(servers, "add", "http", 20_000, 16, turns=31)["rate"]
    near_floor = round(0.9 * rates["hyper"] / rates["rmcp"], 2)
    table.row("HTTP calls a second, 16 connections", rates, 1.7, near_floor, rate=True)
    rate = round(rates["rmcp"] / 2, -3)
    os.environ["DRIVER_RATE"] = str(rate)
    paced = interleaved(servers, "add", "http", 10_000, 16, turns=15)
    del os.environ["DRIVER_RATE"]
    table.row(f"HTTP p99 at {rate:,.0f} calls a second (ms)", paced["p99_ms"], 1, 2)


def telemetry() -> None:
    """toolc with a log, metrics and a rate, beside rmcp with none of them."""
    serve: Command = [projects.toolc_server("toolc/http,toolc/telemetry"), "serve"]
    serve += ["--http", "127.0.0.1:0", "--metrics", "127.0.0.1:0"]
    serve += ["--log", "json", "--rate", "1000000/s"]
    servers: dict[str, Command] = {
        "toolc": serve,
        "rmcp": [projects.rmcp_server("http")],
    }
    counts = {name: instructions(each, "add", "http") for name, each in servers.items()}
    name = "Instructions an HTTP call with JSON logs, metrics and a rate"
    Table(*servers).row(name, counts, 2, 3)


def install(package: str) -> Path:
    """The programs of a Python package, in an environment of its own."""
    folder = WORK / package.split("==")[0]
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/python", "-m", "pip", "install", "-q", package)
    return folder / "bin"


def fastmcp() -> Command:
    return [install("fastmcp==4.2.11") / "python", HERE / "fastmcp_peer.py"]


@contextmanager
def postgres() -> Iterator[None]:
    """A throwaway database of 10,000 users, which `DATABASE_URL` and `PGPORT` name."""
    port = os.environ.setdefault("PGPORT", "54330")
    url = f"postgres://postgres:postgres@127.0.0.1:{port}/postgres?sslmode=disable"
    os.environ["DATABASE_URL"] = url
    with tempfile.TemporaryDirectory() as folder:
        run(projects.ROOT / "testing/rig/start-postgres", folder, port)
        process = int(Path(folder, "data/postmaster.pid").read_text().split()[0])
        try:
            table = "create table users (id bigint primary key, name text not null)"
            rows = "select n, 'User ' || n from generate_series(1, 10000) as n"
            run("psql", "-Xq", url, "-c", f"{table}; insert into users {rows}")
            yield
        finally:
            os.kill(process, signal.SIGQUIT)
            time.sleep(1)


def sql() -> None:
    # The package's command is a Python script, which would add its own memory.
    package = install("toolbox-server==1.15.0").parent
    toolbox: Command = [next(package.glob("lib/*/site-packages/toolbox_server/bin/*"))]
    toolbox += ["--config", HERE / "sql/toolbox.yaml", "--stdio"]
    toolbox += ["--disable-version-check", "--disable-reload", "--log-level", "error"]
    binary = projects.sql_server()
    servers: dict[str, Command] = {"toolc": [binary], "Toolbox": toolbox}
    with postgres():
        table = Table(*servers, peer="Toolbox")
        busy = interleaved(servers, "row", "pipe", 5000, 16)
        table.row("Server CPU a one-row read, 16 in flight (µs)", busy["cpu_us"], 4, 8)
        idle = interleaved(servers, "row", "pipe", 1, 1)["idle_mb"]
        table.row("Idle memory (MB)", idle, 8, 15)
        table = Table("toolc", "handler", peer="handler")
        rounds = [
            [
                1e6 / drive([binary], tool, "pipe", 10_000, 16)["wall_us"]
                for tool in ("row", "row by hand")
            ]
            for _ in range(2 * ROUNDS)
        ]
        ours, theirs = column_medians(rounds)
        table.row(
            "Calls a second", {"toolc": ours, "handler": theirs}, 0.8, 1, rate=True
        )


@contextmanager
def upstream() -> Iterator[str]:
    command: Command = [sys.executable, HERE / "upstream.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as api:
        try:
            assert api.stdout
            yield api.stdout.readline().strip()
        finally:
            api.terminate()


def pages() -> None:
    project = projects.toolc_project("one", HERE / "openapi/paged.yaml")
    binary = projects.release(project, "one", "paged")
    with upstream() as url:
        servers: dict[str, Command] = {
            "toolc": [binary, "--upstream", url],
            "FastMCP": [*fastmcp(), HERE / "openapi/paged.json", url],
        }
        busy = interleaved(servers, "page", "pipe", 20_000, 16)["cpu_us"]
        name = "Server CPU a paged, shaped call of 20 items (µs)"
        Table(*servers, peer="FastMCP").row(name, busy, 50, None)
        print("\n| Cutting a reply of | CPU (ms) | Peak memory (MB) |")
        print("| --- " * 3 + "|")
        for size, count in [("0.06 MB", 600), ("0.6 MB", 6000), ("6 MB", 60_000)]:
            call: Command = [*servers["toolc"], "call", "list_users"]
            call.append(json.dumps({"limit": count}))
            cpu = median(run(*call).cpu_seconds for _ in range(ROUNDS))
            timed: Command = ["/usr/bin/time", "-f", "%M", *call]
            peak = subprocess.run(timed, capture_output=True, check=True).stderr
            print(f"| {size} | {number(cpu * 1000)} | {number(int(peak) / 1000)} |")


def openapi() -> None:
    peer = fastmcp()
    github = WORK / "github.json"
    packed = Path(os.environ["TOOLC_DATA"]) / "openapi/github.json.gz"
    github.write_bytes(gzip.decompress(packed.read_bytes()))
    table = Table("toolc", "FastMCP", peer="FastMCP")
    rounds = [
        (projects.import_and_check(github), run(*peer, github).cpu_seconds)
        for _ in range(SLOW_ROUNDS)
    ]
    ours, theirs = column_medians(rounds)
    loads = {"toolc": ours, "FastMCP": theirs}
    table.row("Import and check GitHub, or load it (CPU s)", loads, 3, 10)
    small = HERE / "openapi/api.json"
    binary = projects.release(projects.toolc_project("one", small), "one", "one-tool")
    with upstream() as url:
        servers: dict[str, Command] = {
            "toolc": [binary, "--upstream", url],
            "FastMCP": [*peer, small, url],
        }
        busy = interleaved(servers, "forward", "pipe", 20_000, 16)
    table.row("Server CPU a forwarded call, 16 in flight (µs)", busy["cpu_us"], 20, 50)
    build(projects.toolc_project("one", small), "openapi")
    one = build(projects.toolc_project("one", small), "openapi")
    every = build(projects.toolc_project("github", github), "openapi")
    search: Command = [WORK / "debug-openapi/debug/github", "--search", "list"]
    size = len(json.dumps(json.loads(subprocess.check_output(search))))
    print("\n| GitHub's 1,234 tools | toolc | Must | Aim |\n" + "| --- " * 4 + "|")
    extra = number(every - one)
    print(f"| Debug build, beyond one tool's (CPU s) | {extra} | under 30 | under 10 |")
    print(f"| `tools/list` with `--search` (bytes) | {size:,} | under 6,000 | |")


def evals() -> None:
    """The command as it is installed, against a provider that answers at once."""
    call = "{tool: add, with: {a: 2}}"
    cases = [f"  c{n}: {{ask: Add 2 and {n}., calls: [{call}]}}\n" for n in range(1000)]
    manifest = WORK / "evals.yaml"
    tools = (HERE / "toolc/tools.yaml").read_text()
    manifest.write_text(f"{tools}evals:\n{''.join(cases)}")
    command: Command = [projects.installed_command(), "eval", manifest]
    command += ["--api=openai", "--model=instant", "--cache", WORK / "replies"]
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        del os.environ[name]
    shutil.rmtree(WORK / "replies", ignore_errors=True)
    with upstream() as url:
        cold, cached = (run(*command, "--base-url", url).cpu_seconds for _ in range(2))
    print("\n| 1,000 cases | CPU (s) | Must |\n" + "| --- " * 3 + "|")
    print(f"| Against an instant mock | {number(cold)} | under 10 |")
    print(f"| From the cache | {number(cached)} | |")


def agent() -> None:
    """The real Claude Code and a scripted model, with no network."""
    binary = projects.release(projects.rmcp_project("chat", "agent"), "agent", "agent")
    packages = python_with_packages().parents[1]
    claude = next(packages.glob("lib/*/site-packages/claude_agent_sdk/_bundled/claude"))
    isolated: Command = [projects.ROOT / "testing/rig/isolated", binary, claude]
    output = subprocess.check_output(["env", "ISOLATED_STRICT=1", *isolated])
    cold_ms, cold_mb, warm_ms, warm_mb = map(float, output.split())
    lead = cold_ms / warm_ms
    print("\n| A conversation | Warm | Cold | Lead | Must |\n" + "| --- " * 5 + "|")
    times = f"{number(warm_ms)} | {number(cold_ms)} | {lead:.1f}×"
    print(f"| Time to the first word (ms) | {times} | {target(5, lead >= 5)} |")
    print(f"| Memory between turns (MB) | {number(warm_mb)} | {number(cold_mb)} | | |")


def release() -> None:
    """Today's code beside the last release. Each one's command makes its project."""
    sources = {"toolc": projects.ROOT, projects.RELEASE: projects.released()}
    table = Table(*sources, peer=projects.RELEASE)
    rounds = [list(map(projects.install, sources.values())) for _ in range(SLOW_ROUNDS)]
    installs = dict(zip(sources, column_medians(rounds), strict=True))
    table.row("`cargo install` of the command (CPU s)", installs, 2.5, 4)
    binaries = {name: projects.toolc_server("", path) for name, path in sources.items()}
    counts = {name: instructions([path], "add") for name, path in binaries.items()}
    table.row("Instructions a stdio call", counts, 0.95, 1)
    table.row("Stripped binary (MB)", megabytes(binaries), 1, None)
    fresh = {
        name: projects.toolc_project(f"fresh-{name}", None, path)
        for name, path in sources.items()
    }
    bare = projects.many_tools_manifest(1)
    plain = {
        name: projects.release(
            projects.toolc_project("plain", bare, path), "plain", f"plain-{name}"
        )
        for name, path in sources.items()
    }
    table.row("The same, with no `pattern`", megabytes(plain), 1, None)
    table.row("Cold debug build (CPU s)", cold_builds(fresh), 1, None)
    online = cold_builds(fresh, "toolc/oauth,toolc/forward", rounds=1)
    table.row("The same, with `oauth` and `forward`", online, 1.5, 2)
    # A project that the release made keeps its own profile after an upgrade.
    upgraded = projects.toolc_project("upgraded", None, sources[projects.RELEASE])
    manifest = upgraded / "Cargo.toml"
    old, new = (str(sources[name] / "crates") for name in (projects.RELEASE, "toolc"))
    manifest.write_text(manifest.read_text().replace(old, new))
    kept = cold_builds(fresh | {"toolc": upgraded}, rounds=1)
    table.row("Cold debug build of the release's project, upgraded", kept, None, None)


def megabytes(binaries: dict[str, Path]) -> Figures:
    return {name: path.stat().st_size / 1e6 for name, path in binaries.items()}


def build(folder: Path, name: str, features: str = "") -> float:
    command = ["cargo", "build", "-q", "--features", features]
    return run(*command, cwd=folder, target=f"debug-{name}").cpu_seconds


def rebuild(name: str, edited: Path, old: str, new: str) -> float:
    text = edited.read_text()
    assert old in text
    edited.write_text(text.replace(old, new, 1))
    folder = WORK / edited.relative_to(WORK).parts[0]
    return build(folder, name)


def build_and_edit(count: int, *flags: str) -> list[Figures]:
    """A first build, one after a handler gains a line, and one after a description."""
    handlers = {"toolc": projects.many_toolc_tools(count, *flags)}
    descriptions = {"toolc": WORK / "many/tools.yaml"}
    # The peer has one shape, so a further shape of toolc's is set beside the same runs.
    if not flags:
        handlers["rmcp"] = descriptions["rmcp"] = projects.many_rmcp_tools(count)
    for name in handlers:
        shutil.rmtree(WORK / f"debug-{name}/debug/incremental", ignore_errors=True)
    body = '{ format!("Hello {}", args.name) }'
    edits = {
        "toolc": ("Ok(format!", "std::hint::black_box(1);\n        Ok(format!"),
        "rmcp": (body, "{ std::hint::black_box(1);\n" + body[1:]),
    }
    return [
        {name: build(path.parents[1], name) for name, path in handlers.items()},
        {name: rebuild(name, path, *edits[name]) for name, path in handlers.items()},
        {
            name: rebuild(name, path, "Tool 7.", "The seventh tool.")
            for name, path in descriptions.items()
            if count == 100
        },
    ]


def medians(count: int, *flags: str) -> list[Figures]:
    rounds = [build_and_edit(count, *flags) for _ in range(SLOW_ROUNDS)]
    return [
        {name: median(costs[name] for costs in step) for name in step[0]}
        for step in zip(*rounds, strict=True)
    ]


def cold_builds(
    folders: dict[str, Path], features: str = "", rounds: int = SLOW_ROUNDS
) -> Figures:
    """Each leaves its target folder, for later builds."""
    costs: dict[str, list[float]] = {name: [] for name in folders}
    for _ in range(rounds):
        for name, folder in folders.items():
            shutil.rmtree(WORK / f"debug-{name}", ignore_errors=True)
            costs[name].append(build(folder, name, features))
    return {name: median(each) for name, each in costs.items()}


def builds() -> None:
    table = Table("toolc", "rmcp")
    fresh = {
        "toolc": projects.toolc_project("fresh"),
        "rmcp": projects.rmcp_project("fresh-peer"),
    }
    table.row("Cold debug build of a new project (CPU s)", cold_builds(fresh), 1.3, 2)
    first, edited, described = medians(100)
    table.row("Debug build, 100 tools", first, 5, 8)
    table.row("Rebuild after a handler edit, 100 tools", edited, 4, 6)
    table.row("Rebuild after a description edit, 100 tools", described, 2, 4)
    table.row("Rebuild after a handler edit, 300 tools, split", medians(300)[1], 6, 10)
    first, edited, _ = medians(1000)
    table.row("Debug build, 1,000 tools, split", first, 5, 8)
    table.row("Rebuild after a handler edit, 1,000 tools, split", edited, 6, 10)
    whole, whole_edited, _ = medians(1000, "--no-split")
    table.row("Debug build, 1,000 tools in one crate", first | whole, None, None)
    name = "Rebuild after a handler edit, 1,000 tools in one crate"
    table.row(name, edited | whole_edited, None, None)


def scaling() -> None:
    """The compiler by itself, unoptimized as in a build script."""
    manifests = [projects.many_tools_manifest(count) for count in (1000, 10_000)]
    rounds = [
        [
            run(TOOLC, "generate", path, "-o", path.with_suffix(".rs"))
            for path in manifests
        ]
        for _ in range(SLOW_ROUNDS)
    ]
    small, large = (
        sorted(costs, key=lambda cost: cost.cpu_seconds)[SLOW_ROUNDS // 2]
        for costs in zip(*rounds, strict=True)
    )
    print("\n| The compiler | 1,000 tools | 10,000 tools | Growth | Must | Aim |")
    print("| --- " * 6 + "|")
    for name, before, after in [
        ("Time (CPU s)", small.cpu_seconds, large.cpu_seconds),
        ("Peak memory (MB)", small.peak_mb, large.peak_mb),
    ]:
        targets = " | ".join(target(most, after <= most * before) for most in (12, 10))
        growth = f"{after / before:.1f}× | {targets}"
        print(f"| {name} | {number(before)} | {number(after)} | {growth} |")


def command_costs(toolc: Path, old: object, new: object) -> Figures:
    before, after, listed = (WORK / f"{name}.json" for name in ("old", "new", "list"))
    for path, schema in [(before, old), (after, new)]:
        tools = {"t": {"description": "T.", "input_schema": schema}}
        path.write_text(json.dumps({"server": {"name": "s"}, "tools": tools}))
    tool = {"name": "t", "description": "T.", "inputSchema": old}
    listed.write_text(json.dumps([tool]))
    lines: dict[str, Command] = {
        "check": [before],
        "diff": [before, after],
        "export": [before, "--target", "anthropic-strict"],
        "docs": [before],
        "import": [listed],
    }
    return {
        name: min(run(toolc, name, *line).cpu_seconds for _ in range(SLOW_ROUNDS))
        for name, line in lines.items()
    }


def commands() -> None:
    """How the time of each command grows, from a tenth of a shape to all of it."""
    toolc = projects.installed_command()
    print("\n| Growth | check | diff | export | docs | import | Slowest (s) | Must |")
    print("| --- " * 8 + "|")
    for name, (shape, size) in shapes.SHAPES.items():
        small, large = (
            command_costs(toolc, shape(count, False), shape(count, True))
            for count in (size // 10, size)
        )
        growths = [large[command] / small[command] for command in small]
        cells = " | ".join(f"{growth:.1f}×" for growth in growths)
        slowest = number(max(large.values()))
        must = target(15, max(growths) <= 15)
        print(f"| {name} | {cells} | {slowest} | {must} |", flush=True)


if __name__ == "__main__":
    parts = {
        "release": release,
        "calls": calls,
        "offers": offers,
        "http": http,
        "tokens": tokens,
        "telemetry": telemetry,
        "openapi": openapi,
        "pages": pages,
        "sql": sql,
        "evals": evals,
        "agent": agent,
        "builds": builds,
        "scaling": scaling,
        "commands": commands,
    }
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"unknown part {unknown.pop()}\n\n{__doc__}")
    projects.prepare()
    for part in sys.argv[1:] or parts:
        parts[part]()
