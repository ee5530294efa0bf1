# Compiles into `target` the files under embedded/ that are no modules, the studio's examples and editor, and the
# licences. See src/base/embedded.h.
function(eml_embed target)
  set(root ${PROJECT_SOURCE_DIR}/embedded)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*)
  list(FILTER names EXCLUDE REGEX "(^|/)(\\.|__pycache__)|^(modules|fallback)/")
  list(TRANSFORM names PREPEND ${root}/ OUTPUT_VARIABLE files)

  file(GLOB examples CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
       ${PROJECT_SOURCE_DIR}/examples/*.eml ${PROJECT_SOURCE_DIR}/examples/python/*.py)
  foreach(name IN LISTS examples)
    list(APPEND names ${name})
    list(APPEND files ${PROJECT_SOURCE_DIR}/${name})
  endforeach()
  foreach(name lib/codemirror.js lib/codemirror.css mode/python/python.js addon/comment/comment.js
               addon/edit/matchbrackets.js)
    list(APPEND names studio/codemirror/${name})
    list(APPEND files ${CODEMIRROR_DIRECTORY}/${name})
  endforeach()

  list(APPEND names LICENSES.txt)
  list(APPEND files ${EML_LICENSES})

  set(contents "")
  set(entries "")
  set(index 0)
  foreach(name file IN ZIP_LISTS names files)
    # A compiler cache cannot see what the assembler includes, so the table must change whenever a file does.
    file(SHA1 ${file} digest)
    string(APPEND contents "EML_EMBED(${index}, \"${file}\")  // ${digest}\n")
    string(APPEND entries "    {\"${name}\", eml_embedded_begin_${index}, eml_embedded_end_${index}},\n")
    math(EXPR index "${index} + 1")
  endforeach()

  set(table ${PROJECT_BINARY_DIR}/generated/embedded_table.cpp)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded_table.cpp.in ${table} @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  target_sources(${target} PRIVATE ${table})
endfunction()
