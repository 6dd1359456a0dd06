#!/usr/bin/env bash
# Installs what is missing, builds into build/release, and runs the demo, the tests or the benchmarks.
set -euo pipefail
cd "$(dirname "$0")"
source packaging/dependencies.sh

build=build/release
venv=build/venv

install_python_packages() {
  [[ -x $venv/bin/pip ]] || python3 -m venv $venv
  $venv/bin/python -c 'import importlib.metadata, sys
for name in sys.argv[1:]: importlib.metadata.version(name)' "$@" 2>/dev/null && return
  echo "Installing into $venv: $*"
  $venv/bin/pip install -q --disable-pip-version-check "$@"
}

# Arguments: whether to include the tests, the benchmarks and the Python package.
configure() {
  cmake --preset release -DBUILD_TESTING="$1" -DHOSTCORE_BUILD_EXAMPLES="$1" \
    -DHOSTCORE_BUILD_BENCHMARKS="$2" -DHOSTCORE_BUILD_PYTHON="$3" \
    -D{HOSTCORE_TEST_PYTHON,Python_EXECUTABLE}="$PWD/$venv/bin/python" --log-level=WARNING
}

case ${1:-} in
  build)
    install_dependencies build
    [[ -f $build/build.ninja ]] || configure OFF OFF OFF
    cmake --build $build --target hostcore_command
    echo "Built. To use it: export PATH=$PWD/$build/bin:${HOSTCORE_NO_ROOT:+$PWD/build/dependencies/bin:}\$PATH"
    ;;
  demo)
    install_dependencies build
    cmake --preset demo --log-level=WARNING
    cmake --build build/demo --target example_demo
    build/demo/bin/example_demo
    ;;
  test | test-slow)
    install_dependencies build test
    install_python_packages pytest numpy ml_dtypes nanobind torch setuptools distributed
    configure ON OFF ON
    cmake --build $build
    only=()
    [[ $1 == test ]] || only=(-C slow -R '_slow$')
    ctest --test-dir $build -j"$(nproc)" --output-on-failure "${only[@]}"
    ;;
  bench)
    install_dependencies build test bench
    install_python_packages numpy ml_dtypes nanobind torch matplotlib
    configure OFF ON ON
    cmake --build $build
    PYTHONPATH=$build/python $venv/bin/python benchmarks/models/versus_torch.py "${@:2}"
    ;;
  wheel)
    install_dependencies ${2:+build} test
    install_python_packages nanobind scikit-build-core auditwheel patchelf
    packaging/manylinux-wheel $venv/bin/python "${@:2}"
    ;;
  packages)
    install_dependencies build test bench
    ((${#@} == 1)) || install_system_packages "${@:2}"
    ;;
  *)
    echo "usage: ./build.sh build | demo | test | test-slow | bench | wheel [--system] | packages [more...]" >&2
    exit 2
    ;;
esac
