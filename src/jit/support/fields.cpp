#include "jit/support/fields.h"

#include "runtime/containers/sequences.h"
#include "runtime/formatting/format_spec.h"
#include "runtime/strings/text.h"

namespace eml::jit {

namespace {

using rt::Ref, rt::Str;

[[gnu::always_inline]] inline void append_field(rt::StrBuilder& out, Value value, Value spec) {
  if (!spec.is_none()) {
    rt::append_by_sure_spec(out, value, *reinterpret_cast<const rt::FormatSpec*>(spec.as<rt::Bytes>()->data()));
  } else if (value.is<Str>()) {
    out.append(value.as<Str>());
  } else {
    [[maybe_unused]] const rt::Status status = out.append_repr(value);
    EML_ASSERT(status.ok());
  }
}

Ref text_of_field(Value value, Value spec) {
  if (spec.is_none() && value.is<Str>()) return value;
  rt::StrBuilder out;
  append_field(out, value, spec);
  return out.finish();
}

// A builder would copy long text twice, or widen it.
[[gnu::noinline]] Ref join_long_fields(const Value* fields, size_t count) {
  const Ref texts = rt::make_list();
  for (size_t i = 0; i < count; i += 2) rt::list_append(texts.as<rt::List>(), text_of_field(fields[i], fields[i + 1]));
  return rt::str_concat_all(texts.as<rt::List>()->items, count / 2);
}

}  // namespace

Ref sure_spec_for(Value text, TypeSet types) {
  if (!is_within(types, kSmall | kFloats | kStr)) return {};
  std::optional<rt::FormatSpec> spec;
  for (const Value sample : {Value::small(1), Value::try_float(1), Value(rt::empty_str())}) {
    const bool is_expected = (types & (sample.is_immediate_float() ? kFloats : type_set_of(sample))) != 0;
    if (is_expected && !(spec = rt::parse_sure_spec(text.as<Str>(), sample))) return {};
  }
  return spec ? rt::make_bytes({reinterpret_cast<const char*>(&*spec), sizeof(*spec)}) : Ref();
}

Value make_field_from(const Recipe& recipe, const Value* values, size_t /*count*/) {
  Ref text = text_of_field(values[0], recipe.detail);
  rt::release(values[0]);
  return text.take();
}

Ref join_fields(const Value* fields, size_t count) {
  rt::StrBuilder out;
  for (size_t i = 0; i < count; i += 2) {
    if (fields[i].is<Str>() && fields[i].as<Str>()->length > rt::kShortText) return join_long_fields(fields, count);
    append_field(out, fields[i], fields[i + 1]);
  }
  return out.finish();
}

}  // namespace eml::jit
