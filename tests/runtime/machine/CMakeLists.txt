hostcore_add_tests(machine TBB::tbb)
