// F-strings. Formatting a plain value cannot fail, so its text is an allocation like any other. The join then writes
// the value straight into the whole, and that text is made only if the code leaves first.
#include "jit/build/builder.h"
#include "jit/support/fields.h"

namespace eml::jit {

namespace {

Ref convert(Value value, vm::Conversion conversion) {
  if (conversion == vm::Conversion::Str) return rt::str_of(value);
  return conversion == vm::Conversion::Repr ? rt::repr_of(value) : rt::ascii_of(value);
}

bool is_field(Node* text) { return root_of(text)->is(Op::New) && root_of(text)->recipe->make == make_field_from; }

}  // namespace

void Builder::lower_format() {
  const auto conversion = static_cast<vm::Conversion>(instruction().d);
  const TypeSet seen = expected_of(1, second());
  const auto attempt_field = [&](TypeSet types, Value spec) {
    if (types == 0) return;
    attempt(types == seen, [&] {
      finish(make_new({.name = "field", .types = kStr, .make = make_field_from, .detail = spec},
                      {check_types(second(), types)}));
    });
  };
  if (!third()->is_constant() || third()->value().as<Str>()->length != 0) {
    if (conversion != vm::Conversion::None) return run_general_step();
    if (const Ref spec = third()->is_constant() ? sure_spec_for(third()->value(), seen) : Ref())
      attempt_field(seen, kept(spec)->value());
    if (is_reachable()) finish(run(EML_RUNS(format_field), kStr | kOtherObject, {second(), third()}));
    return;
  }
  if ((seen & kStr) != 0 && conversion <= vm::Conversion::Str)
    attempt(seen == kStr, [&] { finish(check_types(second(), kStr)); });
  attempt_field(seen & (kSmall | kFloats | kBool | kNone), Value::none());
  if (!is_reachable()) return;
  finish(conversion == vm::Conversion::None
             ? run(EML_RUNS(format_field), kStr | kOtherObject, {second(), third()})
             : run(EML_RUNS(convert), kStr | kOtherObject, {second(), graph_.word(instruction().d)}));
}

void Builder::lower_join(const std::vector<Node*>& texts) {
  if (std::none_of(texts.begin(), texts.end(), is_field))
    return finish(call_or_leave(EML_LEAF(join_texts, 0, 0, 0), kStr, texts));
  std::vector<Node*> fields;
  for (Node* text : texts) {
    fields.push_back(is_field(text) ? root_of(text)->inputs[0] : text);
    fields.push_back(constant(is_field(text) ? root_of(text)->recipe->detail : Value::none()));
  }
  finish(call_or_leave(EML_LEAF(join_fields, 0, 0, 0), kStr, fields));
}

}  // namespace eml::jit
