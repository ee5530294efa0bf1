cmake_minimum_required(VERSION 3.25)
project(eml VERSION 0.2.0 LANGUAGES CXX)

option(EML_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer, without the pooled allocator" OFF)
option(EML_STATIC "Link glibc statically too. Each start is quicker, but names and users may not be found" OFF)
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

# Pairing the stores of two words makes later loads of either wait, which costs the runtime more than it saves.
add_compile_options(-fno-tree-slp-vectorize)

# GCC 12 reports these falsely inside std::string, and for tagged values that are no pointers.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-array-bounds -Wno-restrict -Wno-stringop-overflow -Wno-stringop-overread)
endif()

if(EML_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
  set(CMAKE_CXX_FLAGS_DEBUG "-O0 -g1")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -Wno-error)
  add_compile_definitions(EML_SANITIZE)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/library.cmake)

# A layer is one folder under src/, and may use only the layers that it names.
function(eml_layer folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/src/tools/cli/main\\.cpp$")
  add_library(eml_${name} STATIC ${sources})
  target_include_directories(eml_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(eml_${name} PUBLIC ${ARGN})
  # Reading the standard headers is a third of the compiler's work.
  if(CMAKE_BUILD_TYPE MATCHES "Debug|Release")
    target_precompile_headers(eml_${name} PRIVATE <algorithm> <array> <cmath> <memory> <optional> <span> <string>
                              <unordered_map> <vector>)
  endif()
endfunction()

eml_layer(base ${UNISTRING_LIBRARY})
eml_layer(platform eml_base)
eml_layer(syntax eml_platform)
eml_layer(analysis eml_syntax)
eml_layer(translate eml_analysis)
eml_layer(cpp eml_translate)
eml_layer(runtime eml_platform ${GMP_LIBRARY})
eml_layer(vm eml_runtime eml_translate)
eml_layer(library eml_vm ${BINARY_DATA_LIBRARIES})
eml_layer(jit eml_vm)
eml_layer(trace eml_vm)
eml_layer(engine eml_library eml_jit eml_trace)
eml_layer(api eml_engine)
eml_layer(tools/report eml_engine)
eml_layer(tools/lsp eml_report)
eml_layer(tools/mcp eml_report ${DIGEST_LIBRARY})
eml_layer(tools/studio eml_mcp)
eml_layer(tools/repl eml_report ${EDIT_LIBRARIES})
eml_layer(tools/ship eml_engine)
eml_layer(tools/testing eml_engine)
eml_layer(tools/cli eml_lsp eml_studio eml_repl eml_ship eml_cpp eml_testing)

# Its pragma must come before any header.
set_source_files_properties(src/vm/interpreter/interpreter.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

# dtl 1.20 has a mistake in a member that nothing uses, which Clang 19 finds unless it waits for a use.
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  set_source_files_properties(src/tools/report/diff.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
                              "-fdelayed-template-parsing;-Wno-unknown-warning-option;-Wno-delayed-template-parsing-in-cxx20")
endif()

# With these checks on, GCC cannot tell at compile time that a lambda's address is not null, as the type tables need.
if(EML_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_options(eml_library PRIVATE -fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute)
elseif(EML_SANITIZE)
  # Clang's check reads a signature before each function that is called by pointer, and generated code has none.
  target_compile_options(eml_vm PRIVATE -fno-sanitize=function)
  target_compile_options(eml_jit PRIVATE -fno-sanitize=function)
endif()

target_link_libraries(eml_library PUBLIC ${EXPAT_LIBRARY} ${UUID_LIBRARY})
include(cmake/unicode.cmake)
include(cmake/licenses.cmake)
eml_embed(eml_base)
eml_add_compiler_id(eml_vm)
eml_add_library_archive(eml_engine)
target_include_directories(eml_api PRIVATE include)
set_source_files_properties(src/base/version.cpp PROPERTIES COMPILE_DEFINITIONS EML_VERSION="${PROJECT_VERSION}")

add_executable(eml src/tools/cli/main.cpp)
target_link_libraries(eml PRIVATE eml_cli)
target_link_options(eml PRIVATE -no-pie -Wl,--gc-sections -Wl,--as-needed -Wl,--wrap=OPENSSL_cpuid_setup)
file(CREATE_LINK eml ${PROJECT_BINARY_DIR}/eml-python SYMBOLIC)
# Every shared library and relocation is paid for at each start.
if(NOT EML_SANITIZE)
  target_link_options(eml PRIVATE "$<IF:$<BOOL:${EML_STATIC}>,-static,-static-libstdc++;-static-libgcc>")
endif()

include(cmake/install.cmake)
if(EML_TESTS)
  include(cmake/tests.cmake)
  include(cmake/fuzzers.cmake)
endif()
