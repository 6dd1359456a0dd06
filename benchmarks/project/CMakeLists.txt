if(TARGET hostcore_tools)
  hostcore_add_benchmark(project hostcore_tools)
  add_dependencies(bench_project hostcore_command)
  target_compile_definitions(bench_project PRIVATE
    HOSTCORE_COMMAND="$<TARGET_FILE:hostcore_command>" HOSTCORE_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
endif()
