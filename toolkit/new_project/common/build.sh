#!/usr/bin/env bash
# Builds the installer build_out/custom_opp_*.run. Source the toolkit's set_env.sh first, or run
# `hostcore exec -- bash build.sh`.
set -e
cd "$(dirname "${BASH_SOURCE[0]}")"
rm -rf build_out
cmake --preset default -B build_out
cmake --build build_out --parallel "$(nproc)" --target binary
cmake --build build_out --parallel "$(nproc)" --target package
