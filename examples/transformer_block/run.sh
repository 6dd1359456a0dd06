#!/usr/bin/env bash
# Builds the two operators, and tests the block both ways. Needs hostcore and PyTorch installed.
set -euo pipefail
cd "$(dirname "$0")"
hostcore build operators -o build/op_api

python test_fallback.py

export ASCEND_CUSTOM_OPP_PATH=$PWD/build
hostcore exec -- python setup.py --quiet build_ext --build-lib build
hostcore exec -- python test_npu.py
