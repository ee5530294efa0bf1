#include "vm/interpreter/tracing.h"

#include <deque>

#include "runtime/core/arguments.h"
#include "vm/bytecode/helpers.h"
#include "vm/interpreter/core.h"
#include "vm/objects/function.h"
#include "vm/objects/generator.h"
#include "vm/objects/traceback.h"

namespace eml::vm {
namespace {

const TraceSite* observed = nullptr;

template <class Site>
std::deque<Site>& sites() {
  static auto* const all = new std::deque<Site>;
  return *all;
}

template <class Site>
int32_t add_site(Site site) {
  sites<Site>().push_back(std::move(site));
  return static_cast<int32_t>(sites<Site>().size()) - 1;
}

const TraceSite& site_numbered(Value number) { return sites<TraceSite>()[static_cast<size_t>(number.as_small())]; }

// The last call that named its callee. `code` is null if that is not a plain function, as with a cache.
struct NamedCall {
  Value site;  // its number
  const Code* code = nullptr;
  bool is_wrapper = false;
};
NamedCall named_call;

// The site that holds the name by which `code` is being called, or absent if the runtime is calling it.
Value take_call_site(const Code* code, bool is_cached) {
  const NamedCall call = std::exchange(named_call, {});
  return call.code == code || (is_cached && call.is_wrapper) ? call.site : Value::absent();
}

void note_call_site(Value site, Value callee) {
  const bool is_function = callee.is_exactly<Function>();
  const bool is_wrapper =
      !is_function && !callee.is<Type>() && !callee.is<rt::Builtin>() && !rt::type_of(callee)->is_class;
  named_call = {site, is_function ? visible_code(callee.as<Function>()->code) : nullptr, is_wrapper};
}

// The record is the naming site, followed for a cached function by the arguments.
Ref begin_call(Value number, Observer::Values arguments) {
  const TraceSite& site = site_numbered(number);
  const bool is_cold = site.detail == "cold";
  const Value call_site = take_call_site(site.code.as<Code>(), is_cold);
  const Value naming = !call_site.is_absent() && !site.is_method ? call_site : number;
  core.options.observer->on_call(site_numbered(naming).name, arguments, site.detail);
  return is_cold ? rt::make_tuple({naming, rt::make_tuple(arguments)}) : rt::make_tuple({naming});
}

const std::string& name_in(Value record) { return site_numbered(record.as<Tuple>()->items()[0]).name; }

void end_call(Value record, Value result) {
  if (record.as<Tuple>()->size == 2) {
    core.options.observer->on_cache_miss(name_in(record), record.as<Tuple>()->items()[1].as<Tuple>()->span());
  }
  core.options.observer->on_return(name_in(record), result);
}

}  // namespace

Ref helper::trace(const Args& arguments) {
  using enum TraceSite::Event;
  const TraceSite& site = site_numbered(arguments[0]);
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
    case CallSite: note_call_site(arguments[0], arguments[1]); break;
    case Call: return begin_call(arguments[0], {arguments.values + 1, arguments.count - 1});
    case Return: end_call(arguments[1], arguments[2]); break;
    case Unwind: observer.on_unwind(name_in(arguments[1])); break;
    case Yield: observer.on_yield(name_in(arguments[1]), arguments[2]); break;
    case Resume: observer.on_resume(name_in(arguments[1])); break;
    case Delete: observer.on_delete(site.name); break;
    case Import: observer.on_import(site.name); break;
  }
  return Value::none();
}

int32_t add_trace_site(TraceSite site) { return add_site(std::move(site)); }
int32_t add_line_site(LineSite site) { return add_site(std::move(site)); }
const LineSite& line_site(size_t number) { return sites<LineSite>()[number]; }

void report_cache_hit(Value function, const Args& arguments, Value result) {
  if (!function.is_exactly<Function>() || !function.as<Function>()->code->is_observed) return;
  const Code* code = visible_code(function.as<Function>()->code);
  const Value site = take_call_site(code, true);
  core.options.observer->on_cache_hit(site.is_absent() ? rt::to_utf8(code->name.as<Str>()) : site_numbered(site).name,
                                      {arguments.values, arguments.count + rt::keyword_count(arguments)}, result);
}

Location observed_location() {
  if (observed == nullptr) return {};
  const auto* code = observed->code.as<Code>();
  return {rt::to_utf8(code->filename.as<Str>()), rt::to_utf8(code->name.as<Str>()), observed->line};
}

std::span<const std::string> observed_parameters() { return observed->names; }

std::optional<std::string> describe_without_address(Value value) {
  if (value.is_exactly<Function>())
    return rt::join_pieces({"<function ", value.as<Function>()->code->name.as<Str>(), ">"});
  if (value.is_exactly<Generator>())
    return rt::join_pieces({"<", rt::type_name(value), " object ", value.as<Generator>()->name.as<Str>(), ">"});
  return std::nullopt;
}

}  // namespace eml::vm
