#include "vm/objects/traceback.h"

#include "runtime/core/prelude.h"
#include "vm/machine.h"

namespace eml::vm {
namespace {

Ref make_traceback(Ref next, Value frame, int32_t last_byte) {
  auto* traceback = rt::allocate<Traceback>(traceback_type);
  traceback->next = std::move(next);
  traceback->frame = frame;
  traceback->last_byte = last_byte;
  return Ref::adopt(traceback);
}

Status set_next(Value self, Value next) {
  if (next.is_absent()) return raise(rt::type_error, {"can't delete tb_next attribute"});
  if (!next.is_none() && !is_traceback(next))
    return raise(rt::type_error, {"expected traceback object, got '", rt::type_name(next), "'"});
  for (Value link = next; is_traceback(link); link = link.as<Traceback>()->next) {
    if (link == self) return raise(rt::value_error, {"traceback loop detected"});
  }
  self.as<Traceback>()->next = next.is_none() ? Ref() : Ref(next);
  return Ok{};
}

Ref construct(Type* /*type*/, const Args& arguments) {
  const auto [next, frame, last, line] =
      EML_TRY(rt::parse_arguments(arguments, {"traceback", 4}, {"tb_next", "tb_frame", "tb_lasti", "tb_lineno"}));
  if (rt::type_of(frame) != &frame_type)
    return rt::raise_bad_argument("traceback", "argument 'tb_frame'", "frame", frame);
  const auto last_byte = static_cast<int32_t>(EML_TRY(rt::to_int64(last)));
  const auto line_number = static_cast<int32_t>(EML_TRY(rt::to_int64(line)));
  if (!next.is_none() && !is_traceback(next))
    return raise(rt::type_error, {"expected traceback object or None, got '", rt::type_name(next), "'"});
  Ref made = make_traceback(next.is_none() ? Ref() : Ref(next), frame, last_byte);
  made.as<Traceback>()->line = line_number;
  return made;
}

Ref get_line(Value self) {
  const auto* traceback = self.as<Traceback>();
  if (traceback->line != -1) return rt::make_int(traceback->line);
  const uint32_t line = span_of(traceback).line;
  return line != 0 ? rt::make_int(line) : rt::none();
}

constexpr rt::PropertyDef kProperties[] = {
    {"tb_next", rt::get_member_of<&Traceback::next>, set_next},
    {"tb_frame", rt::get_member_of<&Traceback::frame>},
    {"tb_lasti", [](Value self) { return rt::make_int(self.as<Traceback>()->last_byte); }},
    {"tb_lineno", get_line},
};

constexpr rt::MethodDef kMethods[] = {
    {"__dir__",
     [](const Args& /*arguments*/) {
       const Value names[] = {EML_NAME("tb_frame"), EML_NAME("tb_next"), EML_NAME("tb_lasti"), EML_NAME("tb_lineno")};
       return rt::make_list(names);
     },
     rt::Convention::NoArguments},
};

// The inner frames go first.
void dispose_traceback(Object* self) {
  static_cast<Traceback*>(self)->next = {};
  rt::dispose_as<Traceback>(self);
}

}  // namespace

constinit Type traceback_type{{
    .name = "traceback",
    .methods = rt::table_of<kMethods>,
    .properties = rt::table_of<kProperties>,
    .dispose = dispose_traceback,
    .traverse = rt::traverse_as<Traceback>,
    .construct = construct,
}};

SourceSpan span_of(const Traceback* traceback) {
  const std::vector<SourceSpan>& spans = spans_of(traceback->code());
  const auto index = static_cast<size_t>(traceback->last_byte / 2);
  return traceback->last_byte >= 0 && index < spans.size() ? spans[index] : SourceSpan{};
}

void extend_traceback(rt::Exception* exception, FrameObject* frame, size_t position) {
  exception->traceback = make_traceback(exception->traceback, frame, 2 * static_cast<int32_t>(position));
}

void add_traceback(Frame* frame) noexcept {
  const Instruction* position = position_of(frame);
  if (frame->code->is_hidden || position->has(Instruction::kOfConsumer)) return;
  try {
    extend_traceback(state.exception.as<rt::Exception>(), object_of(frame), frame->code->index_of(position));
  } catch (const std::bad_alloc&) {
    return;  // the exception matters more than this line of its history
  }
}

bool is_traceback(Value value) { return value.is_object() && value.object()->type == &traceback_type; }

}  // namespace eml::vm
