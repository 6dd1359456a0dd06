include(../common/example.cmake)
