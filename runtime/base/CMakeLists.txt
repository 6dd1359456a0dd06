hostcore_add_layer(base *.cpp)
