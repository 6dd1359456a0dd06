#!/usr/bin/env bash
# Builds the package with the toolkit's npu_op_* functions, and installs and tests it.
set -eu
cd "$(dirname "$0")"
cmake -B build -DASCEND_COMPUTE_UNIT=ascend910b
cmake --build build --parallel --target binary package
build/custom_opp_*.run
bash ../aclnn_caller/run.sh
