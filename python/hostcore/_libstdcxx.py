"""Loads the environment's own C++ library before the extension loads the system's older one.

A process gets only one. conda's PyTorch needs conda's, and would fail to import after hostcore.
"""

import ctypes
import re
import sys
from pathlib import Path


def _newest(folder: Path, *patterns: str) -> tuple[list[int], str]:
    files = [file for each in patterns for file in folder.glob(f"{each}/libstdc++.so.6.*[0-9]")]
    versions = [
        ([int(part) for part in re.findall(r"\d+", file.name)], str(file)) for file in files
    ]
    return max(versions, default=([], ""))


_version, _file = _newest(Path(sys.base_prefix), "lib")
if _version and _version > _newest(Path("/usr"), "lib", "lib64", "lib/*-linux-gnu")[0]:
    ctypes.CDLL(_file)
