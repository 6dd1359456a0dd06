cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(scale LANGUAGES ASC CXX)

add_executable(scale ../../kernel_launch/scale.asc)
target_compile_options(scale PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=dav-2201>)
target_link_libraries(scale PRIVATE tiling_api register platform m dl)
