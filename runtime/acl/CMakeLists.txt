# The ACL calls, a library of its own.
