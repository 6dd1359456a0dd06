"""Builds a binding with setuptools."""

from pathlib import Path
from typing import Any

from torch.utils.cpp_extension import CppExtension

PYTORCH_NPU_INSTALL_PATH = str(Path(__file__).parents[1])


def NpuExtension(name: str, sources: list[str], *arguments: Any, **keywords: Any) -> Any:
    """PyTorch's CppExtension, with torch_npu's headers and library."""
    additions = {
        "include_dirs": [
            f"{PYTORCH_NPU_INSTALL_PATH}/include",
            f"{PYTORCH_NPU_INSTALL_PATH}/include/third_party/acl/inc",
        ],
        "library_dirs": [f"{PYTORCH_NPU_INSTALL_PATH}/lib"],
        "libraries": ["torch_npu"],
    }
    for key, ours in additions.items():
        keywords[key] = [*keywords.get(key, []), *ours]
    return CppExtension(name, sources, *arguments, **keywords)
