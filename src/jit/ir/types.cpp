#include "jit/ir/types.h"

#include <array>

#include "runtime/containers/dict.h"
#include "runtime/containers/sequences.h"
#include "runtime/containers/set.h"
#include "runtime/strings/str.h"

namespace eml::jit {
namespace {

using rt::Kind;

struct Member {
  std::string_view name;
  Kind exact = Kind::Free;
  Type* type = nullptr;
};

// In the order of the bits.
constexpr std::array<Member, std::bit_width(kAnyType)> kMembers = {{
    {"small", Kind::Free, &rt::int_type},
    {"float", Kind::Free, &rt::float_type},
    {"bool", Kind::Free, &rt::bool_type},
    {"none", Kind::Free, &rt::none_type},
    {"absent"},
    {"constant"},
    {"bigint", Kind::BigInt, &rt::int_type},
    {"heapfloat", Kind::Float, &rt::float_type},
    {"str", Kind::Str, &rt::str_type},
    {"bytes", Kind::Bytes, &rt::bytes_type},
    {"tuple", Kind::Tuple, &rt::tuple_type},
    {"list", Kind::List, &rt::list_type},
    {"dict", Kind::Dict, &rt::dict_type},
    {"set", Kind::Set, &rt::set_type},
    {"frozenset", Kind::FrozenSet, &rt::frozenset_type},
    {"range", Kind::Range, &rt::range_type},
    {"instance", Kind::Instance},
    {"builtin", Kind::Builtin},
    {"method", Kind::BoundMethod},
    {"function", Kind::Function},
    {"generator", Kind::Generator},
    {"other"},
}};

constexpr auto kByKind = [] {
  std::array<TypeSet, 256> types{};
  types.fill(kOtherObject);
  for (size_t i = 0; i < kMembers.size(); ++i) {
    if (kMembers[i].exact != Kind::Free) types[static_cast<size_t>(kMembers[i].exact)] = TypeSet{1} << i;
  }
  return types;
}();

const Member& member(TypeSet type) { return kMembers[static_cast<size_t>(std::countr_zero(type))]; }

}  // namespace

TypeSet type_set_of(Value value) {
  if (value.is_small()) return kSmall;
  if (value.is_object()) return kByKind[static_cast<size_t>(value.object()->exact)];
  if (value.is_immediate_float()) return kFloat;
  if (value.is_bool()) return kBool;
  return value.is_none() ? kNone : value.is_absent() ? kAbsent : kOtherConstant;
}

Kind exact_kind_of(TypeSet type) {
  EML_ASSERT(std::has_single_bit(type) && member(type).exact != Kind::Free);
  return member(type).exact;
}

Type* class_of(TypeSet types) {
  const bool is_one_class = std::has_single_bit(types) || types == kInts || types == kFloats;
  return is_one_class ? member(types).type : nullptr;
}

std::string describe_types(TypeSet types) {
  if (types == kAnyType) return "any";
  if (types == kAnyValue) return "value";
  if (types == kCounted) return "object";
  if (types == kImmediate) return "immediate";
  const bool inverts = std::popcount(types) > static_cast<int>(kMembers.size() / 2);
  std::string text;
  for_each_type(inverts ? kAnyType & ~types : types,
                [&](TypeSet type) { (text += text.empty() ? "" : "|") += member(type).name; });
  return inverts ? "~" + text : text;
}

}  // namespace eml::jit
