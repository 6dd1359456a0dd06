# Source this to use hostcore in place of the Ascend toolkit. It can be sourced twice, under
# `set -eu`, and by any POSIX shell.

# Puts a folder first in a search path, unless it is there already.
_hostcore_prepend() {
  eval "_hostcore_path=\${$1:-}"
  case "$_hostcore_path" in
    "$2" | "$2":*) ;;
    *) export "$1=$2${_hostcore_path:+:$_hostcore_path}" ;;
  esac
}

export ASCEND_HOME_PATH=@QUOTED_TOOLKIT@
export ASCEND_INSTALL_PATH="$ASCEND_HOME_PATH"
export ASCEND_HOME_DIR="$ASCEND_HOME_PATH"
export ASCEND_TOOLKIT_HOME="$ASCEND_HOME_PATH"
export ASCEND_AICPU_PATH="$ASCEND_HOME_PATH"
export ASCEND_OPP_PATH="$ASCEND_HOME_PATH/opp"
export TOOLCHAIN_HOME="$ASCEND_HOME_PATH/toolkit"
export HOSTCORE_MODE="${HOSTCORE_MODE:-check}"
export BASH_ENV="${BASH_ENV:-$ASCEND_HOME_PATH/tools/bash_env.sh}"

# Not CMAKE_PREFIX_PATH: projects set that themselves only if the environment does not.
export ASC_DIR="$ASCEND_HOME_PATH/cmake/ASC"
export tikicpulib_DIR="$ASCEND_HOME_PATH/tools/tikicpulib/lib/cmake"

_hostcore_prepend PATH "$ASCEND_HOME_PATH/bin"
_hostcore_prepend PYTHONPATH "$ASCEND_HOME_PATH/python/site-packages"
_hostcore_prepend LD_LIBRARY_PATH "$ASCEND_HOME_PATH/lib64/loadable:$ASCEND_HOME_PATH/lib64"
# For builds whose -I and -L name the vendor's install path, or that have none.
_hostcore_prepend LIBRARY_PATH "$ASCEND_HOME_PATH/lib64"
_hostcore_prepend C_INCLUDE_PATH "$ASCEND_HOME_PATH/include"
_hostcore_prepend CPLUS_INCLUDE_PATH "$ASCEND_HOME_PATH/include"

unset -f _hostcore_prepend
unset _hostcore_path
