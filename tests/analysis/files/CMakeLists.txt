if(TARGET hostcore_analysis)
  hostcore_add_tests(files hostcore_analysis)
  target_sources(test_files PRIVATE fuzz_reader.cpp)
endif()
