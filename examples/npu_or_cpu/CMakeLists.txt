add_executable(example_npu_or_cpu main.cpp)
target_link_libraries(example_npu_or_cpu PRIVATE hostcore::hostcore ${CMAKE_DL_LIBS})
add_test(NAME example_cpu_fallback COMMAND example_npu_or_cpu no_such_runtime.so)
set_tests_properties(example_cpu_fallback PROPERTIES PASS_REGULAR_EXPRESSION "on hostcore: right")

add_library(example_mock_npu MODULE mock_npu.cpp)
set_target_properties(example_mock_npu PROPERTIES CXX_VISIBILITY_PRESET default)
add_test(NAME example_mock_npu
         COMMAND example_npu_or_cpu $<TARGET_FILE:example_mock_npu> $<TARGET_FILE:example_mock_npu>)
set_tests_properties(example_mock_npu PROPERTIES PASS_REGULAR_EXPRESSION "on the NPU: right")
