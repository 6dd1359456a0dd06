hostcore_add_layer(ops *.cpp */*.cpp)
