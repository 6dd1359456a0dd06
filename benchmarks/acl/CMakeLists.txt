hostcore_add_benchmark(acl hostcore::acl)
