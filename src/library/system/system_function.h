#pragma once

#include <array>
#include <utility>

#include "runtime/object/type.h"

// The wall around a program that may not reach the outside. Every function of a system module is listed as a
// SystemFunction and reached only through kGuarded, so one that says nothing about itself is refused.
namespace eml::rt {

enum class Reach : uint8_t {
  Changes,  // needs host().has_files, and cannot be undone
  Looks,    // needs host().has_files
  Inside,   // stays in the process, or works on a descriptor that to_descriptor() has admitted
};

// PermissionError unless the host allows this much.
Status admit(Reach reach, Value filename = Value::absent());

struct SystemFunction {
  std::string_view name;
  NativeFunction function;
  Reach reach = Reach::Changes;
  Convention convention = Convention::Unchecked;
  uint8_t least = 0;
  uint8_t most = 0;
  Binding binding = Binding::Instance;
};

// One that takes from `least` to `most` positional arguments.
constexpr SystemFunction taking(uint8_t least, uint8_t most, std::string_view name, NativeFunction function,
                                Reach reach = Reach::Changes) {
  if (least == most && most <= 1) {
    return {name, function, reach, most == 0 ? Convention::NoArguments : Convention::OneArgument};
  }
  return {name, function, reach, Convention::Positional, least, most};
}
constexpr SystemFunction taking(uint8_t count, std::string_view name, NativeFunction function,
                                Reach reach = Reach::Changes) {
  return taking(count, count, name, function, reach);
}

Ref call_if_admitted(const SystemFunction& entry, const Args& arguments);

template <const auto& Table, size_t Index>
constexpr MethodDef guarded_entry() {
  constexpr SystemFunction kEntry = Table[Index];
  NativeFunction function = kEntry.function;
  if constexpr (kEntry.reach != Reach::Inside) {
    function = [](const Args& arguments) { return call_if_admitted(Table[Index], arguments); };
  }
  return {kEntry.name, function, kEntry.convention, kEntry.least, kEntry.most, kEntry.binding};
}

// A table of SystemFunctions as one of MethodDefs.
template <const auto& Table>
inline constexpr auto kGuarded = []<size_t... Index>(std::index_sequence<Index...>) {
  return std::array<MethodDef, sizeof...(Index)>{guarded_entry<Table, Index>()...};
}(std::make_index_sequence<std::size(Table)>());

}  // namespace eml::rt
