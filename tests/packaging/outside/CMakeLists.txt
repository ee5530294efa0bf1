cmake_minimum_required(VERSION 3.16)
project(outside CXX)

# Later releases must go on satisfying a project that was written for the first.
find_package(eml 0.1 REQUIRED)
add_executable(outside main.cpp)
target_link_libraries(outside PRIVATE eml::eml)
