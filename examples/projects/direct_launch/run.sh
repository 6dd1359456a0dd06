#!/usr/bin/env bash
# Builds and tests the kernel: bash run.sh [-r cpu|sim|npu] [-v Ascend910B1]
set -eu
cd "$(dirname "$0")"

mode=npu soc=Ascend910B1
while getopts r:v: option; do
  case $option in
    r) mode=$OPTARG ;;
    v) soc=$OPTARG ;;
    *) exit 2 ;;
  esac
done
source "${ASCEND_HOME_PATH:-/usr/local/Ascend/ascend-toolkit/latest}/bin/setenv.bash"

cmake -B "build/$mode" -DRUN_MODE="$mode" -DSOC_VERSION="$soc"
cmake --build "build/$mode" --parallel
if [[ $mode == sim ]]; then
  msprof op simulator --output=build --application="build/$mode/square"
else
  "build/$mode/square"
fi
