"""The block on CPU tensors, from the operators as built. It needs no binding and no compiler."""

import unittest
from pathlib import Path

import torch
from block import attach_backward, blocks, output_and_gradients

import hostcore

BUILT = Path(__file__).with_name("build") / "op_api"
hostcore.torch.register(hostcore.load(f"{BUILT}:RowNorm"), "block_cpu::row_norm")
hostcore.torch.register(hostcore.load(f"{BUILT}:GatedSilu"), "block_cpu::gated_silu")
attach_backward("block_cpu")


class TestBlock(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)
        self.block, self.reference = blocks(torch.ops.block_cpu)
        self.x = torch.randn(2, 7, 36)

    def test_compiled_output_and_gradients_match_pytorch(self):
        compiled = torch.compile(self.block, fullgraph=True, backend="aot_eager")
        torch.testing.assert_close(
            output_and_gradients(compiled, self.x), output_and_gradients(self.reference, self.x)
        )

    def test_an_export_takes_any_length(self):
        lengths = ({1: torch.export.Dim("length", max=512)},)
        program = torch.export.export(self.block, (self.x,), dynamic_shapes=lengths)
        longer = torch.randn(2, 19, 36)
        torch.testing.assert_close(program.module()(longer), self.reference(longer))


if __name__ == "__main__":
    unittest.main()
