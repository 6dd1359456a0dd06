if(TARGET hostcore_tools)
  hostcore_add_tests(compiler hostcore_tools)
  target_sources(test_compiler PRIVATE fuzz_rewriter.cpp)
endif()
