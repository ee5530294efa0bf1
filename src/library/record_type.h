#pragma once

#include <array>
#include <utility>

#include "runtime/native.h"
#include "runtime/sequences.h"

// Tuples whose items also have names, such as sys.float_info.
namespace eml::rt {

template <const auto& Names>
inline constexpr auto kRecordFields = []<size_t... Index>(std::index_sequence<Index...>) {
  return std::array{PropertyDef{Names[Index], [](Value self) { return Ref(self.as<Tuple>()->items()[Index]); }}...};
}(std::make_index_sequence<std::size(Names)>());

Type* make_record_type(std::string_view name, std::span<const PropertyDef> (*fields)(),
                       Ref (*construct)(Type* type, const Args& arguments) = nullptr);

// The items from `visible` on have names but no index. Nothing releases them, so they must be immediate or immortal.
Ref make_record(Type* type, std::span<const Value> items, size_t visible);

}  // namespace eml::rt
