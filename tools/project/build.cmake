target_sources(hostcore_tools PRIVATE $<TARGET_OBJECTS:hostcore_project>)
target_include_directories(hostcore_tools PUBLIC ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(hostcore_tools PUBLIC rt)
