#include <deque>

#include "library/system/system_call.h"
#include "library/threads/lock.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

struct Queue : Object {
  std::deque<Ref> items;
  Lock emptiness;  // getters wait on it, and each put() lets one through

  void traverse(Visitor visitor) {
    for (Ref& item : items) visitor(item);
  }
  void wake_getter() {
    if (!items.empty() && emptiness.is_held()) emptiness.release();
  }
};

extern constinit Type queue_type;

Type& empty_error() {
  static Type* const type = make_error_class("_queue", "Empty", {&exception_type});
  return *type;
}

Ref put_item(Value self, Value item) {
  self.as<Queue>()->items.emplace_back(item);
  self.as<Queue>()->wake_getter();
  return none();
}

Ref put(const Args& arguments) {
  const auto given = EML_TRY(parse_arguments(arguments.after_first(), {"put", 1}, {"item", "block", "timeout"}));
  return put_item(arguments[0], given[0]);
}

Ref put_now(const Args& arguments) {
  return put_item(arguments[0], EML_TRY(parse_arguments(arguments.after_first(), {"put_nowait", 1}, {"item"}))[0]);
}

Ref take_item(Value self, Nanoseconds timeout) {
  auto* queue = self.as<Queue>();
  if (queue->items.empty()) {
    const Deadline deadline(timeout);
    while (queue->items.empty()) {
      if (!EML_TRY(queue->emptiness.acquire(deadline.left()))) return raise_with(empty_error(), Value::absent());
    }
  }
  Ref item = std::move(queue->items.front());
  queue->items.pop_front();
  queue->wake_getter();
  return item;
}

Ref get(const Args& arguments) {
  const auto [block, given] = EML_TRY(parse_arguments(arguments.after_first(), {"get"}, {"block", "timeout"}));
  const Nanoseconds timeout = EML_TRY(optional_flag(block, true)) ? EML_TRY(to_timeout(given)) : 0;
  if (timeout < 0 && !is_absent_or_none(given)) return raise(value_error, {"'timeout' must be a non-negative number"});
  return take_item(arguments[0], timeout);
}

Ref construct_queue(Type* type, const Args& arguments) {
  if (type->spec.initialize == nullptr && (arguments.count != 0 || keyword_count(arguments) != 0)) {
    return raise(type_error,
                 {"SimpleQueue() takes no ", arguments.count != 0 ? "positional" : "keyword", " arguments"});
  }
  return Ref::adopt(allocate_as<Queue>(queue_type, type));
}

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kMethods[] = {
    {"put", put},
    {"put_nowait", put_now},
    {"get", get},
    {"get_nowait", [](const Args& arguments) { return take_item(arguments[0], 0); }, kNone},
    {"empty", [](const Args& arguments) { return make_bool(arguments[0].as<Queue>()->items.empty()); }, kNone},
    {"qsize", [](const Args& arguments) { return make_int(std::ssize(arguments[0].as<Queue>()->items)); }, kNone},
    kClassGetItem,
};

constinit Type queue_type{{
    .name = "_queue.SimpleQueue",
    .subclassable = true,
    .methods = table_of<kMethods>,
    .dispose = dispose_as<Queue>,
    .traverse = traverse_as<Queue>,
    .construct = construct_queue,
    .has_weak_references = true,
}};

Status populate(Module* module) {
  add_type_to_module(module, queue_type);
  add_type_to_module(module, empty_error());
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef queue_module{"_queue", {}, populate};

}  // namespace eml::rt
