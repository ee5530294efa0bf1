#pragma once

#include "runtime/core/method_tables.h"
#include "runtime/strings/text.h"

// The methods that str, bytes and bytearray share. Each looks at its receiver's flavor.
namespace eml::rt::text_method {

// text_search.cpp
Ref count(const Args& arguments);
Ref find(const Args& arguments);
Ref rfind(const Args& arguments);
Ref index(const Args& arguments);
Ref rindex(const Args& arguments);
Ref startswith(const Args& arguments);
Ref endswith(const Args& arguments);
Ref removeprefix(const Args& arguments);
Ref removesuffix(const Args& arguments);
Ref replace_all(const Args& arguments, Value old_part, Value new_part, Value limit);

// text_split.cpp
Ref split(const Args& arguments);
Ref rsplit(const Args& arguments);
Ref splitlines(const Args& arguments);
Ref partition(const Args& arguments);
Ref rpartition(const Args& arguments);
Ref strip(const Args& arguments);
Ref lstrip(const Args& arguments);
Ref rstrip(const Args& arguments);
Ref join(const Args& arguments);

// text_layout.cpp
Ref center(const Args& arguments);
Ref ljust(const Args& arguments);
Ref rjust(const Args& arguments);
Ref zfill(const Args& arguments);
Ref expandtabs(const Args& arguments);

// text_case.cpp
Ref lower(const Args& arguments);
Ref upper(const Args& arguments);
Ref casefold(const Args& arguments);
Ref swapcase(const Args& arguments);
Ref capitalize(const Args& arguments);
Ref title(const Args& arguments);
Ref islower(const Args& arguments);
Ref isupper(const Args& arguments);
Ref istitle(const Args& arguments);
Ref isalpha(const Args& arguments);
Ref isalnum(const Args& arguments);
Ref isascii(const Args& arguments);
Ref isdigit(const Args& arguments);
Ref isspace(const Args& arguments);
Ref isdecimal(const Args& arguments);
Ref isnumeric(const Args& arguments);
Ref isprintable(const Args& arguments);
Ref isidentifier(const Args& arguments);

// A bytes or bytearray as it is, or a copy of any other buffer. It can run the program's code.
Ref as_bytes_like(Value value);
// An argument that must be of the receiver's family, ready to be a Text. For a str, the error is
// "<function>() <argument> must be str, not int", or just "must be str, not int" without a function.
Ref read_other_part(Value self, Value part, std::string_view function, std::string_view argument);
inline Ref read_part(Value self, Value part, std::string_view function = {}, std::string_view argument = {}) {
  return self.is<Str>() && part.is<Str>() ? Ref(part) : read_other_part(self, part, function, argument);
}

inline constexpr MethodDef kShared[] = {
    {"count", count, Convention::Positional, 1, 3},
    {"find", find, Convention::Positional, 1, 3},
    {"rfind", rfind, Convention::Positional, 1, 3},
    {"index", index, Convention::Positional, 1, 3},
    {"rindex", rindex, Convention::Positional, 1, 3},
    {"startswith", startswith, Convention::Positional, 1, 3},
    {"endswith", endswith, Convention::Positional, 1, 3},
    {"removeprefix", removeprefix, Convention::OneArgument},
    {"removesuffix", removesuffix, Convention::OneArgument},
    {"split", split},
    {"rsplit", rsplit},
    {"splitlines", splitlines},
    {"partition", partition, Convention::OneArgument},
    {"rpartition", rpartition, Convention::OneArgument},
    {"strip", strip, Convention::Positional, 0, 1},
    {"lstrip", lstrip, Convention::Positional, 0, 1},
    {"rstrip", rstrip, Convention::Positional, 0, 1},
    {"join", join, Convention::OneArgument},
    {"center", center, Convention::Positional, 1, 2},
    {"ljust", ljust, Convention::Positional, 1, 2},
    {"rjust", rjust, Convention::Positional, 1, 2},
    {"zfill", zfill, Convention::OneArgument},
    {"expandtabs", expandtabs},
    {"lower", lower, Convention::NoArguments},
    {"upper", upper, Convention::NoArguments},
    {"swapcase", swapcase, Convention::NoArguments},
    {"capitalize", capitalize, Convention::NoArguments},
    {"title", title, Convention::NoArguments},
    {"islower", islower, Convention::NoArguments},
    {"isupper", isupper, Convention::NoArguments},
    {"istitle", istitle, Convention::NoArguments},
    {"isalpha", isalpha, Convention::NoArguments},
    {"isalnum", isalnum, Convention::NoArguments},
    {"isascii", isascii, Convention::NoArguments},
    {"isdigit", isdigit, Convention::NoArguments},
    {"isspace", isspace, Convention::NoArguments},
};

}  // namespace eml::rt::text_method
