if(TARGET hostcore_toolchain)
  hostcore_add_tests(compiler hostcore_toolchain)
  target_sources(test_compiler PRIVATE fuzz_rewriter.cpp)
endif()
