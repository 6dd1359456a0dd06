"""Loads the backend, which makes the npu device."""

import atexit
import ctypes
import os
import sys

import torch

from ._build import backend_library, toolkit_folder

acl = ctypes.CDLL(str(toolkit_folder() / "lib64" / "libhostcore_acl.so"))
acl.aclrtGetSocName.restype = ctypes.c_char_p
acl.hostcore_host_raises_faults()

torch.ops.load_library(str(backend_library()))
torch.utils.rename_privateuse1_backend("npu")

# The functions that backend/ registers.
calls = torch.ops.hostcore_npu
calls.start()

_process = os.getpid()


def is_forked() -> bool:
    return os.getpid() != _process


@atexit.register
def _finish() -> None:
    """No kernel may outlive its library, and no fault may go unseen."""
    try:
        if not is_forked():
            calls.synchronise()
    except RuntimeError as fault:
        sys.stdout.flush()
        print(f"torch_npu: a fault that nothing waited for: {fault}", file=sys.stderr, flush=True)
        # An exception here would leave the exit status at 0.
        os._exit(1)
