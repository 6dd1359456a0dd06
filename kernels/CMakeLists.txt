hostcore_add_layer(kernels */*.cpp)
target_include_directories(hostcore_kernels PRIVATE .)
