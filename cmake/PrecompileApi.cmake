# cmake -DHOSTCORE=<command> -DFOLDER=<folder> -P PrecompileApi.cmake
#
# Fills the folder with the API's precompiled headers, for both sides of the default chip and both
# kinds of build. They only save time, so a failure leaves the folder empty.

file(REMOVE_RECURSE "${FOLDER}")
file(WRITE "${FOLDER}/both_sides.cpp" "#include \"kernel_operator.h\"
__global__ __mix__(1, 2) void both_sides(int* p) { *p = g_coreType; }
")
set(ENV{HOSTCORE_CACHE} "${FOLDER}")
# A start is precompiled when it is seen for the second time.
foreach(kind --acl --acl --run-mode=cpu --run-mode=cpu)
  execute_process(COMMAND "${HOSTCORE}" cc ${kind} -fsyntax-only "${FOLDER}/both_sides.cpp"
                  OUTPUT_QUIET ERROR_QUIET)
endforeach()
