#!/usr/bin/env bash
# Installs what is missing, builds into build/release, and runs the demo, the tests or the benchmarks.
set -euo pipefail
cd "$(dirname "$0")"

build=build/release
venv=build/venv
to_build=(g++ cmake ninja-build libtbb-dev libxsimd-dev libfmt-dev nlohmann-json3-dev libcli11-dev)
to_test=(libgtest-dev libgmock-dev python3-venv)
to_bench=(libbenchmark-dev libopenblas-dev valgrind python3-dev)

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "Not Debian or Ubuntu: please have your system's versions of these installed: $*"
    return
  fi
  local missing=() package
  for package; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt-get: ${missing[*]}"
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

install_python_packages() {
  [[ -x $venv/bin/pip ]] || python3 -m venv $venv
  $venv/bin/python -c 'import importlib.util, sys
sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))' "$@" && return
  echo "Installing into $venv: $*"
  $venv/bin/pip install -q --disable-pip-version-check "$@"
}

# Arguments: whether to include the tests, and whether the benchmarks.
configure() {
  cmake --preset release -DBUILD_TESTING="$1" -DHOSTCORE_BUILD_BENCHMARKS="$2" \
    -DHOSTCORE_BUILD_EXAMPLES=ON -DHOSTCORE_TEST_PYTHON="$PWD/$venv/bin/python" --log-level=WARNING
}

case ${1:-} in
  demo)
    install_packages "${to_build[@]}"
    [[ -f $build/build.ninja ]] || configure OFF OFF
    cmake --build $build --target hostcore_command hostcore_acl example_demo
    $build/bin/hostcore tiling add --shape 1,660 --dtype float16 --cores 4 --ub 768 --buffers 1
    $build/bin/example_demo
    ;;
  test | test-slow)
    install_packages "${to_build[@]}" "${to_test[@]}"
    install_python_packages pytest numpy ml_dtypes
    configure ON OFF
    cmake --build $build
    only=()
    [[ $1 == test ]] || only=(-C slow -R '_slow$')
    ctest --test-dir $build -j"$(nproc)" --output-on-failure "${only[@]}"
    ;;
  bench)
    install_packages "${to_build[@]}" "${to_bench[@]}" python3-venv
    install_python_packages numpy torch matplotlib
    configure OFF ON
    cmake --build $build
    $venv/bin/python benchmarks/report.py --build $build "${@:2}"
    ;;
  packages)
    install_packages "${to_build[@]}" "${to_test[@]}" "${to_bench[@]}" "${@:2}"
    ;;
  *)
    echo "usage: ./build.sh demo | test | test-slow | bench | packages [more...]" >&2
    exit 2
    ;;
esac
