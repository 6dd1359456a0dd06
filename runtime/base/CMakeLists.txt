hostcore_add_layer(base *.cpp)
if(HOSTCORE_BACKTRACE_HEADER)
  set_source_files_properties(loaded_object.cpp PROPERTIES
    COMPILE_DEFINITIONS HOSTCORE_BACKTRACE_HEADER="${HOSTCORE_BACKTRACE_HEADER}")
endif()
