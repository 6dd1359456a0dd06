# The compiler is hostcore's own, and a trial build would only cost time.
set(CMAKE_ASC_COMPILER_WORKS TRUE)
