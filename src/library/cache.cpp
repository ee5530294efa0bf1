#include "library/cache.h"

#include "library/library.h"
#include "runtime/containers.h"
#include "runtime/object_model.h"
#include "runtime/prelude.h"

namespace eml::rt {
namespace {

struct Cache : Object {
  static constexpr int64_t kUnbounded = -1;

  Ref function;
  Ref results;  // a Dict from cache_key() to the result, least recently used first
  int64_t limit = kUnbounded;
  int64_t hits = 0;
  int64_t misses = 0;
  bool typed = false;

  void traverse(Visitor visitor) {
    visitor(function);
    visitor(results);
  }
};

// A lone int or str is its own key, so f(1) and f(1.0) are separate entries, as in CPython.
Ref cache_key(const Cache* cache, const Args& arguments) {
  const size_t keywords = keyword_count(arguments);
  if (keywords == 0 && !cache->typed) {
    const Value first = arguments.count == 1 ? arguments[0] : Value::absent();
    if (first.is_small() || first.is_exactly<Str>() || first.is_exactly<BigInt>()) return first;
    return make_tuple({arguments.values, arguments.count});
  }
  const Ref parts = make_list({arguments.values, arguments.count});
  // No program can pass this as an argument by accident.
  if (keywords != 0) list_append(parts.as<List>(), &native_gap);
  for (size_t i = 0; i < keywords; ++i) {
    list_append(parts.as<List>(), keyword_name(arguments, i));
    list_append(parts.as<List>(), keyword_value(arguments, i));
  }
  for (size_t i = 0; cache->typed && i < arguments.count + keywords; ++i)
    list_append(parts.as<List>(), type_of(arguments[i]));
  return tuple_from(parts);
}

// The stored result, or Value::exhausted() after setting `key`.
Ref cache_lookup(Cache* cache, const Args& arguments, Ref& key) {
  auto* results = cache->results.as<Dict>();
  DictEntry* entry = nullptr;
  if (cache->limit != 0) {
    key = cache_key(cache, arguments);
    entry = EML_TRY(dict_find(results, key, EML_TRY(hash_of(key))));
  }
  if (entry == nullptr) {
    ++cache->misses;
    return exhausted();
  }
  ++cache->hits;
  Ref result = entry->value;
  if (cache->limit != Cache::kUnbounded) move_entry_to_end(results, entry);
  if (state.hooks.on_cache_hit != nullptr) state.hooks.on_cache_hit(cache->function, arguments, result);
  return result;
}

Status cache_store(Cache* cache, Value key, Value result) {
  if (cache->limit == 0) return Ok{};
  auto* results = cache->results.as<Dict>();
  const int64_t hash = EML_TRY(hash_of(key));
  // A recursive call may have stored it meanwhile.
  if (DictEntry* entry = EML_TRY(dict_find(results, key, hash))) {
    if (cache->limit == Cache::kUnbounded) replace(entry->value, retain(result));
    return Ok{};
  }
  dict_insert_new(results, key, hash, result);
  if (cache->limit != Cache::kUnbounded && results->size > cache->limit) {
    dict_remove(results, &results->entries[first_entry_position(results)]);
  }
  return Ok{};
}

Ref call_cached(Value self, const Args& arguments) {
  auto* cache = self.as<Cache>();
  Ref key;
  Ref result = cache_lookup(cache, arguments, key);
  if (!result->is_exhausted()) return result;
  result = EML_TRY(call(cache->function, arguments));
  EML_TRY(cache_store(cache, key, result));
  return result;
}

Ref new_cache(Value function, int64_t limit, bool typed) {
  if (type_of(function)->spec.call == nullptr) return raise(type_error, {"the first argument must be callable"});
  Ref result = Ref::adopt(allocate<Cache>(cache_type));
  auto* cache = result.as<Cache>();
  cache->function = function;
  cache->results = make_dict();
  cache->limit = limit;
  cache->typed = typed;
  EML_TRY(copy_function_attributes(result, function));
  return result;
}

Ref construct_cache(Type* /*type*/, const Args& arguments) {
  const auto [function, limit, typed] =
      EML_TRY(parse_arguments(arguments, {"lru_cache", 3}, {"user_function", "maxsize", "typed"}));
  const int64_t most =
      limit.is_none() ? Cache::kUnbounded : std::max<int64_t>(0, EML_TRY(to_offset(limit, &overflow_error)));
  return new_cache(function, most, EML_TRY(is_truthy(typed)));
}

Ref limit_of(const Cache* cache) { return cache->limit == Cache::kUnbounded ? none() : make_int(cache->limit); }

Ref cache_info(const Args& arguments) {
  const auto* cache = arguments[0].as<Cache>();
  const Ref functools = EML_TRY(state.hooks.import_module("functools"));
  return call_method(
      functools, EML_NAME("_cache_info"),
      {make_int(cache->hits), make_int(cache->misses), limit_of(cache), make_int(cache->results.as<Dict>()->size)});
}

Ref cache_clear(const Args& arguments) {
  auto* cache = arguments[0].as<Cache>();
  cache->hits = cache->misses = 0;
  dict_clear(cache->results.as<Dict>());
  return none();
}

Ref cache_parameters(const Args& arguments) {
  Ref parameters = make_dict();
  dict_set_str(parameters.as<Dict>(), EML_NAME("maxsize"), limit_of(arguments[0].as<Cache>()));
  dict_set_str(parameters.as<Dict>(), EML_NAME("typed"), Value::boolean(arguments[0].as<Cache>()->typed));
  return parameters;
}

constexpr MethodDef kCacheMethods[] = {
    {"cache_clear", cache_clear, Convention::NoArguments},
    {"cache_info", cache_info, Convention::NoArguments},
    {"cache_parameters", cache_parameters, Convention::NoArguments},
};

}  // namespace

Status copy_function_attributes(Value wrapper, Value wrapped) {
  for (Str* name : {EML_NAME("__module__"), EML_NAME("__name__"), EML_NAME("__qualname__"), EML_NAME("__doc__")}) {
    const Ref value = find_attribute(wrapped, name);
    // Native functions have no documentation to copy.
    if (!value && name == EML_NAME("__doc__") && catch_exception(native_gap)) continue;
    if (!value) return Failure{};
    if (!value->is_exhausted()) EML_TRY(set_attribute(wrapper, name, value));
  }
  if (type_of(wrapped)->spec.has_dict || wrapped.is<BoundMethod>() ||
      (wrapped.is<Type>() && wrapped.as<Type>()->is_class)) {
    const Ref attributes =
        wrapped.is<Instance>() ? own_attributes(wrapped) : EML_TRY(find_attribute(wrapped, EML_NAME("__dict__")));
    if (!attributes->is_exhausted()) {
      EML_TRY(dict_update(wrapper, attributes, [](Value target, Value name, Value value) -> Status {
        if (name.is<Str>() && type_of(target)->spec.has_dict) store_own_attribute(target, name.as<Str>(), value);
        return Ok{};
      }));
    }
  }
  return set_attribute(wrapper, EML_NAME("__wrapped__"), wrapped);
}

Ref make_cache(Value function) { return new_cache(function, Cache::kUnbounded, false); }

constinit Type cache_type{{
    .name = "functools._lru_cache_wrapper",
    .methods = table_of<kCacheMethods>,
    .dispose = dispose_as<Cache>,
    .traverse = traverse_as<Cache>,
    .construct = construct_cache,
    .call = call_cached,
    .descriptor_get = bind_as_method,
    .has_dict = true,
}};

}  // namespace eml::rt
