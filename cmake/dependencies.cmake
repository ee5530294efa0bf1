# Static archives throughout: see the link options of the `eml` target.
find_library(GMP_LIBRARY libgmp.a REQUIRED)
find_library(UNISTRING_LIBRARY libunistring.a REQUIRED)
find_library(ASMJIT_LIBRARY libasmjit.a REQUIRED)
find_library(DIGEST_LIBRARY libmd.a REQUIRED)
find_library(EDIT_LIBRARY libedit.a REQUIRED)
find_library(TERMINFO_LIBRARY libtinfo.a REQUIRED)
find_library(BSD_LIBRARY libbsd.a REQUIRED)
set(EDIT_LIBRARIES ${EDIT_LIBRARY} ${TERMINFO_LIBRARY} ${BSD_LIBRARY} ${DIGEST_LIBRARY})
