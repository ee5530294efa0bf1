cmake_minimum_required(VERSION 3.25)
project(eml VERSION 0.1.0 LANGUAGES CXX)

option(EML_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer, without the pooled allocator" OFF)
option(EML_SHARED_GLIBC "Link glibc dynamically, as tools that replace malloc need; each start is slower" OFF)
option(EML_TESTS "Define the unit test binary" ON)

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

if(EML_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
  set(CMAKE_CXX_FLAGS_DEBUG "-O0 -g1")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -Wno-error)
  add_compile_definitions(EML_SANITIZE)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/dependencies.cmake)
include(cmake/embed.cmake)

# A layer is one folder of src/, and may use only the layers that it names.
function(eml_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/src/cli/main\\.cpp$")
  add_library(eml_${name} STATIC ${sources})
  target_include_directories(eml_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(eml_${name} PUBLIC ${ARGN})
  # Without optimisation, reading the standard headers is a third of the compiler's work.
  if(CMAKE_BUILD_TYPE STREQUAL Debug)
    target_precompile_headers(eml_${name} PRIVATE <algorithm> <array> <cmath> <optional> <span> <string> <vector>)
  endif()
endfunction()

eml_layer(base ${UNISTRING_LIBRARY})
eml_layer(syntax eml_base)
eml_layer(analysis eml_syntax)
eml_layer(translate eml_analysis)
eml_layer(runtime eml_base ${GMP_LIBRARY})
eml_layer(library eml_runtime)
eml_layer(vm eml_library eml_translate)
eml_layer(jit eml_vm ${ASMJIT_LIBRARY})
eml_layer(trace eml_vm)
eml_layer(engine eml_jit eml_trace)
eml_layer(api eml_engine)
eml_layer(report eml_engine)
eml_layer(lsp eml_report)
eml_layer(mcp eml_report ${DIGEST_LIBRARY})
eml_layer(studio eml_mcp)
eml_layer(repl eml_report ${EDIT_LIBRARIES})
eml_layer(cli eml_lsp eml_studio eml_repl)

# With these checks on, GCC cannot tell at compile time that a lambda's address is not null, as the type tables need.
if(EML_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_options(eml_library PRIVATE -fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute)
elseif(EML_SANITIZE)
  # Clang's check reads a signature before each function that is called by pointer, and generated code has none.
  target_compile_options(eml_jit PRIVATE -fno-sanitize=function)
endif()

eml_embed(eml_base)
target_include_directories(eml_api PRIVATE include)
set_source_files_properties(src/base/version.cpp PROPERTIES COMPILE_DEFINITIONS EML_VERSION="${PROJECT_VERSION}")

add_executable(eml src/cli/main.cpp)
target_link_libraries(eml PRIVATE eml_cli)
target_link_options(eml PRIVATE -no-pie -Wl,--gc-sections -Wl,--as-needed)
# Every shared library and relocation is paid for at each start.
if(NOT EML_SANITIZE)
  target_link_options(eml PRIVATE "$<IF:$<BOOL:${EML_SHARED_GLIBC}>,-static-libstdc++;-static-libgcc,-static>")
endif()

include(cmake/install.cmake)
if(EML_TESTS)
  include(cmake/tests.cmake)
  include(cmake/fuzzers.cmake)
endif()
