"""Writes and builds the projects that the benchmark measures."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
WORK = ROOT / "target" / "bench"
TOOLC = WORK / "toolc"
RELEASE = "1afed82"
# The command of each checkout that this run has installed.
INSTALLED: dict[Path, Path] = {}


@dataclass
class Cost:
    cpu_seconds: float
    peak_mb: float


def run(*command: str | Path, cwd: Path = ROOT, target: str | None = None) -> Cost:
    """Run a command, and give what it and its children used."""
    env = os.environ | ({"CARGO_TARGET_DIR": str(WORK / target)} if target else {})
    child = subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000)


def prepare() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    run("cargo", "build", "-q", "--workspace", "--bin", "toolc")
    shutil.copy(ROOT / "target/debug/toolc", TOOLC)
    run("rustc", "-O", "--edition=2024", HERE / "driver.rs", "-o", WORK / "driver")


def released() -> Path:
    """The source of the last release."""
    folder = WORK / "released"
    shutil.rmtree(folder, ignore_errors=True)
    run("git", "archive", RELEASE, "-o", WORK / "released.tar")
    shutil.unpack_archive(WORK / "released.tar", folder)
    return folder


def toolc_project(
    name: str, manifest: Path | None = None, source: Path = ROOT, *flags: str
) -> Path:
    """A project exactly as `toolc new` makes it."""
    folder = WORK / name
    shutil.rmtree(folder, ignore_errors=True)
    start: list[str | Path] = ["--from", manifest] if manifest else []
    toolc = TOOLC if source == ROOT else installed_command(source)
    run(toolc, "new", folder, "--source", source, *start, *flags)
    shutil.copy(ROOT / "Cargo.lock", folder)
    run("cargo", "fetch", "-q", cwd=folder)
    return folder


def rmcp_project(name: str, source: str = "rmcp") -> Path:
    folder = WORK / name
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(HERE / source, folder)
    shutil.copy(ROOT / "Cargo.lock", folder)
    run("cargo", "fetch", "-q", cwd=folder)
    return folder


def release(folder: Path, binary: str, name: str, features: str = "") -> Path:
    """Build for release, and keep a stripped copy under `name`."""
    build = ["cargo", "build", "-q", "--release", "--features", features]
    run(*build, cwd=folder, target="release")
    run("strip", WORK / "release/release" / binary, "-o", WORK / name)
    return WORK / name


def toolc_server(
    features: str = "", source: Path = ROOT, sample: str = "toolc"
) -> Path:
    folder = toolc_project("bench", HERE / sample / "tools.yaml", source)
    shutil.copy(HERE / sample / "lib.rs", folder / "src")
    name = f"{sample}-{source.name}-{features.replace('toolc/', '')}"
    return release(folder, "bench", name, features)


def sql_server() -> Path:
    folder = toolc_project(
        "bench", HERE / "sql/tools.yaml", ROOT, "--database=postgres"
    )
    shutil.copy(HERE / "sql/lib.rs", folder / "src")
    run("cargo", "add", "-q", "deadpool-postgres", cwd=folder)
    return release(folder, "bench", "sql")


def rmcp_server(features: str = "") -> Path:
    return release(rmcp_project("peer"), "peer", f"rmcp-{features}", features)


def hyper_server() -> Path:
    return release(rmcp_project("hyper", "hyper"), "floor", "floor")


def install(source: Path) -> float:
    """Install a checkout's command as the README says, and give the CPU seconds."""
    shutil.rmtree(WORK / "install", ignore_errors=True)
    run("cargo", "fetch", "-q", cwd=source)
    command = ["cargo", "install", "-q", "--locked", "--path", "crates/toolc-cli"]
    root = WORK / f"installed-{source.name}"
    cost = run(*command, "--force", "--root", root, cwd=source, target="install")
    INSTALLED[source] = root / "bin/toolc"
    return cost.cpu_seconds


def installed_command(source: Path = ROOT) -> Path:
    if source not in INSTALLED:
        install(source)
    return INSTALLED[source]


def import_and_check(description: Path) -> float:
    """The CPU seconds of both."""
    toolc = installed_command()
    manifest = WORK / "imported/tools.yaml"
    shutil.rmtree(manifest.parent, ignore_errors=True)
    manifest.parent.mkdir()
    imported = run(toolc, "import", description, "-o", manifest)
    return imported.cpu_seconds + run(toolc, "check", manifest).cpu_seconds


def many_tools_manifest(count: int) -> Path:
    fields = "name: str, count: int, ratio: float, flag: bool, note: 'str?'"
    tools = [
        f"  tool_{n}:\n    description: Tool {n}.\n    input: {{{fields}}}\n"
        for n in range(count)
    ]
    path = WORK / f"many-{count}.yaml"
    path.write_text("server: {name: many}\ntools:\n" + "".join(tools))
    return path


def many_toolc_tools(count: int, *flags: str) -> Path:
    """The file of handlers, in a project with this many five-field tools."""
    folder = toolc_project("many", many_tools_manifest(count), ROOT, *flags)
    handlers = next(folder.glob("src/*_tools.rs"), folder / "src/lib.rs")
    stub = 'Err(toolc::ToolError::new("not implemented"))'
    body = 'Ok(format!("Hello {}", _args.name).into())'
    handlers.write_text(handlers.read_text().replace(stub, body))
    return handlers


def many_rmcp_tools(count: int) -> Path:
    handlers = rmcp_project("many-peer") / "src/tools.rs"
    fields = "name: String, count: i64, ratio: f64, flag: bool, note: Option<String>"
    structs = "".join(
        f"#[derive(Deserialize, JsonSchema)]\nstruct Args{n} {{ {fields} }}\n"
        for n in range(count)
    )
    methods = "".join(
        f'#[tool(description = "Tool {n}.")]\n'
        f"async fn tool_{n}(&self, Parameters(args): Parameters<Args{n}>) -> String "
        '{ format!("Hello {}", args.name) }\n'
        for n in range(count)
    )
    imports = handlers.read_text().split("#[derive")[0]
    router = f'#[tool_router(vis = "pub")]\nimpl crate::Peer {{\n{methods}}}\n'
    handlers.write_text(imports + structs + router)
    return handlers
