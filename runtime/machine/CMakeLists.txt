hostcore_add_layer(machine *.cpp)
