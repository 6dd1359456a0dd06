"""The block on the npu device, written as for a machine that has one."""

from pathlib import Path

import torch
import torch_npu  # noqa: F401
from block import attach_backward, blocks, output_and_gradients
from torch_npu.testing.testcase import TestCase, run_tests

torch.ops.load_library(Path(__file__).with_name("build") / "block_npu.so")
attach_backward("block_npu")


class TestBlock(TestCase):
    def test_output_and_gradients_match_pytorch(self):
        block, reference = blocks(torch.ops.block_npu)
        x = torch.randn(2, 7, 36)
        actual = output_and_gradients(block.npu(), x.npu())
        self.assertRtolEqual(actual, output_and_gradients(reference, x))


if __name__ == "__main__":
    run_tests()
