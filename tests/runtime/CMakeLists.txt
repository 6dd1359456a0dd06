hostcore_add_tests(runtime TBB::tbb)
