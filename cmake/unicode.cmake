# Unicode's data comes from CPython 3.14, so that text behaves as it does there, or else from libunistring.
find_program(EML_CPYTHON NAMES $ENV{CPYTHON} python3.14 DOC "The CPython 3.14 that the build takes data from")
if(EML_CPYTHON)
  set(unicode_script ${PROJECT_SOURCE_DIR}/scripts/unicode_tables.py)
  set(unicode_tables ${PROJECT_BINARY_DIR}/generated/unicode_tables.cpp)
  add_custom_command(OUTPUT ${unicode_tables} COMMAND ${EML_CPYTHON} -I ${unicode_script} ${unicode_tables}
                     DEPENDS ${unicode_script} VERBATIM)
  target_sources(eml_base PRIVATE ${unicode_tables})
  set_source_files_properties(src/base/unicode/from_unistring.cpp PROPERTIES HEADER_FILE_ONLY ON)
else()
  set_source_files_properties(src/base/unicode/from_tables.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()
