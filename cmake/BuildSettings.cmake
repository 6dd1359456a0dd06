# Compiler settings and the helpers that every folder's CMakeLists.txt uses.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Older ones are certain to fail, with pages of errors.
if((CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11) OR
   (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14))
  message(FATAL_ERROR "Building hostcore itself takes GCC 12 or clang 14, not ${CMAKE_CXX_COMPILER_VERSION}. "
    "Remove ${PROJECT_BINARY_DIR}, and set CXX or HOSTCORE_NO_ROOT=1; or install a wheel.")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the layout of an installed one, so the command finds its libraries either way.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/${bin_to_lib}")
# A change inside the library does not relink its users.
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

find_package(Threads REQUIRED)
find_package(TBB 2021.5 REQUIRED)
find_package(xsimd REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

set(HOSTCORE_SYSTEM_LIBRARIES TBB::tbb Threads::Threads ${CMAKE_DL_LIBS} rt)

# GCC ships libbacktrace among its private files, where Clang finds it too. Without it, the report of
# a kernel's crash has no line.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libbacktrace.a
                OUTPUT_VARIABLE backtrace OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(backtrace_folder "${backtrace}" DIRECTORY)
if(EXISTS "${backtrace_folder}/include/backtrace.h")
  set(HOSTCORE_BACKTRACE_HEADER ${backtrace_folder}/include/backtrace.h)
  set(HOSTCORE_BACKTRACE_FLAG -lbacktrace)
  list(APPEND HOSTCORE_SYSTEM_LIBRARIES backtrace)
endif()

# Debian's xsimd target also links an `xtl` that does not exist.
set_target_properties(xsimd PROPERTIES INTERFACE_LINK_LIBRARIES "")

# What kernels need in order to give the same bits everywhere: no contraction into FMA, free
# reinterpretation of memory, and the NPU's signed char.
set(HOSTCORE_KERNEL_FLAGS -ffp-contract=off -fno-strict-aliasing -fsigned-char)

# g++ 12 warns of its own AVX-512 intrinsics.
set(HOSTCORE_AVX512_WARNINGS_OFF -Wno-maybe-uninitialized -Wno-uninitialized)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers ${HOSTCORE_KERNEL_FLAGS})
if(HOSTCORE_WERROR)
  add_compile_options(-Werror)
endif()
if(HOSTCORE_SANITIZE)
  set(sanitize -fsanitize=${HOSTCORE_SANITIZE} -fno-sanitize-recover=all -Og -g1 -UNDEBUG)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # It warns of every fence under TSan. Ours is only for kernels' raw pointers.
    list(APPEND sanitize -Wno-tsan)
    # Checks as calls compile faster.
    list(APPEND sanitize --param=asan-instrumentation-with-call-threshold=0)
  endif()
  add_compile_options("$<$<NOT:$<BOOL:$<TARGET_PROPERTY:HOSTCORE_UNSANITIZED>>>:${sanitize}>")
  add_link_options(-fsanitize=${HOSTCORE_SANITIZE})
endif()

set(HOSTCORE_PUBLIC_INCLUDES
    ${PROJECT_SOURCE_DIR}/tiling/include
    ${PROJECT_SOURCE_DIR}/runtime/include
    ${PROJECT_SOURCE_DIR}/runtime/include/ascendc
    ${PROJECT_SOURCE_DIR}/kernels/include)

# Parsing these is half of a build's time. ccache has to be told to cache precompiled headers.
set(HOSTCORE_COMMON_HEADERS <algorithm> <array> <chrono> <cmath> <functional> <map> <memory> <mutex>
    <optional> <span> <string> <vector>)
if(CMAKE_CXX_COMPILER_LAUNCHER AND NOT "$ENV{CCACHE_SLOPPINESS}" MATCHES pch_defines)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

# Compiles the files that match the patterns as one part of libhostcore.
function(hostcore_add_part name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} OBJECT ${sources})
  target_include_directories(${name} PRIVATE ${HOSTCORE_PUBLIC_INCLUDES} ${PROJECT_SOURCE_DIR}/runtime)
  target_compile_options(${name} PRIVATE -fno-plt -fno-semantic-interposition)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # `rep stos` takes longer to start than a small struct takes to clear.
    target_compile_options(${name} PRIVATE -mmemset-strategy=unrolled_loop:512:noalign,libcall:-1:noalign)
  endif()
  target_link_libraries(${name} PRIVATE TBB::tbb)
  # Headers only, so that the installed library needs neither.
  target_include_directories(${name} SYSTEM PRIVATE
    $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>
    $<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>)
  set_property(GLOBAL APPEND PROPERTY HOSTCORE_OBJECTS $<TARGET_OBJECTS:${name}>)
endfunction()

# Compiles a folder as the next layer of libhostcore, in the target hostcore_<name>.
function(hostcore_add_layer name)
  # What the layers so far hold is complete now, and is all that the last of them may use.
  hostcore_close_layer()
  set_property(GLOBAL PROPERTY HOSTCORE_OPEN_LAYER ${name})
  hostcore_add_part(hostcore_${name} ${ARGN})
  if(name STREQUAL base)
    target_precompile_headers(hostcore_base PRIVATE ${HOSTCORE_COMMON_HEADERS} <fmt/core.h>)
  else()
    target_precompile_headers(hostcore_${name} REUSE_FROM hostcore_base)
  endif()
endfunction()

# Links the layers so far with nothing above them, so that a call upward fails the tests' build.
function(hostcore_close_layer)
  get_property(name GLOBAL PROPERTY HOSTCORE_OPEN_LAYER)
  if(NOT name OR NOT BUILD_TESTING OR HOSTCORE_SANITIZE)
    return()
  endif()
  get_property(objects GLOBAL PROPERTY HOSTCORE_OBJECTS)
  add_library(hostcore_up_to_${name} MODULE ${objects})
  set_target_properties(hostcore_up_to_${name} PROPERTIES
    LINKER_LANGUAGE CXX LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/layers)
  target_link_libraries(hostcore_up_to_${name} PRIVATE ${HOSTCORE_SYSTEM_LIBRARIES})
  target_link_options(hostcore_up_to_${name} PRIVATE LINKER:-z,defs)
endfunction()

# Adds every folder under `parent` that has a CMakeLists.txt.
function(hostcore_add_subdirectories parent)
  file(GLOB lists CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()
