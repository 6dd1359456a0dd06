if(TARGET hostcore_analysis)
  hostcore_add_benchmark(project hostcore_analysis)
  add_dependencies(bench_project hostcore_command)
  target_compile_definitions(bench_project PRIVATE
    HOSTCORE_COMMAND="$<TARGET_FILE:hostcore_command>" HOSTCORE_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
endif()
