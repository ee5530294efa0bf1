# Defines eml::eml. It needs the libraries named below; docs/embedding.md lists their Debian packages.
if(TARGET eml::eml)
  return()
endif()

set(_eml_libraries "")
foreach(_eml_name expat gmp unistring z bz2 lzma crypto b2 uuid)
  find_library(eml_${_eml_name}_LIBRARY ${_eml_name})
  if(NOT eml_${_eml_name}_LIBRARY)
    set(eml_FOUND FALSE)
    set(eml_NOT_FOUND_MESSAGE "eml needs the library ${_eml_name}")
    return()
  endif()
  list(APPEND _eml_libraries ${eml_${_eml_name}_LIBRARY})
endforeach()

get_filename_component(_eml_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_eml_prefix "${_eml_prefix}/../../.." ABSOLUTE)
add_library(eml::eml STATIC IMPORTED)
set_target_properties(eml::eml PROPERTIES
  IMPORTED_LOCATION "${_eml_prefix}/lib/libeml.a"
  IMPORTED_LINK_INTERFACE_LANGUAGES CXX
  INTERFACE_INCLUDE_DIRECTORIES "${_eml_prefix}/include"
  INTERFACE_COMPILE_FEATURES cxx_std_17
  INTERFACE_LINK_LIBRARIES "${_eml_libraries}")
