# From the bottom up: each folder may use only those before it.
foreach(layer base simd machine ops observers launch operator)
  add_subdirectory(${layer})
endforeach()
