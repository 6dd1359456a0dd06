if(TARGET hostcore_analysis)
  hostcore_add_tests(project hostcore_analysis)
endif()
