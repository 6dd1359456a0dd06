hostcore_add_part(hostcore_kernels */*.cpp)
