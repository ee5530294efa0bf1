// getattr(), hasattr(), setattr() and object.__setattr__, where a call always has the same name and shape.
#include "jit/build/builder.h"

namespace eml::jit {

using vm::Lookup;
using Way = Lookup::Way;

// The first two arguments are an instance and a name. Nothing, unless there has been one shape and one name.
std::optional<Builder::Named> Builder::find_named(const Arguments& arguments, Resolver resolve) {
  const CallFeedback* seen = feedback().call.get();
  if (!is_reachable() || !may_speculate() || seen == nullptr || instruction().opcode() != Opcode::Call) return {};
  Node* object = arguments.values[0];
  auto* shape = static_cast<rt::Shape*>(
      const_cast<void*>(object->types == kInstance ? known_word(object, kInstanceShape) : nullptr));
  if (shape == nullptr && !seen->has_other_shapes) shape = seen->shape;
  const Value name =
      known_value(arguments.values[1]).value_or(seen->has_other_names ? Value::absent() : seen->name.get());
  if (shape == nullptr || shape->type == nullptr || !name.is_exactly<Str>()) return {};
  Str* interned = rt::intern(name.as<Str>());
  const Lookup lookup = resolve_for(shape, interned, resolve);
  if (lookup.shape == nullptr || shape->type->spec.kind != rt::Kind::Instance) return {};
  return Named{{lookup, kInstance}, kept(name), interned};
}

Node* Builder::check_named(const Arguments& arguments, const Named& named) {
  check(is_same(tagged(arguments.values[1]), named.given));
  return check_receiver(arguments.values[0], named.receiver);
}

void Builder::attempt_getattr(const Arguments& arguments, bool only_asks) {
  const bool may_lack = only_asks || arguments.values.size() == 3;
  if (const std::optional<Named> named = find_named(arguments, vm::resolve_load)) {
    const Lookup& lookup = named->receiver.lookup;
    Type* type = lookup.type();
    const bool is_data = lookup.way == Way::Slot || lookup.way == Way::Position || lookup.way == Way::Constant ||
                         lookup.way == Way::Variable || lookup.way == Way::Method || lookup.way == Way::ClassMethod;
    const bool lacks = lookup.way == Way::General && type->spec.get_attribute == nullptr &&
                       rt::find_in_type(type, named->name) == nullptr && assume_attribute(type, named->name) &&
                       assume_attribute(type, EML_NAME("__getattr__")) &&
                       assume_attribute(type, EML_NAME("__getattribute__"));
    // An AttributeError from a call would have to be caught.
    const bool has = (is_data || (!may_lack && lookup.way != Way::Missing)) &&
                     can_use(lookup, Purpose::Load, arguments.values[0], named->name);
    if (has || (lacks && may_lack)) {
      attempt(true, [&] {
        Node* object = check_named(arguments, *named);
        if (has && !only_asks) return load_attribute(object, lookup, named->name);
        if (has) plain_attribute(object, lookup, named->name);  // which checks that a member of `__slots__` is set
        finish(only_asks ? constant(Value::boolean(has)) : moved(arguments.values[2]));
      });
    }
  }
  if (!may_lack) attempt_missing_attribute(arguments.values[0], arguments.values[1]);
}

void Builder::attempt_setattr(const Arguments& arguments, Resolver resolve) {
  const std::optional<Named> named = find_named(arguments, resolve);
  if (!named) return;
  const Lookup& lookup = named->receiver.lookup;
  const bool is_slot = lookup.way == Way::Slot || lookup.way == Way::Position || lookup.way == Way::AddSlot;
  if (!is_slot || !can_use(lookup, Purpose::Store, arguments.values[0], named->name)) return;
  attempt(true, [&] {
    store_in_slot(check_named(arguments, *named), lookup, arguments.values[2], arguments.expected_at(2));
    finish(constant(Value::none()));
  });
}

}  // namespace eml::jit
