include(../common/example.cmake)
target_compile_definitions(example_register_rms_norm PRIVATE __CCE_AICORE__=310)
