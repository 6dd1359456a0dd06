# Bash reads this before each script. A script that sources the toolkit's environment from the
# vendor's install path gets the stand-in's in its place.
#
# A function changes what a sourced file sees of its caller's arguments, so scripts that source any
# other file of their own are left alone.
_hostcore_script=${BASH_EXECUTION_STRING:-}
if [[ -z $_hostcore_script && -f $0 ]]; then
  _hostcore_script=$(grep -qIs /Ascend/ "$0" && cat "$0" || true)
fi
if [[ $_hostcore_script == */Ascend/* ]] &&
  ! grep -E '^[^#]*(^|[;&|(]|then|else)\s*(source|\.) ' <<<"$_hostcore_script" |
  grep -qvE 'set_?env\.(sh|bash)|os-release'; then
  source() {
    case $1 in
      */Ascend/*/set_env.sh | */Ascend/*/setenv.bash)
        [[ $1 == */vendors/* ]] || set -- @QUOTED_TOOLKIT@/set_env.sh
        ;;
    esac
    builtin source "$@"
  }
  .() { source "$@"; }
fi
unset _hostcore_script
