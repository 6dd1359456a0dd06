"""What tests written for torch_npu build on."""
