// The functions of `sys` that look at frames, or that set what the VM calls as it runs.
#include "library/builtins/frames_functions.h"

#include "library/record_type.h"
#include "runtime/core/prelude.h"
#include "vm/execution.h"
#include "vm/interpreter/monitor.h"
#include "vm/interpreter/thread_state.h"
#include "vm/objects/traceback.h"

namespace eml::rt {
namespace {

using vm::ThreadSettings;

Ref get_frame(const Args& arguments) {
  Ref frame = vm::frame_at(arguments.count != 0 ? EML_TRY(to_int64(arguments[0])) : 0);
  return frame->is_none() ? raise(value_error, {"call stack is not deep enough"}) : frame;
}

Ref get_frame_module_name(const Args& arguments) {
  const auto [depth] = EML_TRY(parse_arguments(arguments, {"_getframemodulename"}, {"depth"}));
  const Value globals = vm::caller_place(depth.is_absent() ? 0 : EML_TRY(to_int64(depth))).globals;
  const DictEntry* name = globals.is_absent() ? nullptr : dict_find_str(globals.as<Dict>(), EML_NAME("__name__"));
  return name != nullptr ? name->value : Value::none();
}

Value absent_for_none(Value value) { return value.is_none() ? Value::absent() : value; }

template <Value ThreadSettings::* Slot>
Ref get_setting(const Args& /*arguments*/) {
  return or_none(vm::core.thread.*Slot);
}

// Frames that were traced earlier have moved on since, unheard, so their next line may be the last one reported.
void catch_up_with_lines(vm::ThreadState& thread) {
  if (!thread.settings().trace_function.is_absent()) return;
  for (vm::Frame* frame = thread.innermost_frame(); frame != nullptr; frame = frame->caller) {
    if (frame->object == nullptr || frame->object->is_starting) continue;
    frame->object->traced_line = 0;  // or line_of may answer with it
    frame->object->traced_line = vm::line_of(frame);
    frame->object->owes_line = false;
  }
}

template <Value ThreadSettings::* Slot>
Ref set_monitor(const Args& arguments) {
  catch_up_with_lines(vm::ThreadState::current());
  vm::set_monitor(vm::core.thread.*Slot, absent_for_none(arguments[0]));
  return none();
}

template <Value ThreadSettings::* Slot>
Ref set_monitor_everywhere(const Args& arguments) {
  // Releasing a function could run code that starts or ends a thread.
  std::vector<Ref> replaced;
  for (vm::ThreadState* thread : vm::ThreadState::all()) {
    catch_up_with_lines(*thread);
    replaced.emplace_back(thread->settings().*Slot);
    vm::set_monitor(thread->settings().*Slot, absent_for_none(arguments[0]));
  }
  return none();
}

Ref call_tracing(const Args& arguments) {
  if (!arguments[1].is<Tuple>()) return raise_bad_argument("call_tracing", "argument 2", "tuple", arguments[1]);
  const bool was_in_monitor = std::exchange(vm::core.thread.is_in_monitor, false);
  Ref result = call(arguments[0], Args{arguments[1].as<Tuple>()->items(), arguments[1].as<Tuple>()->size});
  vm::core.thread.is_in_monitor = was_in_monitor;
  return result;
}

constexpr std::string_view kHookFields[] = {"firstiter", "finalizer"};
constinit RecordType hooks_record{{.name = "asyncgen_hooks", .fields = kHookFields}};

Ref get_generator_hooks(const Args& /*arguments*/) {
  return hooks_record.make({or_none(vm::core.thread.first_iteration_hook), or_none(vm::core.thread.finalizer_hook)});
}

Ref set_generator_hooks(const Args& arguments) {
  const auto [first, finalizer] =
      EML_TRY(parse_arguments(arguments, {"set_asyncgen_hooks"}, {"firstiter", "finalizer"}));
  for (const auto& [name, hook] : {std::pair{"finalizer", finalizer}, std::pair{"firstiter", first}}) {
    if (!is_absent_or_none(hook) && type_of(hook)->spec.call == nullptr)
      return raise(type_error, {"callable ", name, " expected, got ", type_name(hook)});
  }
  if (!finalizer.is_absent()) replace(vm::core.thread.finalizer_hook, retain(absent_for_none(finalizer)));
  if (!first.is_absent()) replace(vm::core.thread.first_iteration_hook, retain(absent_for_none(first)));
  return none();
}

Ref set_origin_depth(const Args& arguments) {
  const auto [given] = EML_TRY(parse_arguments(arguments, {"set_coroutine_origin_tracking_depth", 1}, {"depth"}));
  const int64_t depth = EML_TRY(to_int64(given));
  if (depth < 0) return raise(value_error, {"depth must be >= 0"});
  vm::core.thread.origin_tracking_depth = depth;
  return none();
}

constexpr auto kNone = Convention::NoArguments;
constexpr MethodDef kFunctions[] = {
    {"_getframe", get_frame, Convention::Positional, 0, 1},
    {"_getframemodulename", get_frame_module_name},
    {"gettrace", get_setting<&ThreadSettings::trace_function>, kNone},
    {"getprofile", get_setting<&ThreadSettings::profile_function>, kNone},
    of_one("settrace", set_monitor<&ThreadSettings::trace_function>),
    of_one("setprofile", set_monitor<&ThreadSettings::profile_function>),
    of_one("_settraceallthreads", set_monitor_everywhere<&ThreadSettings::trace_function>),
    of_one("_setprofileallthreads", set_monitor_everywhere<&ThreadSettings::profile_function>),
    of_two("call_tracing", call_tracing),
    {"get_asyncgen_hooks", get_generator_hooks, kNone},
    {"set_asyncgen_hooks", set_generator_hooks},
    {"get_coroutine_origin_tracking_depth",
     [](const Args& /*arguments*/) { return make_int(vm::core.thread.origin_tracking_depth); }, kNone},
    {"set_coroutine_origin_tracking_depth", set_origin_depth},
};

}  // namespace

std::span<const MethodDef> frame_sys_functions() { return kFunctions; }

}  // namespace eml::rt
