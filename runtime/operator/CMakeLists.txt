hostcore_add_layer(operator *.cpp)
# The aclnn calls and the toolchain are outside libhostcore, and use nearly all of this.
set_target_properties(hostcore_operator PROPERTIES CXX_VISIBILITY_PRESET default DISABLE_PRECOMPILE_HEADERS ON)
