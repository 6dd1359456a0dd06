# A package whose own build calls the toolkit's op_build and opc.
cmake_minimum_required(VERSION 3.19)
project(scale_add CXX)

set(toolkit ${ASCEND_CANN_PACKAGE_PATH})
set(sources ${CMAKE_CURRENT_SOURCE_DIR}/../../operator_project)
set(generated ${CMAKE_BINARY_DIR}/autogen)
set(package vendors/customize)
set(host_flags -std=c++11 -D_GLIBCXX_USE_CXX11_ABI=0 -Wall -Werror)

file(MAKE_DIRECTORY ${generated})
execute_process(
  COMMAND ${CMAKE_CXX_COMPILER} ${host_flags} -fPIC -shared ${sources}/op_host/scale_add.cpp
          -I${toolkit}/include -L${toolkit}/lib64 -lexe_graph -lregister -ltiling_api
          -o ${generated}/libascend_all_ops.so
  COMMAND_ERROR_IS_FATAL ANY)
execute_process(
  COMMAND ${toolkit}/toolkit/tools/opbuild/op_build ${generated}/libascend_all_ops.so ${generated}
  COMMAND_ERROR_IS_FATAL ANY)

add_compile_options(${host_flags} -fvisibility=hidden)
include_directories(${toolkit}/include)
link_directories(${toolkit}/lib64)

add_library(cust_opapi SHARED ${generated}/aclnn_scale_add.cpp)
target_link_libraries(cust_opapi PRIVATE ascendcl nnopbase)
install(TARGETS cust_opapi DESTINATION ${package}/op_api/lib)
install(FILES ${generated}/aclnn_scale_add.h DESTINATION ${package}/op_api/include)

add_library(optiling SHARED ${sources}/op_host/scale_add.cpp)
target_compile_definitions(optiling PRIVATE OP_TILING_LIB)
target_link_libraries(optiling PRIVATE
  register tiling_api -Wl,--whole-archive rt2_registry -Wl,--no-whole-archive)
install(TARGETS optiling DESTINATION ${package}/op_impl/ai_core/tbe/op_tiling)

add_library(cust_tf_parsers SHARED framework/scale_add_plugin.cpp)
target_link_libraries(cust_tf_parsers PRIVATE graph)
install(TARGETS cust_tf_parsers DESTINATION ${package}/framework/tensorflow)

# One call of opc for each dtype that op_build's table lists.
file(COPY ${sources}/op_kernel/ DESTINATION src)
file(STRINGS ${generated}/aic-${ASCEND_COMPUTE_UNIT}-ops-info.ini row REGEX "^input0.dtype=")
string(REGEX MATCHALL "float[0-9]+" dtypes "${row}")
foreach(dtype IN LISTS dtypes)
  configure_file(call.json.in ${dtype}.json)
  add_custom_target(kernel_${dtype} ALL
    COMMAND opc src/ScaleAdd.py --main_func=scale_add --input_param=${dtype}.json
            --soc_version=Ascend910B1 --output=bin --simplified_key_mode=0 --op_mode=dynamic
    DEPENDS optiling)
endforeach()
install(DIRECTORY ${CMAKE_BINARY_DIR}/bin/
        DESTINATION ${package}/op_impl/ai_core/tbe/kernel/${ASCEND_COMPUTE_UNIT}/scale_add)
