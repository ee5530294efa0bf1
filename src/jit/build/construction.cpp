// Calls of classes, and of the built-in `__new__` methods.
#include "jit/build/builder.h"
#include "runtime/object/object_model.h"
#include "vm/interpreter/calls.h"

namespace eml::jit {

Node* Builder::new_instance(Node* callee, Type* type) {
  rt::Shape* shape = rt::first_shape(type);
  if (shape->capacity > kMostParts || type->spec.finalize != nullptr || !assume_attribute(type, EML_NAME("__new__")) ||
      !assume_attribute(type, EML_NAME("__del__")))
    return nullptr;
  rt::Instance* model = nullptr;
  Recipe recipe = recipe_for("instance", kInstance, *type, shape->capacity, &model);
  model->attributes.shape = shape;
  recipe.also_counted = type;
  return make_new(std::move(recipe), std::vector<Node*>(shape->capacity, absent()), callee);
}

void Builder::construct(Node* callee, Type* type, const Arguments& arguments) {
  if (arguments.names == nullptr && arguments.values.size() <= kMostParts && can_make_exception(type))
    return finish_call(new_exception(type, arguments.values));
  if (!type->is_class) return attempt_conversion(type, arguments);
  const vm::Function* initializer = vm::plain_initializer(type);
  const bool only_creates = type->spec.initialize == nullptr && !creator_of(type).is_absent() &&
                            type->type->spec.call == rt::type_type.spec.call;
  if ((initializer == nullptr && !only_creates) || instruction().opcode() != Opcode::Call ||
      !assume_attribute(type, EML_NAME("__init__")) || !assume_attribute(type->type, EML_NAME("__call__")))
    return;
  if (type->type->is_class) check(holds(callee, kTypeField, type->type));
  if (only_creates) return create(callee, type, arguments);
  if (initializer->code->positional_count == 0) return;  // the instance is to be its first parameter
  if (Node* instance = new_instance(callee, type))
    call_function(constant_target(initializer), arguments.after(instance), Continuation::Construct);
}

void Builder::create(Node* callee, Type* type, const Arguments& arguments) {
  // A metaclass may have its own way of finding the method.
  const bool is_found_plainly =
      type->type->spec.get_attribute == rt::type_type.spec.get_attribute &&
      rt::find_in_type(type->type, EML_NAME("__new__")) != nullptr &&
      rt::type_of(*rt::find_in_type(type->type, EML_NAME("__new__")))->spec.descriptor_set == nullptr;
  if (!is_found_plainly || !assume_attribute(type, EML_NAME("__new__")) ||
      !assume_attribute(type->type, EML_NAME("__new__")) || !assume_attribute(type->type, EML_NAME("__getattribute__")))
    return;
  call_function(constant_target(creator_of(type)), arguments.after(callee), Continuation::Create);
}

// The arguments are the owner, the class to make, and the rest.
void Builder::attempt_new(const Type* owner, const Arguments& arguments) {
  const size_t count = arguments.values.size();
  const std::optional<Value> known = count >= 2 ? known_value(arguments.values[1]) : std::nullopt;
  Type* type = known && known->is<Type>() ? known->as<Type>() : nullptr;
  if (type == nullptr || !type->is_class || rt::builtin_base_of(type) != owner) return;
  if (owner == &rt::object_type && count == 2 && !type->is_abstract) {
    if (Node* instance = new_instance(arguments.values[1], type)) finish_call(instance);
    return;
  }
  const Node* items = root_of(arguments.values.back());
  if (owner != &rt::tuple_type || count != 3 || !items->is(Op::New) || items->types != kTuple ||
      type->spec.finalize != nullptr || !assume_attribute(type, EML_NAME("__del__")))
    return;
  rt::Tuple* model = nullptr;
  Recipe recipe = recipe_for("record", kOtherObject, *type, items->inputs.size(), &model);
  model->exact = rt::Kind::Other;
  model->size = static_cast<uint32_t>(items->inputs.size());
  recipe.also_counted = type;
  finish_call(make_new(std::move(recipe), {items->inputs.begin(), items->inputs.end()}, arguments.values[1]));
}

}  // namespace eml::jit
