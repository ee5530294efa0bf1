#include "vm/tracing.h"

#include "runtime/arguments.h"
#include "vm/core.h"
#include "vm/function.h"
#include "vm/generator.h"
#include "vm/helpers.h"
#include "vm/traceback.h"

namespace eml::vm {
namespace {

const TraceSite* observed = nullptr;

// The last call that named its callee. `code` is null if that is not a plain function, as with a cache.
struct NamedCall {
  const TraceSite* site = nullptr;
  const Code* code = nullptr;
  bool is_wrapper = false;
};
NamedCall named_call;

// The site that holds the name by which `code` is being called, or null if the runtime is calling it.
const TraceSite* take_call_site(const Code* code, bool is_cached) {
  const NamedCall call = std::exchange(named_call, {});
  return call.code == code || (is_cached && call.is_wrapper) ? call.site : nullptr;
}

void note_call_site(const TraceSite& site, Value callee) {
  const bool is_function = callee.is_exactly<Function>();
  const bool is_wrapper =
      !is_function && !callee.is<Type>() && !callee.is<rt::Builtin>() && !rt::type_of(callee)->is_class;
  named_call = {&site, is_function ? callee.as<Function>()->code : nullptr, is_wrapper};
}

// The record is the naming site, followed for a cached function by the arguments.
Ref begin_call(const TraceSite& site, Observer::Values arguments) {
  const bool is_cold = site.detail == "cold";
  const TraceSite* call_site = take_call_site(site.code, is_cold);
  const TraceSite* naming = call_site != nullptr && !site.is_method ? call_site : &site;
  core.options.observer->on_call(naming->name, arguments, site.detail);
  return is_cold ? rt::make_tuple({disguise(naming), rt::make_tuple(arguments)}) : rt::make_tuple({disguise(naming)});
}

const std::string& name_in(Value record) { return undisguise<const TraceSite>(record.as<Tuple>()->items()[0])->name; }

void end_call(Value record, Value result) {
  if (record.as<Tuple>()->size == 2) {
    core.options.observer->on_cache_miss(name_in(record), record.as<Tuple>()->items()[1].as<Tuple>()->span());
  }
  core.options.observer->on_return(name_in(record), result);
}

}  // namespace

Ref helper::trace(const Args& arguments) {
  using enum TraceSite::Event;
  const TraceSite& site = *undisguise<const TraceSite>(arguments[0]);
  Observer& observer = *core.options.observer;
  observed = &site;
  switch (site.event) {
    case Def: observer.on_def(site.name, site.names, site.detail); break;
    case Class: observer.on_class(site.name, site.names); break;
    case Assign: observer.on_assign(site.name, arguments[1], site.declares); break;
    case Bind: observer.on_bind(site.name, arguments[1]); break;
    case ClassWrite:
      if (arguments[1].is<Type>()) {
        observer.on_class_write(std::string(arguments[1].as<Type>()->spec.name) + "." + site.name, arguments[2]);
      }
      break;
    case Augment: observer.on_augment(site.name, site.detail, arguments[1]); break;
    case Sum: observer.on_sum(site.name, arguments[1].as_small(), arguments[2]); break;
    case CallSite: note_call_site(site, arguments[1]); break;
    case Call: return begin_call(site, {arguments.values + 1, arguments.count - 1});
    case Return: end_call(arguments[1], arguments[2]); break;
    case Unwind: observer.on_unwind(name_in(arguments[1])); break;
    case Yield: observer.on_yield(name_in(arguments[1]), arguments[2]); break;
    case Resume: observer.on_resume(name_in(arguments[1])); break;
    case Delete: observer.on_delete(site.name); break;
    case Import: observer.on_import(site.name); break;
  }
  return Value::none();
}

void report_cache_hit(Value function, const Args& arguments, Value result) {
  if (!function.is_exactly<Function>() || function.as<Function>()->code->is_library) return;
  const Code* code = function.as<Function>()->code;
  const TraceSite* site = take_call_site(code, true);
  core.options.observer->on_cache_hit(site != nullptr ? site->name : rt::to_utf8(code->name),
                                      {arguments.values, arguments.count + rt::keyword_count(arguments)}, result);
}

Location observed_location() { return observed != nullptr ? locate(observed->code, observed->offset) : Location{}; }

std::span<const std::string> observed_parameters() { return observed->names; }

std::optional<std::string> describe_without_address(Value value) {
  if (value.is_exactly<Function>()) return rt::join_pieces({"<function ", value.as<Function>()->code->name, ">"});
  if (value.is_exactly<Generator>())
    return rt::join_pieces({"<generator object ", value.as<Generator>()->code->name, ">"});
  return std::nullopt;
}

}  // namespace eml::vm
