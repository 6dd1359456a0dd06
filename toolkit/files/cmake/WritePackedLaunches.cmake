# Run with `cmake -P`: writes the source OUTPUT, which lets ACL launch by name each kernel that has a
# launch header in HEADERS.
file(GLOB headers RELATIVE "${HEADERS}" "${HEADERS}/aclrtlaunch_*.h")
set(code "#include \"hostcore/detail/packed_launch.h\"\n")
foreach(header IN LISTS headers)
  string(REGEX REPLACE "^aclrtlaunch_(.*)\\.h$" "\\1" kernel ${header})
  string(APPEND code "#include \"${header}\"\nHOSTCORE_PACKED_LAUNCH(${kernel})\n")
endforeach()
file(WRITE "${OUTPUT}" "${code}")
