programs=$PWD/build/programs/bin
# The same sources are built several times, in several places. With these, most of that is cached.
export CMAKE_C_COMPILER_LAUNCHER=$programs/ccache CMAKE_CXX_COMPILER_LAUNCHER=$programs/ccache
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
# The compiler's name is part of the cache's key, and pip's build would choose another.
export CC=gcc CXX=g++
export CXXFLAGS=-Werror
