#!/usr/bin/env bash
# Builds and tests a kernel and its host program, which share one .asc file.
set -eu
cd "$(dirname "$0")"
cmake -B build
cmake --build build
build/scale
