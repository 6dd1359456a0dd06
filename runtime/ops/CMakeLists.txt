if(HOSTCORE_DEMO_ONLY)
  hostcore_add_layer(ops *.cpp copy/*.cpp cube/*.cpp high_level/ceil.cpp high_level/math.cpp
    high_level/rules.cpp registers/*.cpp scalar/*.cpp vector/*.cpp)
else()
  hostcore_add_layer(ops *.cpp */*.cpp)
endif()
