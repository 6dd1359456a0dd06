hostcore_add_layer(launch *.cpp)
