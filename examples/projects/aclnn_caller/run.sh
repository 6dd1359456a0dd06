#!/usr/bin/env bash
# Tests the installed package of ScaleAdd, whichever way it was built.
set -eu
cd "$(dirname "$0")"
api=$ASCEND_OPP_PATH/vendors/customize/op_api

mkdir -p build
g++ -std=c++11 -D_GLIBCXX_USE_CXX11_ABI=0 -Wall -Werror ../../operator_project/caller/main.cpp \
  -o build/caller -I"$ASCEND_HOME_PATH/runtime/include" -I"$api/include" \
  -L"$ASCEND_HOME_PATH/runtime/lib64" -L"$api/lib" -lcust_opapi -lascendcl -lnnopbase
LD_LIBRARY_PATH=$api/lib:$LD_LIBRARY_PATH build/caller
