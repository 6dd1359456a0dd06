hostcore_add_tests(acl hostcore::acl hostcore_opapi)
