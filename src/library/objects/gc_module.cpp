// `gc`. Objects have no generation here, so `collect` is always a full collection, whichever it is counted as.
#include <array>

#include "library/library.h"
#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"
#include "runtime/heap/collector.h"
#include "runtime/heap/heap_walk.h"
#include "runtime/object/own_attributes.h"

namespace eml::rt {
namespace {

constexpr int64_t kGenerations = 3;
constexpr int64_t kSaveAll = 32;

struct Controls {
  Ref callbacks = make_list();
  Ref garbage = make_list();
  std::array<int64_t, kGenerations> thresholds{2000, 10, 10};
  int64_t debug_flags = 0;
  int64_t generation = 0;  // what the collection under way was asked for
  std::array<int64_t, kGenerations> collections{};
  std::array<int64_t, kGenerations> collected{};
  int64_t frozen = 0;
  bool is_enabled = true;
};

Controls& controls() {
  static auto* const instance = new Controls;
  return *instance;
}

Ref make_counts(std::initializer_list<std::pair<std::string_view, int64_t>> counts) {
  Ref dict = make_dict();
  for (const auto& [name, count] : counts) dict_set_str(dict.as<Dict>(), intern(name), make_int(count));
  return dict;
}

void observe_collection(bool is_start, size_t collected) {
  controls().collections[controls().generation] += is_start ? 0 : 1;
  controls().collected[controls().generation] += static_cast<int64_t>(collected);
  const Ref callbacks = controls().callbacks;
  if (callbacks.as<List>()->size == 0) return;
  const CleanupScope scope;
  const Ref details =
      make_counts({{"generation", controls().generation}, {"collected", collected}, {"uncollectable", 0}});
  for (size_t i = 0; i < callbacks.as<List>()->size; ++i) {
    const Ref callback = callbacks.as<List>()->items[i];
    if (!call(callback, {intern(is_start ? "start" : "stop"), details}))
      report_cleanup_failure("calling GC callback", callback);
  }
}

bool is_hidden(const Object* object) { return object->type == &spill_type; }

void apply_controls() {
  collector.is_enabled = controls().is_enabled && controls().thresholds[0] != 0;
  collector.observer = observe_collection;
  collector.keep_dead = nullptr;
  if ((controls().debug_flags & kSaveAll) == 0) return;
  collector.keep_dead = [](Value object) {
    if (!is_hidden(object.object())) list_append(controls().garbage.as<List>(), object);
  };
}

template <bool IsEnabled>
Ref set_enabled(const Args& /*arguments*/) {
  controls().is_enabled = IsEnabled;
  apply_controls();
  return none();
}

Ref collect(const Args& arguments) {
  const auto [given] = EML_TRY(parse_arguments(arguments, {"collect"}, {"generation"}));
  const int64_t generation = given.is_absent() ? kGenerations - 1 : EML_TRY(to_int64(given));
  if (generation < 0 || generation >= kGenerations) return raise(value_error, {"invalid generation"});
  const int64_t outer = std::exchange(controls().generation, generation);
  const size_t count = collect_cycles();
  controls().generation = outer;
  return make_int(static_cast<int64_t>(count));
}

// A List of the objects that the collector visits, and that `wanted` accepts.
Ref objects_where(FunctionRef<bool(Object*)> wanted) {
  std::vector<Value> found;
  for_each_collectable([&](Object* object) {
    if (object->references != 0 && !is_hidden(object) && wanted(object)) found.emplace_back(object);
  });
  return make_list(found);
}

Ref all_objects() {
  return objects_where([](Object* /*object*/) { return true; });
}

Ref get_objects(const Args& arguments) {
  const auto [given] = EML_TRY(parse_arguments(arguments, {"get_objects"}, {"generation"}));
  const int64_t generation = is_absent_or_none(given) ? kGenerations - 1 : EML_TRY(to_int64(given));
  if (generation >= kGenerations) {
    return raise(value_error, {"generation parameter must be less than the number of available generations (3)"});
  }
  if (generation < -1) return raise(value_error, {"generation parameter cannot be negative"});
  return generation == kGenerations - 1 || generation == -1 ? all_objects() : make_list();
}

Ref get_referrers(const Args& arguments) {
  EML_TRY(reject_keywords(arguments, "get_referrers"));
  return objects_where([&](Object* object) {
    bool refers = false;
    for_each_referent(object, [&](Value referent) {
      for (size_t i = 0; i < arguments.count; ++i) refers |= referent == arguments[i];
    });
    return refers;
  });
}

Ref get_referents(const Args& arguments) {
  EML_TRY(reject_keywords(arguments, "get_referents"));
  std::vector<Value> found;
  for (const Value object : std::span(arguments.values, arguments.count)) {
    // The collector passes over numbers and constants, which the commonest containers can still show.
    if (object.is_exactly<List>() || object.is_exactly<Tuple>()) {
      const std::span<const Value> items = items_of(object);
      found.insert(found.end(), items.rbegin(), items.rend());
    } else if (type_of(object) == &dict_type) {
      size_t position = 0;
      while (const DictEntry* entry = object.as<Dict>()->next_entry(position)) {
        if (!entry->key.is_exactly<Str>()) found.push_back(entry->key);
        found.push_back(entry->value);
      }
    } else if (object.is_object() && is_collectable(object.object())) {
      for_each_referent(object.object(), [&](Value referent) { found.push_back(referent); });
    }
  }
  return make_list(found);
}

Ref set_threshold(const Args& arguments) {
  auto thresholds = controls().thresholds;
  for (size_t i = 0; i < arguments.count; ++i) thresholds[i] = EML_TRY(to_int64(arguments[i]));
  controls().thresholds = thresholds;
  apply_controls();
  return none();
}

Ref get_threshold(const Args& /*arguments*/) {
  const auto [young, middle, old] = controls().thresholds;
  return make_tuple({make_int(young), make_int(middle), make_int(old)});
}

Ref set_debug(const Args& arguments) {
  controls().debug_flags = EML_TRY(to_int64(arguments[0]));
  apply_controls();
  return none();
}

Ref get_stats(const Args& /*arguments*/) {
  Ref stats = make_list();
  for (int64_t generation = 0; generation < kGenerations; ++generation) {
    list_append(stats.as<List>(), make_counts({{"collections", controls().collections[generation]},
                                               {"collected", controls().collected[generation]},
                                               {"uncollectable", 0}}));
  }
  return stats;
}

// Freezing is a hint that keeps CPython's collector from writing to shared pages. Here it only counts.
template <bool IsFrozen>
Ref set_frozen(const Args& /*arguments*/) {
  controls().frozen = IsFrozen ? all_objects().as<List>()->size : 0;
  return none();
}

Ref is_tracked(const Args& arguments) {
  return make_bool(arguments[0].is_object() && is_collectable(arguments[0].object()) &&
                   type_of(arguments[0]) != &object_type);
}

Ref is_finalized(const Args& arguments) {
  const Value value = arguments[0];
  return make_bool(value.is_object() && has_side_record(value.object()) &&
                   side_record(value.object()).is_finalized != 0);
}

constexpr MethodDef of_none(std::string_view name, NativeFunction function) {
  return {name, function, Convention::NoArguments};
}

constexpr MethodDef kFunctions[] = {
    {"collect", collect},
    of_none("enable", set_enabled<true>),
    of_none("disable", set_enabled<false>),
    of_none("isenabled", [](const Args& /*arguments*/) { return make_bool(controls().is_enabled); }),
    of_none("freeze", set_frozen<true>),
    of_none("unfreeze", set_frozen<false>),
    of_none("get_freeze_count", [](const Args& /*arguments*/) { return make_int(controls().frozen); }),
    of_none("get_count",
            [](const Args& /*arguments*/) { return make_tuple({Value::small(0), Value::small(0), Value::small(0)}); }),
    of_none("get_debug", [](const Args& /*arguments*/) { return make_int(controls().debug_flags); }),
    of_one("set_debug", set_debug),
    of_none("get_threshold", get_threshold),
    {"set_threshold", set_threshold, Convention::Positional, 1, 3},
    of_none("get_stats", get_stats),
    {"get_objects", get_objects},
    {"get_referrers", get_referrers},
    {"get_referents", get_referents},
    of_one("is_tracked", is_tracked),
    of_one("is_finalized", is_finalized),
};

Status populate(Module* module) {
  controls() = {};
  apply_controls();
  add_to_module(module, "callbacks", controls().callbacks);
  add_to_module(module, "garbage", controls().garbage);
  constexpr std::pair<std::string_view, int64_t> kFlags[] = {{"DEBUG_STATS", 1},
                                                             {"DEBUG_COLLECTABLE", 2},
                                                             {"DEBUG_UNCOLLECTABLE", 4},
                                                             {"DEBUG_SAVEALL", kSaveAll},
                                                             {"DEBUG_LEAK", kSaveAll | 6}};
  for (const auto& [name, value] : kFlags) add_to_module(module, name, Value::small(value));
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef gc_module{"gc", kFunctions, populate};

}  // namespace eml::rt
