cmake_minimum_required(VERSION 3.25)
project(eml VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Fused multiply-adds would round differently from CPython.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -ffp-contract=off
                    -ffunction-sections -fdata-sections)

find_library(GMP_LIBRARY libgmp.a REQUIRED)
find_library(UNISTRING_LIBRARY libunistring.a REQUIRED)

# A layer is one folder of src/, and may use only the layers that it names.
function(eml_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  if(sources)
    add_library(eml_${name} STATIC ${sources})
    target_include_directories(eml_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(eml_${name} PUBLIC ${ARGN})
  else()
    add_library(eml_${name} INTERFACE)
    target_link_libraries(eml_${name} INTERFACE ${ARGN})
  endif()
endfunction()

eml_layer(base ${UNISTRING_LIBRARY})
eml_layer(syntax eml_base)
eml_layer(analysis eml_syntax)
eml_layer(translate eml_analysis)
eml_layer(runtime eml_base ${GMP_LIBRARY})
eml_layer(library eml_runtime)
eml_layer(vm eml_library eml_translate)
