"""Helpers for building against torch_npu."""
