// The modules `pwd` and `grp`. The interpreter lock guards the C library's static results.
#include <grp.h>
#include <pwd.h>

#include "library/posix/posix.h"
#include "library/record_type.h"
#include "library/system/system_call.h"

namespace eml::rt {
namespace {

constexpr std::string_view kUserFields[] = {"pw_name",  "pw_passwd", "pw_uid",  "pw_gid",
                                            "pw_gecos", "pw_dir",    "pw_shell"};
constexpr std::string_view kGroupFields[] = {"gr_name", "gr_passwd", "gr_gid", "gr_mem"};
constinit RecordType user_record{{.name = "pwd.struct_passwd", .fields = kUserFields}};
constinit RecordType group_record{{.name = "grp.struct_group", .fields = kGroupFields}};

Ref text_or_none(const char* text) { return text != nullptr ? decode_system_text(text) : none(); }

Ref describe(const passwd& user) {
  return user_record.make({text_or_none(user.pw_name), text_or_none(user.pw_passwd), make_owner(user.pw_uid),
                           make_owner(user.pw_gid), text_or_none(user.pw_gecos), text_or_none(user.pw_dir),
                           text_or_none(user.pw_shell)});
}

Ref describe(const group& team) {
  const Ref members = make_list();
  for (char** member = team.gr_mem; *member != nullptr; ++member)
    list_append(members.as<List>(), decode_system_text(*member));
  return group_record.make(
      {text_or_none(team.gr_name), text_or_none(team.gr_passwd), make_owner(team.gr_gid), members});
}

template <class Entry>
Ref find_by_name(std::string_view function, Value name, Entry* (*find)(const char*)) {
  if (!name.is<Str>()) return raise_bad_argument(function, "argument", "str", name);
  if (const Entry* entry = find(EML_TRY(to_system_bytes(name)).c_str())) return describe(*entry);
  return raise(key_error, {function, "(): name not found: ", EML_TRY(repr_of(name)).as<Str>()});
}

template <auto Start, auto Next, auto End>
Ref list_all(const Args& /*arguments*/) {
  Ref all = make_list();
  Start();
  while (const auto* entry = Next()) list_append(all.as<List>(), describe(*entry));
  End();
  return all;
}

Ref user_by_number(const Args& arguments) {
  Result<uint32_t> number = to_owner(arguments[0], "uid");
  if (!number.ok())
    return catch_exception(overflow_error) ? raise(key_error, {"getpwuid(): uid not found"}) : Failure{};
  if (*number != kConfinedUser) EML_TRY(admit(Reach::Looks));
  const passwd* user = host().has_files ? getpwuid(*number) : nullptr;
  return user != nullptr ? describe(*user)
                         : raise(key_error, {"getpwuid(): uid not found: ", make_owner(*number)->as_small()});
}

Ref group_by_number(const Args& arguments) {
  const gid_t number = EML_TRY(to_owner(EML_TRY(parse_arguments(arguments, {"getgrgid", 1}, {"id"}))[0], "gid"));
  const group* team = getgrgid(number);
  return team != nullptr ? describe(*team)
                         : raise(key_error, {"getgrgid(): gid not found: ", make_owner(number)->as_small()});
}

Ref group_by_name(const Args& arguments) {
  return find_by_name("getgrnam", EML_TRY(parse_arguments(arguments, {"getgrnam", 1}, {"name"}))[0], getgrnam);
}

constexpr SystemFunction kUserFunctions[] = {
    taking(1, "getpwuid", user_by_number, Reach::Inside),
    taking(
        1, "getpwnam", [](const Args& arguments) { return find_by_name("getpwnam", arguments[0], getpwnam); },
        Reach::Looks),
    taking(0, "getpwall", list_all<setpwent, getpwent, endpwent>, Reach::Looks),
};

constexpr SystemFunction kGroupFunctions[] = {
    {"getgrgid", group_by_number, Reach::Looks},
    {"getgrnam", group_by_name, Reach::Looks},
    taking(0, "getgrall", list_all<setgrent, getgrent, endgrent>, Reach::Looks),
};

template <RecordType* Record>
Status populate(Module* module) {
  add_type_to_module(module, Record->type());
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef pwd_module{"pwd", kGuarded<kUserFunctions>, populate<&user_record>};
extern constinit const ModuleDef grp_module{"grp", kGuarded<kGroupFunctions>, populate<&group_record>};

}  // namespace eml::rt
