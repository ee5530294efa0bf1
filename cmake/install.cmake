include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS eml)
install(FILES ${PROJECT_BINARY_DIR}/eml-python TYPE BIN)
install(FILES README.md LICENSE NOTICE ${EML_LICENSES} TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE)

# The binary describes its own command line.
function(eml_install_help destination name)
  set(file ${PROJECT_BINARY_DIR}/generated/${name})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:eml>\" help ${ARGN} OUTPUT_FILE \"${file}\"
                                COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${destination})
endfunction()
eml_install_help(${CMAKE_INSTALL_MANDIR}/man1 eml.1 --man)
eml_install_help(${CMAKE_INSTALL_DATADIR}/bash-completion/completions eml --completions=bash)
eml_install_help(${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions _eml --completions=zsh)
eml_install_help(${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d eml.fish --completions=fish)

# For embedding, the layers up to `api` go into one archive.
set(objects base platform syntax analysis translate runtime library vm jit trace engine api)
list(TRANSFORM objects REPLACE "(.+)" "$<TARGET_OBJECTS:eml_\\1>")
add_library(libeml STATIC ${objects})
set_target_properties(libeml PROPERTIES OUTPUT_NAME eml LINKER_LANGUAGE CXX)
install(TARGETS libeml DESTINATION lib)
install(DIRECTORY include/ TYPE INCLUDE)
# A project that asks for an earlier release gets this one, even before 1.0.
write_basic_package_version_file(generated/emlConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/emlConfig.cmake ${PROJECT_BINARY_DIR}/generated/emlConfigVersion.cmake DESTINATION lib/cmake/eml)

set(EML_MAINTAINER "The eml maintainers <maintainers@eml.invalid>" CACHE STRING "Who answers for the packages")
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "${EML_MAINTAINER}")
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/debian.cmake)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "run, translate and trace EML, a notation over Python")
set(CPACK_PACKAGE_DESCRIPTION "One binary with a native engine that behaves as CPython 3.14,
translation in both directions, a tracer, a REPL, a language server,
an MCP server and a browser studio.")
set(CPACK_PACKAGE_FILE_NAME eml-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION interpreters)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "python3, python3-numpy, libgmp-dev, libunistring-dev, \
zlib1g-dev, libbz2-dev, liblzma-dev, libssl-dev, libb2-dev, libexpat1-dev, uuid-dev")
include(CPack)
