hostcore_add_tests(dialect)
