// Python's frame objects, which are made only on demand.
#include <algorithm>

#include "runtime/core/prelude.h"
#include "vm/interpreter/thread_state.h"
#include "vm/objects/generator.h"
#include "vm/objects/traceback.h"

namespace eml::vm {
namespace {

FrameObject* self_of(Value self) { return self.as<FrameObject>(); }

// The generator that a frame is inside, or null.
Generator* generator_of(const FrameObject* object) {
  if (!object->is_in_generator || object->is_detached()) return nullptr;
  return reinterpret_cast<Generator*>(reinterpret_cast<char*>(object->frame + 1) - sizeof(Generator));
}

std::span<Value> own_variables(FrameObject* object) {
  return {object->own.registers(),
          object->is_detached() ? static_cast<size_t>(object->code.as<Code>()->variable_count) : 0};
}

FrameObject* allocate_frame_object(Function* function, Code* code) {
  auto* object = rt::allocate<FrameObject>(frame_type, static_cast<size_t>(code->variable_count) * sizeof(Value));
  object->code = code;
  object->function = function;
  return object;
}

void dispose_frame(Object* self) {
  auto* object = static_cast<FrameObject*>(self);
  EML_ASSERT(object->frame == nullptr || object->is_detached());
  const std::span<Value> variables = own_variables(object);
  release_registers(variables.data(), variables.data() + variables.size());
  object->~FrameObject();
}

Ref get_back(Value self) {
  FrameObject* object = self_of(self);
  if (object->is_detached()) return rt::or_none(object->back);
  const Generator* generator = generator_of(object);
  Frame* caller = generator == nullptr || generator->is_running() ? visible_caller(object->frame) : nullptr;
  return caller != nullptr ? Ref(object_of(caller)) : rt::none();
}

Ref get_globals(Value self) { return self_of(self)->function.as<Function>()->globals; }

Ref get_line(Value self) { return rt::make_int(line_of(self_of(self)->frame)); }

Status set_trace(Value self, Value function) {
  FrameObject* object = self_of(self);
  if (!object->trace && !object->is_starting) object->traced_line = line_of(object->frame);
  object->trace = function.is_none() ? Value::absent() : function;
  return Ok{};
}

template <bool FrameObject::* Flag>
constexpr rt::PropertyDef flag_property(std::string_view name) {
  return {name, [](Value self) { return rt::make_bool(self_of(self)->*Flag); },
          [](Value self, Value value) -> Status {
            if (!value.is_bool()) return raise(rt::type_error, {"attribute value type must be bool"});
            self_of(self)->*Flag = value.is_true();
            return Ok{};
          }};
}

Ref clear(const Args& arguments) {
  FrameObject* object = self_of(arguments[0]);
  if (!object->is_detached()) {
    Generator* generator = generator_of(object);
    if (generator == nullptr || generator->is_running())
      return raise(rt::runtime_error, {"cannot clear an executing frame"});
    if (generator->has_started()) return raise(rt::runtime_error, {"cannot clear a suspended frame"});
    const Ref held = generator;
    EML_TRY(generator->type->spec.finalize(generator));
    abandon(generator);
  }
  object->is_cleared = true;
  object->trace = {};
  object->extra_locals = {};
  object->overwritten = {};
  const std::span<Value> variables = own_variables(object);
  release_registers(variables.data(), variables.data() + variables.size());
  return rt::none();
}

Ref repr_frame(Value self) {
  const Frame* frame = self_of(self)->frame;
  const Ref file = EML_TRY(rt::repr_of(frame->code->filename));
  return rt::make_str(rt::join_pieces({"<frame at ", rt::address_text(self), ", file ", file.as<Str>(), ", line ",
                                       line_of(frame), ", code ", frame->code->name.as<Str>(), ">"}));
}

constexpr rt::MethodDef kMethods[] = {{"clear", clear, rt::Convention::NoArguments}};

constexpr rt::PropertyDef kProperties[] = {
    {"f_back", get_back},
    {"f_code", [](Value self) -> Ref { return visible_code(self_of(self)->code.as<Code>()); }},
    {"f_globals", get_globals},
    {"f_builtins", [](Value self) -> Ref { return rt::builtins_of(get_globals(self).as<Dict>()); }},
    {"f_locals", [](Value self) { return locals_view(self_of(self)); }},
    {"f_lineno", get_line,
     [](Value /*self*/, Value /*line*/) -> Status { return rt::raise_gap({"jumping by assignment to f_lineno"}); }},
    {"f_lasti",
     [](Value self) {
       const Frame* frame = self_of(self)->frame;
       return rt::make_int(2 * static_cast<int64_t>(frame->code->index_of(position_of(frame))));
     }},
    {"f_generator",
     [](Value self) {
       const Generator* generator = generator_of(self_of(self));
       return generator != nullptr ? Ref(generator) : rt::none();
     }},
    {"f_trace", rt::get_member_of<&FrameObject::trace>, set_trace},
    flag_property<&FrameObject::traces_lines>("f_trace_lines"),
    flag_property<&FrameObject::traces_opcodes>("f_trace_opcodes"),
};

}  // namespace

constinit Type frame_type{{
    .name = "frame",
    .methods = rt::table_of<kMethods>,
    .properties = rt::table_of<kProperties>,
    .dispose = dispose_frame,
    .traverse = rt::traverse_as<FrameObject>,
    .repr = repr_frame,
}};

void FrameObject::traverse(rt::Visitor visitor) {
  for (Ref* part : {&function, &back, &trace, &extra_locals, &overwritten}) visitor(*part);
  for (Value& variable : own_variables(this)) visitor(variable);
}

void FrameObject::detach_empty() {
  own = {nullptr, function.as<Function>(), code.as<Code>(), frame->position, nullptr, this};
  frame = &own;
  for (Value& variable : own_variables(this)) variable = Value::absent();
}

FrameObject* object_of(Frame* frame) {
  if (frame->object != nullptr) return frame->object;
  reveal(frame);
  FrameObject* object = allocate_frame_object(frame->function, frame->code);
  object->frame = frame;
  object->is_in_generator = frame->code->has(kSuspends) &&
                            std::none_of(ThreadState::all().begin(), ThreadState::all().end(),
                                         [&](const ThreadState* thread) { return thread->has_on_stack(frame); });
  return frame->object = object;
}

Ref make_ended_frame(Function* function, Code* code, size_t position, std::span<const Ref> variables) {
  EML_ASSERT(std::ssize(variables) == code->variable_count);
  FrameObject* object = allocate_frame_object(function, code);
  object->own = {nullptr, function, code, &code->instructions[position], nullptr, object};
  object->frame = &object->own;
  std::transform(variables.begin(), variables.end(), object->own.registers(),
                 [](const Ref& kept) { return retain(kept); });
  return Ref::adopt(object);
}

void detach_frame_object(Frame* frame) noexcept {
  const Ref held = Ref::adopt(std::exchange(frame->object, nullptr));
  auto* object = held.as<FrameObject>();
  if (object->references == 1) {
    object->frame = nullptr;
    return;
  }
  const bool has_caller = !object->is_in_generator;
  object->detach_empty();
  Value* variable = frame->registers();
  for (Value& kept : own_variables(object)) kept = std::exchange(*variable++, Value::absent());
  try {
    if (Frame* caller = has_caller ? visible_frame() : nullptr) object->back = object_of(caller);
  } catch (const std::bad_alloc&) {
    return;  // f_back is then None
  }
}

}  // namespace eml::vm
