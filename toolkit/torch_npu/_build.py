"""Builds the backend against the installed PyTorch, once, into hostcore's cache."""

import fcntl
import hashlib
import os
import shlex
import subprocess
import sys
from pathlib import Path

import torch

PACKAGE = Path(__file__).parent
OLDEST_PYTORCH = "2.6"


def toolkit_folder() -> Path:
    root = Path(os.environ.get("ASCEND_HOME_PATH", ""))
    if not (root / "include" / "hostcore").is_dir():
        raise ImportError(
            "this torch_npu is hostcore's stand-in, and ASCEND_HOME_PATH is not hostcore's "
            "toolkit; run under `hostcore exec`"
        )
    return root


def _cache_folder() -> Path:
    shared = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("HOSTCORE_CACHE") or shared / "hostcore").absolute() / "torch_npu"


def _compile(output: Path) -> None:
    # Slow to import, and needed only here.
    from torch.utils.cpp_extension import include_paths, library_paths

    print(f"building torch_npu for PyTorch {torch.__version__}", file=sys.stderr, flush=True)
    toolkit = toolkit_folder()
    unit = "".join(f'#include "{file.name}"\n' for file in sorted(PACKAGE.glob("backend/*.cpp")))
    command = [
        *shlex.split(os.environ.get("CXX") or "c++"),
        *("-std=c++20", "-O0", "-w", "-shared", "-fPIC", "-fvisibility=hidden"),
        f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
        *(f"-I{PACKAGE / folder}" for folder in ("backend", "include")),
        *(f"-I{folder}" for folder in (*include_paths(), toolkit / "include")),
        *("-x", "c++", "-", "-o", str(output)),
        *(f"-L{folder}" for folder in (*library_paths(), toolkit / "lib64")),
        *("-lc10", "-ltorch_cpu", "-lhostcore_acl"),
    ]
    try:
        done = subprocess.run(command, input=unit, capture_output=True, text=True, check=False)
    except OSError as error:
        raise ImportError(f"torch_npu needs a C++ compiler on its first use: {error}") from None
    if done.returncode != 0:
        raise ImportError(f"torch_npu does not build:\n{shlex.join(command)}\n{done.stderr}")


def _digest(contents: bytes) -> str:
    return hashlib.sha256(contents).hexdigest()[:24]


def backend_library() -> Path:
    """The built backend. Its name ends in the digest of its bytes, so a damaged one is rebuilt."""
    if torch.__version__ < OLDEST_PYTORCH:
        raise ImportError(f"torch_npu needs PyTorch {OLDEST_PYTORCH}, not {torch.__version__}")
    headers = [PACKAGE / "include" / "hostcore_npu" / name for name in ("formats.h", "streams.h")]
    sources = [Path(__file__), *PACKAGE.glob("backend/*"), *headers]
    pytorch = f"{torch.__version__} {torch.version.git_version} {torch.compiled_with_cxx11_abi()}"
    key = _digest(b"".join([pytorch.encode(), *map(Path.read_bytes, sorted(sources))]))
    folder = _cache_folder()
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for library in folder.glob(f"{key}-*.so"):
            if library.stem == f"{key}-{_digest(library.read_bytes())}":
                return library
            library.unlink()
        partial = folder / "partial"
        try:
            _compile(partial)
            return partial.rename(folder / f"{key}-{_digest(partial.read_bytes())}.so")
        finally:
            partial.unlink(missing_ok=True)
