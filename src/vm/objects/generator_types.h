#pragma once

#include "runtime/core/native.h"
#include "vm/objects/generator.h"

// The parts that the types of generators, coroutines and asynchronous generators share.
namespace eml::vm {

// The item, or StopIteration with the returned value.
Ref item_or_stop(Answer answer);
// From the arguments of a `throw`. The form with several warns, in the name of `method` unless that is empty.
Ref exception_to_throw(const Args& arguments, std::string_view method);

Ref refuse_pickling(const Args& arguments);
inline constexpr rt::MethodDef kRefusesPickling{"__reduce__", refuse_pickling, rt::Convention::NoArguments};

Status set_text(Ref& field, std::string_view name, Value value);
inline constexpr rt::PropertyDef kGeneratorName{
    "__name__", rt::get_member_of<&Generator::name>,
    [](Value self, Value value) { return set_text(self.as<Generator>()->name, "__name__", value); }};
inline constexpr rt::PropertyDef kGeneratorQualifiedName{
    "__qualname__", rt::get_member_of<&Generator::qualified_name>,
    [](Value self, Value value) { return set_text(self.as<Generator>()->qualified_name, "__qualname__", value); }};

Ref get_running(Value self);
Ref get_suspended(Value self);
Ref get_frame(Value self);
Ref get_code(Value self);
Ref get_delegate(Value self);
Ref repr_generator(Value self);
Status finalize_generator(Value self);
void dispose_generator(Object* self);

constexpr rt::TypeSpec generator_spec(std::string_view name, std::span<const rt::MethodDef> (*methods)(),
                                      std::span<const rt::PropertyDef> (*properties)()) {
  return {.name = name,
          .kind = rt::Kind::Generator,
          .methods = methods,
          .properties = properties,
          .dispose = dispose_generator,
          .traverse = rt::traverse_as<Generator>,
          .finalize = finalize_generator,
          .repr = repr_generator,
          .has_weak_references = true};
}

}  // namespace eml::vm
