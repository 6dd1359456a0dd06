# What build.sh needs of the system, and how it gets that: from apt or dnf as root or with sudo, or
# with HOSTCORE_NO_ROOT=1 from conda-forge into build/dependencies.

# conda-gcc-specs lets what conda's g++ links find conda's libraries, when it is linked and when it runs.
declare -A dependencies=(
  [apt build]="g++ clang cmake ninja-build libtbb-dev libxsimd-dev libfmt-dev nlohmann-json3-dev libcli11-dev"
  [apt test]="libgtest-dev libgmock-dev python3-venv python3-dev make"
  [apt bench]="libbenchmark-dev libopenblas-dev valgrind"
  [dnf build]="gcc-c++ clang cmake ninja-build tbb-devel xsimd-devel fmt-devel json-devel cli11-devel"
  [dnf test]="gtest-devel gmock-devel python3-devel make"
  [dnf bench]="google-benchmark-devel openblas-devel valgrind"
  [conda build]="gxx=12 conda-gcc-specs clangxx cmake ninja tbb-devel xsimd fmt=9 nlohmann_json cli11"
  [conda test]="gtest gmock python make"
  [conda bench]="benchmark openblas valgrind"
)

package_manager() {
  if [[ -n ${HOSTCORE_NO_ROOT:-} ]]; then
    echo conda
  elif command -v apt-get >/dev/null; then
    echo apt
  elif command -v dnf >/dev/null; then
    echo dnf
  fi
}

is_installed() {
  case $(package_manager) in
    apt) dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed ;;
    dnf) rpm -q --whatprovides "$1" >/dev/null ;;
    conda) compgen -G "build/dependencies/conda-meta/${1%=*}-[0-9]*.json" >/dev/null ;;
  esac
}

suggest_conda() {
  echo "$1 With micromamba in PATH, HOSTCORE_NO_ROOT=1 takes everything from conda-forge instead." >&2
  exit 2
}

install_system_packages() {
  local missing=() as_root=() package manager
  manager=$(package_manager)
  for package; do is_installed "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  if [[ $manager != conda ]] && ((EUID != 0)); then
    command -v sudo >/dev/null || suggest_conda "These are missing, and there is no sudo: ${missing[*]}."
    as_root=(sudo)
  fi
  echo "Installing with $manager: ${missing[*]}"
  case $manager in
    apt)
      "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
      ;;
    dnf) "${as_root[@]}" dnf install -y -q "${missing[@]}" ;;
    conda)
      command -v micromamba >/dev/null || { echo "HOSTCORE_NO_ROOT=1 needs micromamba in PATH." >&2 && exit 2; }
      local verb=create
      [[ ! -d build/dependencies/conda-meta ]] || verb=install
      # All of them, or the solver may drop the pinned versions of those that are there.
      micromamba $verb -q -y -p "$PWD/build/dependencies" -c conda-forge "$@"
      ;;
  esac || suggest_conda "Installing failed."
}

# Arguments: any of build, test and bench.
install_dependencies() {
  local manager purpose packages=()
  manager=$(package_manager)
  for purpose; do read -ra packages <<<"${packages[*]} ${dependencies[${manager:-apt} $purpose]}"; done
  if [[ -z $manager ]]; then
    echo "Neither apt nor dnf is here: please have your system's versions of these installed: ${packages[*]}"
    return
  fi
  install_system_packages "${packages[@]}"
  [[ $manager != conda ]] ||
    export PATH=$PWD/build/dependencies/bin:$PATH CMAKE_PREFIX_PATH=$PWD/build/dependencies CC=gcc CXX=g++
}
