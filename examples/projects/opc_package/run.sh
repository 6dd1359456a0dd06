#!/usr/bin/env bash
# Builds the package, whose presets name the toolkit's usual path, and installs and tests it.
set -eu
cd "$(dirname "$0")"
cmake --preset default
cmake --build build --parallel
rm -rf "$ASCEND_OPP_PATH/vendors/customize"
cmake --install build --prefix "$ASCEND_OPP_PATH"
bash ../aclnn_caller/run.sh
