cmake_minimum_required(VERSION 3.16)
project(outside CXX)

find_package(eml 0.1 REQUIRED)
add_executable(outside main.cpp)
target_link_libraries(outside PRIVATE eml::eml)
