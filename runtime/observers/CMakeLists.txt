hostcore_add_layer(observers *.cpp */*.cpp)
