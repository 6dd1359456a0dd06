hostcore_add_tests(shapes)
