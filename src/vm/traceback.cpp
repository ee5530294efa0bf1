#include "vm/traceback.h"

#include "runtime/native.h"
#include "translate/translate.h"

namespace eml::vm {
namespace {

struct Traceback : Object {
  Ref inner;
  Ref variables;
  const Code* code = nullptr;
  uint32_t offset = 0;

  void traverse(rt::Visitor visitor) {
    visitor(inner);
    visitor(variables);
  }
};

constexpr rt::PropertyDef kProperties[] = {
    {"tb_next", [](Value self) { return rt::or_none(self.as<Traceback>()->inner); }},
    {"tb_lineno",
     [](Value self) { return rt::make_int(locate(self.as<Traceback>()->code, self.as<Traceback>()->offset).line); }},
};

constinit Type traceback_type{{
    .name = "traceback",
    .properties = rt::table_of<kProperties>,
    .dispose = rt::dispose_as<Traceback>,
    .traverse = rt::traverse_as<Traceback>,
}};

std::string_view lasting_text(Str* name) {
  return name->is_ascii() ? name->bytes()
                          : rt::keep_forever(rt::make_bytes(rt::to_utf8(name))).as<rt::Bytes>()->bytes();
}

}  // namespace

void add_traceback(const Code* code, const Instruction* instruction) noexcept {
  auto* exception = state.exception.as<rt::Exception>();
  try {
    auto* traceback = rt::allocate<Traceback>(traceback_type);
    traceback->code = code;
    traceback->offset = code->origins[code->index_of(instruction)].offset;
    traceback->inner = std::move(exception->traceback);
    exception->traceback = Ref::adopt(traceback);
  } catch (const std::bad_alloc&) {
    return;  // the exception matters more than this line of its history
  }
}

void keep_in_traceback(std::span<const Value> variables) noexcept {
  const Value traceback = state.exception.as<rt::Exception>()->traceback;
  try {
    if (is_traceback(traceback)) traceback.as<Traceback>()->variables = rt::make_tuple(variables);
  } catch (const std::bad_alloc&) {
    return;  // they go a little early
  }
}

Location locate(const Code* code, uint32_t offset) {
  const Source& source = code->program->source;
  return {source.name(), lasting_text(code->name), source.line_of(offset), code->program};
}

bool is_traceback(Value value) { return rt::type_of(value) == &traceback_type; }

std::vector<Location> traceback_of(Value exception) {
  std::vector<Location> locations;
  for (Value link = exception.as<rt::Exception>()->traceback; is_traceback(link); link = link.as<Traceback>()->inner) {
    const auto* traceback = link.as<Traceback>();
    if (!traceback->code->is_library) locations.push_back(locate(traceback->code, traceback->offset));
  }
  return locations;
}

}  // namespace eml::vm
