hostcore_add_tests(tiling)
