# Projects include this file. config.cmake has already defined the target intf_pub.
