#include "library/library.h"
#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

Result<int64_t> upper_limit(Value high) {
  if (is_absent_or_none(high)) return -1;
  if (!has_index(high)) return raise(type_error, {"argument should be integer or None, not '", type_name(high), "'"});
  return to_offset(high, &overflow_error);
}

Status check_indexable(Value sequence, std::string_view otherwise) {
  if (sequence.is<Dict>() && !type_of(sequence)->is_class)
    return raise(type_error, {type_name(sequence), " is not a sequence"});
  if (type_of(sequence)->spec.get_item == nullptr && !otherwise.empty())
    return raise(type_error, {"'", type_name(sequence), otherwise});
  return Ok{};
}

template <bool Right>
Result<int64_t> search(Value sequence, Value item, int64_t low, int64_t high, Value key) {
  if (low < 0) return raise(value_error, {"lo must be non-negative"});
  const bool is_stored = is_exact_sequence(sequence);
  if (high == -1) {
    EML_TRY(check_indexable(sequence, ""));
    high = EML_TRY(length_of(sequence));
  }
  if (!is_stored) EML_TRY(check_indexable(sequence, "' object does not support indexing"));
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    const bool is_inside = is_stored && static_cast<size_t>(middle) < items_of(sequence).size();
    Ref probe = is_inside ? Ref(items_of(sequence)[middle]) : EML_TRY(get_item(sequence, make_int(middle)));
    if (!is_absent_or_none(key)) probe = EML_TRY(call(key, {probe}));
    const bool is_after = Right ? !EML_TRY(is_less(item, probe)) : EML_TRY(is_less(probe, item));
    low = is_after ? middle + 1 : low;
    high = is_after ? high : middle;
  }
  return low;
}

template <bool Right, bool Inserts>
Ref bisect(const Args& arguments) {
  constexpr const char* kName =
      Inserts ? (Right ? "insort_right" : "insort_left") : (Right ? "bisect_right" : "bisect_left");
  const auto [sequence, item, from, to, key] =
      EML_TRY(parse_arguments(arguments, {kName, 2, 4}, {"a", "x", "lo", "hi", "key"}));
  const int64_t low = from.is_absent() ? 0 : EML_TRY(to_int64(from));
  const int64_t high = EML_TRY(upper_limit(to));
  const Ref wanted = Inserts && !is_absent_or_none(key) ? EML_TRY(call(key, {item})) : Ref(item);
  const int64_t position = EML_TRY(search<Right>(sequence, wanted, low, high, key));
  if (!Inserts) return make_int(position);
  if (sequence.template is_exactly<List>()) {
    list_insert(sequence.template as<List>(), position, item);
  } else {
    EML_TRY(call_method(sequence, EML_NAME("insert"), {make_int(position), item}));
  }
  return none();
}

constexpr MethodDef kFunctions[] = {
    {"bisect_left", bisect<false, false>},
    {"bisect_right", bisect<true, false>},
    {"insort_left", bisect<false, true>},
    {"insort_right", bisect<true, true>},
};

}  // namespace

extern constinit const ModuleDef bisect_module{"_bisect", kFunctions};

}  // namespace eml::rt
