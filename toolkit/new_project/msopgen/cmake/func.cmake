# Projects include this file. config.cmake has already defined the functions.
