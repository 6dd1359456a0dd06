"""The default mode leaves a tile in GM only for a kernel whose every store it is told of."""

import re

import pytest
from test_cc import KERNELS, needs, run

pytestmark = pytest.mark.slow


def test_a_tile_keeps_what_was_copied_in_however_gm_is_overwritten(hostcore, tmp_path):
    needs("clang++")
    program = tmp_path / "raw_stores"
    hostcore.succeeds("cc", "--compiler", "clang++", KERNELS / "raw_stores.cpp", "-o", program)
    assert run(program).stdout == "07 " * 13
    proved = re.findall(rb"hostcore\.confined\._Z9overwriteILi(\d+)", program.read_bytes())
    assert b"0" in proved
    assert b"1" not in proved
