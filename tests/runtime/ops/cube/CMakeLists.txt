hostcore_add_tests(cube)
