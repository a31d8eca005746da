"""The runner in the two forms in which it travels."""

from __future__ import annotations

import base64
import io
import json
import threading
import zlib
from functools import cache
from pathlib import Path

PACKAGE = "buildlib_runner"
# The one command that the host's shell sees. It means the same in sh, csh and fish, and holds no user's text.
# Its imports load while the runner is still on its way.
BOOTSTRAP = "import sys,json,subprocess;exec(sys.stdin.buffer.readline())"
# Imports the runner from memory, so that looking at a host leaves nothing on it.
LOADER = """
import binascii, importlib.machinery, json, sys, zlib
if sys.version_info < (3, 5):
    sys.exit("buildlib needs Python 3.5 or later")
sources = json.loads(zlib.decompress(binascii.a2b_base64(sys.stdin.buffer.readline())).decode())
class Loader:
    def find_spec(self, name, path=None, target=None):
        if name in sources:
            return importlib.machinery.ModuleSpec(name, self, is_package="." not in name)
    def create_module(self, spec):
        return None
    def exec_module(self, module):
        exec(compile(sources[module.__name__], module.__name__, "exec"), vars(module))
sys.meta_path.insert(0, Loader())
import buildlib_runner.agent
buildlib_runner.agent.serve(json.loads(sys.stdin.buffer.readline().decode()))
"""
MAIN = "import sys\nfrom buildlib_runner.run import main\nmain(sys.argv[1])\n"
_packing = threading.Lock()


@cache
def _sources() -> dict[str, str]:
    folder = Path(__file__).parent.parent / "runner"
    return {file.stem: file.read_text(encoding="utf-8") for file in sorted(folder.glob("*.py"))}


def pack_ahead() -> None:
    """So that the greeting is ready by the time that a connection is."""
    threading.Thread(target=_packed).start()


def _packed() -> bytes:
    with _packing:
        return _pack()


@cache
def _pack() -> bytes:
    modules = {f"{PACKAGE}.{name}".removesuffix(".__init__"): text for name, text in _sources().items()}
    return base64.b64encode(zlib.compress(json.dumps(modules).encode(), 1))


def checksum() -> int:
    return zlib.crc32(_packed())


def greeting(root: str) -> bytes:
    """What BOOTSTRAP must read to become an agent for this root."""
    return b"\n".join([f"exec({LOADER!r})".encode(), _packed(), json.dumps(root).encode(), b""])


def zipapp() -> bytes:
    """The program that runs a plan."""
    import zipfile

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("__main__.py"), MAIN)
        for name, text in _sources().items():
            archive.writestr(zipfile.ZipInfo(f"{PACKAGE}/{name}.py"), text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
