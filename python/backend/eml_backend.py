"""Builds the wheel and the source archive for pip. It needs only the standard library, so it works offline.

The wheel takes the binary that the variable EML names, or else the one that `make` builds.
"""

import base64
import hashlib
import io
import os
import platform
import re
import shutil
import stat
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
VERSION = re.findall(r"project\(eml VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text(encoding="utf-8"))[0]
STEM = f"eml-{VERSION}"
SOURCES = ["CMakeLists.txt", "LICENSE", "Makefile", "NOTICE", "README.md", "pyproject.toml"]
SOURCE_FOLDERS = ["cmake", "docs", "embedded", "examples", "include", "python", "scripts", "src"]


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    binary = find_binary()
    tag = f"py3-none-{platform_tag()}"
    command, info = f"{STEM}.data/scripts/eml", f"{STEM}.dist-info"
    files = {f"eml/{path.name}": path.read_bytes() for path in files_in(ROOT / "python/eml")}
    files["seams/__init__.py"] = output_of(binary, "transpile", "--module", "seams")
    files[command] = stripped(binary)
    files[f"{info}/licenses/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    files[f"{info}/licenses/NOTICE"] = (ROOT / "NOTICE").read_bytes()
    files[f"{info}/licenses/LICENSES.txt"] = output_of(binary, "help", "--licenses")
    files[f"{info}/METADATA"] = metadata()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: eml\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    files[f"{info}/entry_points.txt"] = entry_points()
    record = "".join(f"{name},sha256={digest(contents)},{len(contents)}\n" for name, contents in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    wheel = Path(wheel_directory, f"{STEM}-{tag}.whl")
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, contents in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = (stat.S_IFREG | (0o755 if name == command else 0o644)) << 16
            archive.writestr(member, contents, zipfile.ZIP_DEFLATED)
    return wheel.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    target = Path(sdist_directory, f"{STEM}.tar.gz")
    paths = [ROOT / name for name in SOURCES] + [path for name in SOURCE_FOLDERS for path in files_in(ROOT / name)]
    with tarfile.open(target, "w:gz", dereference=True) as archive:
        for path in paths:
            archive.add(path, f"{STEM}/{path.relative_to(ROOT)}")
        member = tarfile.TarInfo(f"{STEM}/PKG-INFO")
        member.size = len(metadata())
        archive.addfile(member, io.BytesIO(metadata()))
    return target.name


def find_binary() -> Path:
    if not os.environ.get("EML"):
        this_python = [f"CPYTHON={sys.executable}"] if sys.version_info[:2] == (3, 14) else []
        subprocess.run(["make", "-C", ROOT, "all", *this_python], check=True)
        return ROOT / "build/eml"
    binary = Path(os.environ["EML"])
    if not binary.is_absolute() or not binary.is_file():
        sys.exit(f"EML must be the absolute path of an eml binary, and is {binary}")
    if output_of(binary, "--version").split() != [b"eml", VERSION.encode()]:
        sys.exit(f"EML names {binary}, which is not eml {VERSION}")
    return binary


def platform_tag() -> str:
    """The binary needs no shared library but glibc, at most as new as this machine's."""
    library, version = platform.libc_ver()
    system = "manylinux_" + "_".join(version.split(".")[:2]) if library == "glibc" else "linux"
    return f"{system}_{platform.machine()}"


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)


def output_of(binary: Path, *words: str) -> bytes:
    return subprocess.run([binary, *words], stdout=subprocess.PIPE, check=True).stdout


def stripped(binary: Path) -> bytes:
    if not shutil.which("strip"):
        return binary.read_bytes()
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run(["strip", "-o", f"{scratch}/eml", binary], check=True)
        return Path(scratch, "eml").read_bytes()


def digest(contents: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).decode().rstrip("=")


def metadata() -> bytes:
    fields = {
        "Metadata-Version": "2.1",
        "Name": PROJECT["name"],
        "Version": VERSION,
        "Summary": PROJECT["description"],
        "License": PROJECT["license"]["text"],
        "Requires-Python": PROJECT["requires-python"],
        "Description-Content-Type": "text/markdown",
    }
    head = "".join(f"{name}: {value}\n" for name, value in fields.items())
    return f"{head}\n".encode() + Path(ROOT, PROJECT["readme"]).read_bytes()


def entry_points() -> bytes:
    lines = []
    for group, entries in PROJECT["entry-points"].items():
        lines += [f"[{group}]\n", *(f"{name} = {target}\n" for name, target in entries.items())]
    return "".join(lines).encode()
