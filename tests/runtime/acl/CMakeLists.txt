hostcore_add_tests(acl hostcore::acl)
