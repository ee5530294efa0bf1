// Also the module `atexit`.
#include "library/system/callbacks.h"

#include "library/library.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

// Lists, or absent.
constinit Value fork_callbacks[3];
constinit Value exit_functions;  // each a Tuple of the function, its arguments and its keywords

void append_to(Value& list, Ref item) {
  if (list.is_absent()) list = make_list().take();
  list_append(list.as<List>(), std::move(item));
}

// A callback may change the list.
std::vector<Ref> copy_of(Value list) {
  if (list.is_absent()) return {};
  return {list.as<List>()->span().begin(), list.as<List>()->span().end()};
}

Ref register_function(const Args& arguments) {
  if (arguments.count == 0) return raise(type_error, {"register() takes at least 1 argument (0 given)"});
  if (type_of(arguments[0])->spec.call == nullptr) return raise(type_error, {"the first argument must be callable"});
  const Ref keywords = make_dict();
  for (size_t i = 0; i < keyword_count(arguments); ++i) {
    dict_set_str(keywords.as<Dict>(), keyword_name(arguments, i), keyword_value(arguments, i));
  }
  append_to(exit_functions,
            make_tuple({arguments[0], make_tuple({arguments.values + 1, arguments.count - 1}), keywords}));
  return arguments[0];
}

Ref unregister_function(const Args& arguments) {
  for (const Ref& entry : copy_of(exit_functions)) {
    if (!EML_TRY(same_or_equal(arguments[0], entry.as<Tuple>()->items()[0]))) continue;
    const std::vector<Ref> entries = copy_of(exit_functions);
    replace(exit_functions, Value::absent());
    for (const Ref& other : entries) {
      if (other.get() != entry.get()) append_to(exit_functions, other);
    }
  }
  return none();
}

Ref clear(const Args& /*arguments*/) {
  replace(exit_functions, Value::absent());
  return none();
}

constexpr MethodDef kFunctions[] = {
    {"register", register_function},
    of_one("unregister", unregister_function),
    {"_clear", clear, Convention::NoArguments},
    {"_run_exitfuncs", [](const Args&) { return none_after(run_exit_functions()); }, Convention::NoArguments},
    {"_ncallbacks", [](const Args&) { return make_int(std::ssize(copy_of(exit_functions))); }, Convention::NoArguments},
};

}  // namespace

Status ignore_unless_fatal(std::initializer_list<Piece> message) {
  if (is_fatal(state.exception)) return Failure{};
  report_unraisable(message);
  return Ok{};
}

Status ignore_failure_of(std::string_view role, Value function) {
  Ref error = take_exception();
  std::string description;
  if (!is_fatal(error) && !append_repr(description, function).ok()) take_exception();
  restore_exception(std::move(error));
  return ignore_unless_fatal({"Exception ignored in ", role, " ", description});
}

void add_fork_callback(ForkMoment moment, Value function) {
  append_to(fork_callbacks[static_cast<size_t>(moment)], function);
}

Status run_fork_callbacks(ForkMoment moment) {
  const std::vector<Ref> functions = copy_of(fork_callbacks[static_cast<size_t>(moment)]);
  for (size_t i = 0; i < functions.size(); ++i) {
    const Value function = functions[moment == ForkMoment::Before ? functions.size() - 1 - i : i];
    if (!call(function, {})) EML_TRY(ignore_failure_of("atfork callback", function));
  }
  return Ok{};
}

Status run_exit_functions() {
  for (std::vector<Ref> entries = copy_of(exit_functions); !entries.empty(); entries.pop_back()) {
    const Value* parts = entries.back().as<Tuple>()->items();
    if (call_with_keywords(parts[0], parts[1].as<Tuple>()->span(), parts[2].as<Dict>())) continue;
    EML_TRY(ignore_failure_of("atexit callback", parts[0]));
  }
  replace(exit_functions, Value::absent());
  return Ok{};
}

void reset_callbacks() {
  for (Value& list : fork_callbacks) replace(list, Value::absent());
  replace(exit_functions, Value::absent());
}

extern constinit const ModuleDef atexit_module{"atexit", kFunctions};

}  // namespace eml::rt
