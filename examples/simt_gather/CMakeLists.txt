include(../common/example.cmake)
target_compile_definitions(example_simt_gather PRIVATE __CCE_AICORE__=310)
