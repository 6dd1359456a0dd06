if(TARGET hostcore_tools)
  hostcore_add_tests(project hostcore_tools)
endif()
