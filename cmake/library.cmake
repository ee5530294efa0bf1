# The modules that the binary carries: ours, and CPython's pure-Python library or else stand-ins for a little of it.
option(EML_PRECOMPILE_LIBRARY "Compile the library at build time; otherwise each module is compiled on import" ON)
set(EML_PYTHON_LIBRARY "" CACHE STRING "The folder of CPython 3.14's library, or `none`; by default that of $CPYTHON")

function(eml_find_python_library result)
  set(folder "${EML_PYTHON_LIBRARY}")
  if(NOT folder AND EML_CPYTHON)
    execute_process(COMMAND ${EML_CPYTHON} -I -c "import os; print(os.path.dirname(os.__file__))"
                    OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  endif()
  if(EXISTS "${folder}/annotationlib.py")
    set(EML_PYTHON_LIBRARY "${folder}" CACHE STRING "The folder of CPython 3.14's library, or `none`" FORCE)
    set(${result} "${folder}" PARENT_SCOPE)
  elseif(EML_PYTHON_LIBRARY AND NOT EML_PYTHON_LIBRARY STREQUAL none)
    message(FATAL_ERROR "EML_PYTHON_LIBRARY: ${folder} is not the library of CPython 3.14")
  endif()
endfunction()

# Lets `source` include `name`, which holds a hash of the remaining arguments' files.
function(eml_add_hash target source name)
  set(file ${PROJECT_BINARY_DIR}/generated/${name})
  add_custom_command(OUTPUT ${file} DEPENDS ${ARGN} COMMENT "Hashing for ${name}" VERBATIM
                     COMMAND ${CMAKE_COMMAND} -DOUTPUT=${file} "-DSOURCES=${ARGN}"
                             -P ${PROJECT_SOURCE_DIR}/cmake/hash_files.cmake)
  target_sources(${target} PRIVATE ${file})
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file}
                              INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)
endfunction()

# Compiled code is valid only for the sources that made it, so their hash names the code cache.
function(eml_add_compiler_id target)
  set(folders syntax analysis translate vm/bytecode vm/compiler)
  if(EML_PRECOMPILE_LIBRARY)
    list(APPEND folders base runtime vm)
  endif()
  list(TRANSFORM folders REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1/*")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folders} ${PROJECT_SOURCE_DIR}/embedded/temporal_runtime.py
       ${PROJECT_SOURCE_DIR}/src/vm/import/module_code.cpp)
  eml_add_hash(${target} src/vm/import/compiler_id.cpp compiler_id.inc ${sources})
endfunction()

# Gives `target` the archive; see src/engine/standard_library.h.
function(eml_add_library_archive target)
  eml_find_python_library(python_library)
  set(folders ${PROJECT_SOURCE_DIR}/embedded/modules ${PROJECT_SOURCE_DIR}/embedded/fallback)
  list(TRANSFORM folders APPEND /* OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  if(python_library)
    set(folders ${PROJECT_SOURCE_DIR}/embedded/modules ${python_library})
    list(APPEND sources ${python_library}/os.py)
  endif()

  set(archive ${PROJECT_BINARY_DIR}/generated/sources.archive)
  add_executable(eml_pack src/tools/pack/pack.cpp)
  target_link_libraries(eml_pack PRIVATE eml_base)
  target_link_options(eml_pack PRIVATE -no-pie)
  add_custom_command(OUTPUT ${archive} COMMAND eml_pack ${archive} ${folders} DEPENDS eml_pack ${sources}
                     COMMENT "Packing the library" VERBATIM)
  if(EML_PRECOMPILE_LIBRARY)
    set(compiled ${PROJECT_BINARY_DIR}/generated/library.archive)
    add_executable(eml_precompile src/tools/pack/precompile.cpp)
    target_link_libraries(eml_precompile PRIVATE eml_library)
    target_link_options(eml_precompile PRIVATE -no-pie -Wl,--gc-sections)
    add_custom_command(OUTPUT ${compiled} COMMAND eml_precompile ${archive} ${compiled}
                       DEPENDS eml_precompile ${archive} COMMENT "Compiling the library" VERBATIM)
    set(archive ${compiled})
  endif()
  eml_add_hash(${target} src/engine/standard_library.cpp library_hash.inc ${archive})
  set_source_files_properties(src/engine/standard_library.cpp PROPERTIES
                              COMPILE_DEFINITIONS EML_LIBRARY_ARCHIVE="${archive}")
endfunction()
