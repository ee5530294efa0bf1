// What functools.lru_cache makes of a function.
#include "library/collections/collections.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/protocols.h"
#include "runtime/core/hooks.h"
#include "runtime/core/plain_values.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

struct Cache : Object {
  static constexpr int64_t kUnbounded = -1;

  Ref function;
  Ref results;    // a Dict from cache_key() to the result, least recently used first
  Ref info_type;  // empty for that of functools
  int64_t limit = kUnbounded;
  int64_t hits = 0;
  int64_t misses = 0;
  bool typed = false;

  void traverse(Visitor visitor) {
    visitor(function);
    visitor(results);
    visitor(info_type);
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

// Finds the usual key of several ints and strs without making a tuple of them. Null if it cannot.
DictEntry* find_plain_arguments(const Dict* results, std::span<const Value> arguments) {
  for (const Value argument : arguments) {
    if (argument.is_object() && !argument.is_exactly<Str>()) return nullptr;
  }
  const int64_t hash = *hash_values(arguments);
  return probe_dict(results, hash, [&](const DictEntry& entry) {
    if (entry.hash != hash || !entry.key.is<Tuple>() || entry.key.as<Tuple>()->size != arguments.size()) return false;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (scalar_likeness(entry.key.as<Tuple>()->items()[i], arguments[i]) != Likeness::Equal) return false;
    }
    return true;
  });
}

Ref use_entry(Cache* cache, DictEntry* entry, const Args& arguments) {
  ++cache->hits;
  Ref result = entry->value;
  if (cache->limit != Cache::kUnbounded) move_entry_to_end(cache->results.as<Dict>(), entry);
  if (hooks.on_cache_hit != nullptr) hooks.on_cache_hit(cache->function, arguments, result);
  return result;
}

Status store_result(Cache* cache, Value key, int64_t hash, Value result) {
  auto* results = cache->results.as<Dict>();
  // A recursive call may have stored it meanwhile.
  if (DictEntry* entry = EML_TRY(dict_find(results, key, hash))) {
    if (cache->limit == Cache::kUnbounded) dict_overwrite(results, entry, result);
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
  auto* results = cache->results.as<Dict>();
  if (cache->limit == 0) {
    ++cache->misses;
    return call(cache->function, arguments);
  }
  if (arguments.count > 1 && arguments.names == nullptr && !cache->typed) {
    if (DictEntry* entry = find_plain_arguments(results, {arguments.values, arguments.count}))
      return use_entry(cache, entry, arguments);
  }
  const Ref key = cache_key(cache, arguments);
  const int64_t hash = key->is_small() ? hash_small(key->as_small()) : EML_TRY(hash_of(key));
  if (DictEntry* entry = EML_TRY(dict_find(results, key, hash))) return use_entry(cache, entry, arguments);
  ++cache->misses;
  Ref result = EML_TRY(call(cache->function, arguments));
  EML_TRY(store_result(cache, key, hash, result));
  return result;
}

Ref new_cache(Value function) {
  if (type_of(function)->spec.call == nullptr) return raise(type_error, {"the first argument must be callable"});
  Ref result = Ref::adopt(allocate<Cache>(cache_type));
  result.as<Cache>()->function = function;
  result.as<Cache>()->results = make_dict();
  return result;
}

Ref construct_cache(Type* /*type*/, const Args& arguments) {
  const auto [function, limit, typed, info_type] =
      EML_TRY(parse_arguments(arguments, {"lru_cache", 4}, {"user_function", "maxsize", "typed", "cache_info_type"}));
  Ref result = EML_TRY(new_cache(function));
  auto* cache = result.as<Cache>();
  if (!limit.is_none() && !has_index(limit)) return raise(type_error, {"maxsize should be integer or None"});
  if (!limit.is_none()) cache->limit = std::max<int64_t>(0, EML_TRY(to_offset(limit, &overflow_error)));
  cache->typed = EML_TRY(is_truthy(typed));
  cache->info_type = info_type;
  return result;
}

Ref limit_of(const Cache* cache) { return cache->limit == Cache::kUnbounded ? none() : make_int(cache->limit); }

Ref cache_info(const Args& arguments) {
  const auto* cache = arguments[0].as<Cache>();
  const Ref info_type = cache->info_type ? cache->info_type : EML_TRY(import_attribute("functools", "_CacheInfo"));
  return call(info_type, {make_int(cache->hits), make_int(cache->misses), limit_of(cache),
                          make_int(cache->results.as<Dict>()->size)});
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

// Like a function, it is its own copy. Positional arguments are ignored.
Ref copy_cache(const Args& arguments, std::string_view method) {
  EML_TRY(reject_keywords(arguments, method));
  return arguments[0];
}

constexpr MethodDef kCacheMethods[] = {
    {"cache_clear", cache_clear, Convention::NoArguments},
    {"cache_info", cache_info, Convention::NoArguments},
    {"cache_parameters", cache_parameters, Convention::NoArguments},
    {"__copy__", [](const Args& arguments) { return copy_cache(arguments, "__copy__"); }},
    {"__deepcopy__", [](const Args& arguments) { return copy_cache(arguments, "__deepcopy__"); }},
    reduce_method([](const Args& arguments) { return get_attribute(arguments[0], EML_NAME("__qualname__")); }),
};

}  // namespace

// It does the work of functools.update_wrapper itself, so that `@cold` imports nothing.
Ref make_cache(Value function) {
  Ref cache = EML_TRY(new_cache(function));
  for (const char* name : {"__module__", "__name__", "__qualname__", "__doc__", "__annotate__", "__type_params__"}) {
    const Ref value = EML_TRY(find_attribute(function, intern(name)));
    if (!value->is_exhausted()) EML_TRY(set_attribute(cache, intern(name), value));
  }
  const Ref attributes = EML_TRY(find_attribute(function, EML_NAME("__dict__")));
  if (!attributes->is_exhausted()) EML_TRY(dict_update(side_dict(cache->object(), true), attributes));
  EML_TRY(set_attribute(cache, EML_NAME("__wrapped__"), function));
  return cache;
}

constinit Type cache_type{{
    .name = "functools._lru_cache_wrapper",
    .methods = table_of<kCacheMethods>,
    .dispose = dispose_as<Cache>,
    .traverse = traverse_as<Cache>,
    .construct = construct_cache,
    .call = call_cached,
    .descriptor_get = bind_as_method,
    .has_dict = true,
    .has_weak_references = true,
}};

}  // namespace eml::rt
