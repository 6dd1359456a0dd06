if(TARGET hostcore_tools)
  hostcore_add_tests(files hostcore_tools)
  target_sources(test_files PRIVATE fuzz_reader.cpp)
endif()
