# From the bottom up: each folder may use only those before it.
foreach(layer base simd machine ops observers launch)
  add_subdirectory(${layer})
endforeach()
if(NOT HOSTCORE_DEMO_ONLY)
  add_subdirectory(operator)
endif()
