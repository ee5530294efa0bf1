#include "vm/import/standard_modules.h"

#include <string>

// Each list has a space before and after each name.
namespace eml::vm {
namespace {

constexpr std::string_view kStandard =
    " __future__ _abc _aix_support _android_support _apple_support _ast _ast_unparse _asyncio _bisect _blake2 _bz2 "
    "_codecs _codecs_cn _codecs_hk _codecs_iso2022 _codecs_jp _codecs_kr _codecs_tw _collections _collections_abc "
    "_colorize _compat_pickle _contextvars _csv _ctypes _curses _curses_panel _datetime _dbm _decimal _elementtree "
    "_frozen_importlib _frozen_importlib_external _functools _gdbm _hashlib _heapq _hmac _imp _interpchannels "
    "_interpqueues _interpreters _io _ios_support _json _locale _lsprof _lzma _markupbase _md5 _multibytecodec "
    "_multiprocessing _opcode _opcode_metadata _operator _osx_support _overlapped _pickle _posixshmem "
    "_posixsubprocess _py_abc _py_warnings _pydatetime _pydecimal _pyio _pylong _pyrepl _queue _random "
    "_remote_debugging _scproxy _sha1 _sha2 _sha3 _signal _sitebuiltins _socket _sqlite3 _sre _ssl _stat "
    "_statistics _string _strptime _struct _suggestions _symtable _sysconfig _thread _threading_local _tkinter "
    "_tokenize _tracemalloc _types _typing _uuid _warnings _weakref _weakrefset _winapi _wmi _zoneinfo _zstd abc "
    "annotationlib antigravity argparse array ast asyncio atexit base64 bdb binascii bisect builtins bz2 cProfile "
    "calendar cmath cmd code codecs codeop collections colorsys compileall compression concurrent configparser "
    "contextlib contextvars copy copyreg csv ctypes curses dataclasses datetime dbm decimal difflib dis doctest "
    "email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools "
    "gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib "
    "importlib inspect io ipaddress itertools json keyword linecache locale logging lzma mailbox marshal math "
    "mimetypes mmap modulefinder msvcrt multiprocessing netrc nt ntpath nturl2path numbers opcode operator optparse "
    "os pathlib pdb pickle pickletools pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty "
    "pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter "
    "runpy sched secrets select selectors shelve shlex shutil signal site smtplib socket socketserver sqlite3 "
    "sre_compile sre_constants sre_parse ssl stat statistics string stringprep struct subprocess symtable sys "
    "sysconfig syslog tabnanny tarfile tempfile termios textwrap this threading time timeit tkinter token tokenize "
    "tomllib trace traceback tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uuid venv "
    "warnings wave weakref webbrowser winreg winsound wsgiref xml xmlrpc zipapp zipfile zipimport zlib zoneinfo ";

constexpr std::string_view kUnhidable =
    " abc atexit builtins codecs encodings errno faulthandler gc genericpath io itertools marshal ntpath os posix "
    "posixpath pwd runpy site stat sys time zipimport _collections_abc _sitebuiltins ";

// Those of other systems, and those whose users have a way to do without.
constexpr std::string_view kDispensable =
    " msvcrt nt winreg winsound _overlapped _scproxy _winapi _wmi readline _asyncio _bisect _datetime _dbm _decimal "
    "_elementtree _gdbm _hashlib _heapq _hmac _json _pickle _queue _statistics _sysconfig _uuid _zoneinfo ";

constexpr std::string_view kAccelerators = " cython Cython flint gmpy gmpy2 ";

constexpr std::string_view kWrappers =
    " cProfile compression.zstd concurrent.interpreters curses dbm.sqlite3 sqlite3 ssl ";

constexpr std::string_view kUsers =
    " ctypes dbm ftplib imaplib poplib shelve smtplib urllib.request urllib.robotparser venv xmlrpc.client ";

constexpr std::string_view kLookInsideCPython = " dis modulefinder symtable tracemalloc ";

bool is_listed(std::string_view list, std::string_view name) {
  return name.find(' ') == std::string_view::npos && list.find(' ' + std::string(name) + ' ') != std::string_view::npos;
}

}  // namespace

std::string_view standard_module_names() { return kStandard.substr(1, kStandard.size() - 2); }
bool is_standard_name(std::string_view name) { return is_listed(kStandard, name); }
bool is_unhidable(std::string_view name) { return is_listed(kUnhidable, name); }
bool is_dispensable(std::string_view name) { return is_listed(kDispensable, name); }
bool is_accelerator_package(std::string_view name) { return is_listed(kAccelerators, name); }

bool is_wrapper_of_what_only_python_has(std::string_view name) { return is_listed(kWrappers, name); }

bool is_used_for_what_only_python_has(std::string_view name) {
  return is_wrapper_of_what_only_python_has(name) || is_listed(kUsers, name) || is_listed(kLookInsideCPython, name);
}

}  // namespace eml::vm
