# The CMake functions that build kernel sources.
