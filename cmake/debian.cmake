# Run by CPack once the files are staged: adds to a .deb what Debian's policy asks for.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)

file(READ ${share}/doc/eml/NOTICE notice)
file(WRITE ${share}/doc/eml/copyright "Copyright the eml maintainers.\n\n${notice}
On Debian, /usr/share/common-licenses also has the texts: /usr/share/common-licenses/Apache-2.0,
/usr/share/common-licenses/LGPL-2.1, /usr/share/common-licenses/LGPL-3, /usr/share/common-licenses/GPL-2 and
/usr/share/common-licenses/GPL-3.\n")

string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${share}/doc/eml/changelog "eml (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * Release ${CPACK_PACKAGE_VERSION}.

 -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")
execute_process(COMMAND gzip -9 --no-name ${share}/doc/eml/changelog ${share}/man/man1/eml.1 COMMAND_ERROR_IS_FATAL ANY)

file(WRITE ${share}/lintian/overrides/eml "\
# `eml build` copies this binary to machines that lack these libraries, so they must be inside it.
eml: embedded-library *\n")
execute_process(COMMAND chmod -R go=u,go-w ${CPACK_TEMPORARY_DIRECTORY}/usr COMMAND_ERROR_IS_FATAL ANY)
