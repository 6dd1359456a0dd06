# The same sources are built several times, in several places. With these, most of that is cached.
export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1
export CXXFLAGS=-Werror

# For a build that shares no object with another, and so does better with precompiled headers.
without_cache() { env -u CMAKE_C_COMPILER_LAUNCHER -u CMAKE_CXX_COMPILER_LAUNCHER "$@"; }
