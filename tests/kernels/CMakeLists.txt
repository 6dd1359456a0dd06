hostcore_add_tests(kernels)
