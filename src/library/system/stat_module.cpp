#include <sys/stat.h>

#include "library/system/system_call.h"

namespace eml::rt {
namespace {

constexpr mode_t kNoSuchKind = 1;  // the doors, ports and whiteouts of other systems

Result<mode_t> to_mode(Value value) {
  if (!has_index(value)) return raise(type_error, {"an integer is required"});
  const uint64_t mode = EML_TRY(to_unsigned_long(value));
  if (mode > UINT32_MAX) return raise(overflow_error, {"mode out of range"});
  return static_cast<mode_t>(mode);
}

template <mode_t Kind>
Ref is_kind(const Args& arguments) {
  const mode_t kind = EML_TRY(to_mode(arguments[0])) & S_IFMT;
  return make_bool(kind == Kind);
}

template <mode_t Mask>
Ref masked(const Args& arguments) {
  return make_int(EML_TRY(to_mode(arguments[0])) & Mask);
}

Ref describe_mode(const Args& arguments) {
  const mode_t mode = EML_TRY(to_mode(arguments[0]));
  std::string text(1, "?pc?d?b?-?l?s???"[(mode & S_IFMT) >> 12]);
  for (int who = 2; who >= 0; --who) {
    const mode_t bits = mode >> (3 * who);
    const bool is_special = (mode & S_ISVTX << who) != 0;
    text += (bits & 4) != 0 ? 'r' : '-';
    text += (bits & 2) != 0 ? 'w' : '-';
    text += (is_special ? (who == 0 ? "Tt" : "Ss") : "-x")[bits & 1];
  }
  return make_str(text);
}

constexpr MethodDef kFunctions[] = {
    of_one("S_ISDIR", is_kind<S_IFDIR>),      of_one("S_ISCHR", is_kind<S_IFCHR>),
    of_one("S_ISBLK", is_kind<S_IFBLK>),      of_one("S_ISREG", is_kind<S_IFREG>),
    of_one("S_ISFIFO", is_kind<S_IFIFO>),     of_one("S_ISLNK", is_kind<S_IFLNK>),
    of_one("S_ISSOCK", is_kind<S_IFSOCK>),    of_one("S_ISDOOR", is_kind<kNoSuchKind>),
    of_one("S_ISPORT", is_kind<kNoSuchKind>), of_one("S_ISWHT", is_kind<kNoSuchKind>),
    of_one("S_IMODE", masked<ALLPERMS>),      of_one("S_IFMT", masked<S_IFMT>),
    of_one("filemode", describe_mode),
};

constexpr Constant kConstants[] = {EML_CONSTANT(S_IFDIR),
                                   EML_CONSTANT(S_IFCHR),
                                   EML_CONSTANT(S_IFBLK),
                                   EML_CONSTANT(S_IFREG),
                                   EML_CONSTANT(S_IFIFO),
                                   EML_CONSTANT(S_IFLNK),
                                   EML_CONSTANT(S_IFSOCK),
                                   {"S_IFDOOR", 0},
                                   {"S_IFPORT", 0},
                                   {"S_IFWHT", 0},
                                   EML_CONSTANT(S_ISUID),
                                   EML_CONSTANT(S_ISGID),
                                   EML_CONSTANT(S_ISVTX),
                                   {"S_ENFMT", 0x400},
                                   EML_CONSTANT(S_IREAD),
                                   EML_CONSTANT(S_IWRITE),
                                   EML_CONSTANT(S_IEXEC),
                                   EML_CONSTANT(S_IRWXU),
                                   EML_CONSTANT(S_IRUSR),
                                   EML_CONSTANT(S_IWUSR),
                                   EML_CONSTANT(S_IXUSR),
                                   EML_CONSTANT(S_IRWXG),
                                   EML_CONSTANT(S_IRGRP),
                                   EML_CONSTANT(S_IWGRP),
                                   EML_CONSTANT(S_IXGRP),
                                   EML_CONSTANT(S_IRWXO),
                                   EML_CONSTANT(S_IROTH),
                                   EML_CONSTANT(S_IWOTH),
                                   EML_CONSTANT(S_IXOTH),
                                   {"UF_SETTABLE", 0xffff},
                                   {"UF_NODUMP", 1},
                                   {"UF_IMMUTABLE", 2},
                                   {"UF_APPEND", 4},
                                   {"UF_OPAQUE", 8},
                                   {"UF_NOUNLINK", 16},
                                   {"UF_COMPRESSED", 32},
                                   {"UF_TRACKED", 64},
                                   {"UF_DATAVAULT", 128},
                                   {"UF_HIDDEN", 0x8000},
                                   {"SF_SETTABLE", 0xffff0000},
                                   {"SF_ARCHIVED", 0x10000},
                                   {"SF_IMMUTABLE", 0x20000},
                                   {"SF_APPEND", 0x40000},
                                   {"SF_NOUNLINK", 0x100000},
                                   {"SF_SNAPSHOT", 0x200000},
                                   {"SF_FIRMLINK", 0x800000},
                                   {"SF_DATALESS", 0x40000000},
                                   {"ST_MODE", 0},
                                   {"ST_INO", 1},
                                   {"ST_DEV", 2},
                                   {"ST_NLINK", 3},
                                   {"ST_UID", 4},
                                   {"ST_GID", 5},
                                   {"ST_SIZE", 6},
                                   {"ST_ATIME", 7},
                                   {"ST_MTIME", 8},
                                   {"ST_CTIME", 9}};

Status populate(Module* module) {
  add_constants(module, kConstants);
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef stat_module{"_stat", kFunctions, populate};

}  // namespace eml::rt
