# Gathers into the file EML_LICENSES the licence of everything that the binary links or embeds.
set(EML_LICENSES ${PROJECT_BINARY_DIR}/generated/LICENSES.txt)

# Appends a headed section to `text`. Of a file that covers far more than we use, it takes the one licence named last.
function(eml_add_license title file)
  if(EXISTS "${file}")
    file(READ ${file} body)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  else()
    message(WARNING "There is no ${file}. Add the licence of ${title} before you pass this build on.")
    set(body "MISSING: this build found no ${file}.\n")
  endif()
  if(ARGN AND body MATCHES "\nLicense: ${ARGN}\n( [^\n]*\n)+")
    set(body "${CMAKE_MATCH_0}")
  endif()
  string(REPEAT = 100 rule)
  set(text "${text}\n${rule}\n${title}\n${rule}\n\n${body}" PARENT_SCOPE)
endfunction()

function(eml_write_licenses)
  set(text "")
  set(doc /usr/share/doc)
  eml_add_license("eml: notice" ${PROJECT_SOURCE_DIR}/NOTICE)
  eml_add_license("eml: licence (Apache-2.0)" ${PROJECT_SOURCE_DIR}/LICENSE)
  eml_find_python_library(python_library)
  if(python_library)
    eml_add_license("Python's library" ${python_library}/LICENSE.txt)
  endif()

  foreach(row "GNU C Library:libc6-dev" "libstdc++, libgcc:gcc-12-base" GMP:libgmp-dev libunistring:libunistring-dev
              xxHash:libxxhash-dev "Unicode data:unicode-data" OpenSSL:libssl-dev libb2:libb2-dev zlib:zlib1g-dev
              libbzip2:libbz2-dev liblzma:liblzma-dev libedit:libedit-dev libbsd:libbsd-dev Expat:libexpat1-dev
              libuuid:uuid-dev libmd:libmd-dev ncurses:libncurses-dev nlohmann/json:nlohmann-json3-dev
              CodeMirror:libjs-codemirror dtl:libdtl-dev)
    string(REGEX MATCH "(.*):(.*)" _ "${row}")
    set(title "${CMAKE_MATCH_1}")
    set(package ${CMAKE_MATCH_2})
    # Whoever passes on an LGPL library must be able to say which source it came from.
    execute_process(COMMAND dpkg-query --show "--showformat= (Debian source \${source:Package} \${source:Version})"
                            ${package} OUTPUT_VARIABLE origin ERROR_QUIET)
    eml_add_license("${title}${origin}" ${doc}/${package}/copyright)
  endforeach()
  file(GLOB boost ${doc}/libboost1*-dev/copyright)
  list(POP_BACK boost boost_copyright)
  eml_add_license(Boost "${boost_copyright}" BSL-1.0)

  # Debian's files refer to these, and do not quote them.
  foreach(name LGPL-2.1 LGPL-3 GPL-2 GPL-3)
    eml_add_license(${name} /usr/share/common-licenses/${name})
  endforeach()

  file(WRITE ${EML_LICENSES}.new "${text}")
  file(COPY_FILE ${EML_LICENSES}.new ${EML_LICENSES} ONLY_IF_DIFFERENT)
endfunction()

eml_write_licenses()
