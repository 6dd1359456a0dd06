#!/usr/bin/env bash
# Generates a project, copies the operator's sources over it, and installs and tests its package.
set -eu
cd "$(dirname "$0")"

rm -rf build
msopgen gen -i ScaleAdd.json -c "ai_core-${SOC_VERSION:-Ascend910B1}" -lan cpp -out build
cp -r ../../operator_project/{op_host,op_kernel} build
(cd build && bash build.sh)
source /etc/os-release
"build/build_out/custom_opp_${ID}_$(uname -m).run" --quiet
bash ../aclnn_caller/run.sh
