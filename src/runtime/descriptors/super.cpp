// `super`, which reads the attributes of the classes after one in a method resolution order.
#include "runtime/core/hooks.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

struct Super : Object {
  Ref start;
  Ref receiver;  // these two are empty while it is unbound
  Ref receiver_class;

  void traverse(Visitor visitor) {
    for (Ref* part : {&start, &receiver, &receiver_class}) visitor(*part);
  }
};

// The class whose order is searched.
Ref class_for(Type* start, Value receiver) {
  if (receiver.is<Type>() && is_subtype(receiver.as<Type>(), start)) return receiver;
  if (is_instance(receiver, *start)) return type_of(receiver);
  Ref claimed = EML_TRY(find_attribute(receiver, EML_NAME("__class__")));
  if (claimed->is<Type>() && is_subtype(claimed.as<Type>(), start)) return claimed;
  return raise(type_error, {"super(type, obj): obj (", receiver.is<Type>() ? "type " : "instance of ",
                            receiver.is<Type>() ? receiver.as<Type>()->spec.name : type_name(receiver),
                            ") is not an instance or subtype of type (", start->spec.name, ")."});
}

Status initialize_super(Value self, const Args& arguments) {
  EML_TRY(reject_keywords(arguments, "super"));
  if (arguments.count > 2) return raise(type_error, {"super() expected at most 2 arguments, got ", arguments.count});
  Ref start = arguments.optional(0);
  Ref receiver = arguments.optional(1);
  if (!start) {
    if (hooks.super_arguments == nullptr) return raise(runtime_error, {"super(): no arguments"});
    EML_TRY(hooks.super_arguments(start, receiver));
  }
  if (!start->is<Type>()) return raise(type_error, {"super() argument 1 must be a type, not ", type_name(start)});
  if (receiver->is_none()) receiver = Ref();
  Ref receiver_class = receiver ? EML_TRY(class_for(start.as<Type>(), receiver)) : Ref();
  auto* proxy = self.as<Super>();
  std::swap(proxy->start, start);
  std::swap(proxy->receiver, receiver);
  std::swap(proxy->receiver_class, receiver_class);
  return Ok{};
}

Ref get_super_attribute(Value self, Str* name) {
  const auto* proxy = self.as<Super>();
  if (proxy->receiver && name->bytes() != "__class__") {
    const Ref type = proxy->receiver_class;
    if (const Value* found = find_in_type_after(proxy->start.as<Type>(), type.as<Type>(), name)) {
      return bind_attribute(*found, proxy->receiver.get() == type.get() ? Ref() : proxy->receiver, type.as<Type>());
    }
  }
  return default_get_attribute(self, name);
}

Ref bind_super(Value self, Value instance, Type* /*owner*/) {
  const auto* proxy = self.as<Super>();
  if (is_absent_or_none(instance) || proxy->receiver || !proxy->start) return self;
  return call(type_of(self), {Ref(proxy->start), instance});
}

Ref super_repr(Value self) {
  const auto* proxy = self.as<Super>();
  const std::string_view start = proxy->start ? proxy->start.as<Type>()->spec.name : "NULL";
  if (!proxy->receiver) return make_str(join_pieces({"<super: <class '", start, "'>, NULL>"}));
  return make_str(
      join_pieces({"<super: <class '", start, "'>, <", proxy->receiver_class.as<Type>()->spec.name, " object>>"}));
}

constexpr PropertyDef kSuperProperties[] = {
    {"__thisclass__", get_member_of<&Super::start>, refuse_readonly},
    {"__self_class__", get_member_of<&Super::receiver_class>, refuse_readonly},
    {"__self__", get_member_of<&Super::receiver>, refuse_readonly},
};

}  // namespace

constinit Type super_type{{
    .name = "super",
    .subclassable = true,
    .properties = table_of<kSuperProperties>,
    .dispose = dispose_as<Super>,
    .traverse = traverse_as<Super>,
    .construct = construct_empty<Super, &super_type>,
    .initialize = initialize_super,
    .repr = super_repr,
    .get_attribute = get_super_attribute,
    .descriptor_get = bind_super,
}};

}  // namespace eml::rt
