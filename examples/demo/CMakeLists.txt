add_executable(example_demo main.cpp)
target_link_libraries(example_demo PRIVATE hostcore::hostcore)
add_test(NAME example_demo COMMAND example_demo 100003)
