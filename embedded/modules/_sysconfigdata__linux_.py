"""What `sysconfig` reports. It describes an engine that cannot build or load CPython's extensions."""

import posix
import sys

_PLATFORM = f"{posix.uname().machine}-linux-gnu"

build_time_vars: dict[str, object] = {
    "ABIFLAGS": "",
    "BINDIR": f"{sys.base_prefix}/bin",
    "CFLAGS": "",
    "CONFIG_ARGS": "",
    "EXE": "",
    "EXT_SUFFIX": f".eml-{_PLATFORM}.so",
    "HOST_GNU_TYPE": _PLATFORM,
    "LDVERSION": "3.14",
    "LIBDEST": f"{sys.base_prefix}/lib/python3.14",
    "LIBDIR": f"{sys.base_prefix}/lib",
    "MACHDEP": "linux",
    "MULTIARCH": _PLATFORM,
    "PLATLIBDIR": "lib",
    "PY_CFLAGS": "",
    "PY_CFLAGS_NODIST": "",
    "Py_DEBUG": 0,
    "Py_ENABLE_SHARED": 0,
    "Py_GIL_DISABLED": 0,
    "Py_HASH_ALGORITHM": 0,
    "SHLIB_SUFFIX": ".so",
    "SIZEOF_VOID_P": 8,
    "SOABI": f"eml-{_PLATFORM}",
    "TZPATH": "/usr/share/zoneinfo:/usr/lib/zoneinfo:/usr/share/lib/zoneinfo:/etc/zoneinfo",
    "VERSION": "3.14",
    "WITH_DOC_STRINGS": 1,
    "exec_prefix": sys.base_exec_prefix,
    "prefix": sys.base_prefix,
}
