#include "vm/machine.h"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "base/stack.h"
#include "library/host.h"
#include "vm/attributes.h"
#include "vm/compiler/compile.h"
#include "vm/core.h"
#include "vm/generator.h"
#include "vm/modules.h"
#include "vm/tracing.h"

namespace eml::vm {

constinit Core core;

namespace {

constexpr size_t kMostStackBytes = size_t{256} << 20;
constexpr size_t kLeastStackBytes = size_t{1} << 20;
// Machine code checks only where its frame starts.
constexpr size_t kStackSlack = size_t{128} << 10;
constexpr size_t kReserveBytes = size_t{1} << 20;
constexpr int64_t kRecursionLimit = 1000;

size_t stack_bytes = 0;
rt::Module* main_module = nullptr;
// Given back when memory runs out, so that there is enough to report it.
void* reserve = nullptr;
Value spare_memory_error;

// Half holds registers and half call records. Pages cost nothing until they are touched.
void map_stack(size_t native_room) {
  for (stack_bytes = std::clamp(std::bit_floor(native_room / 4), kLeastStackBytes, kMostStackBytes);;
       stack_bytes /= 2) {
    void* memory =
        mmap(nullptr, 2 * stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    core.stack = static_cast<Value*>(memory);
    if (memory != MAP_FAILED) return;
    if (stack_bytes <= kLeastStackBytes) throw std::bad_alloc();
  }
}

void start_once(size_t native_room) {
  // Growing lists would otherwise map and unmap memory again and again.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
  map_stack(native_room);
  state.stack_top = core.stack;
  spare_memory_error = rt::keep_forever(rt::exception_from(&rt::memory_error, "exceptions"));
  if (std::getenv("EML_GC_STRESS") != nullptr) rt::stress_collector();  // NOLINT(concurrency-mt-unsafe)
}

template <class Visit>
void for_each_main_variable(Visit visit) {
  size_t position = 0;
  while (const rt::DictEntry* entry =
             main_module != nullptr ? main_module->addresses.as<Dict>()->next_entry(position) : nullptr) {
    visit(entry->key.as<Str>(), *undisguise<Value>(entry->value));
  }
}

void release_main() {
  for (Value* variable = core.stack; variable < state.stack_top; ++variable) replace(*variable, Value::absent());
  state.stack_top = core.stack;
  for_each_main_variable([](Str* /*name*/, Value& variable) { replace(variable, Value::absent()); });
  main_module = nullptr;
}

Ref run(const Program& program, CompileOptions options) {
  try {
    if (main_module == nullptr) main_module = make_program_module("__main__", program);
    options.module = main_module;
    Code* code = compile_module(program, options);
    // If the run is stopped before its first instruction, these are all the same released.
    std::fill_n(state.stack_top, code->kept_count, Value::absent());
    Ref result = run_module_code(code);
    replace(state.outermost_handled.exception, Value::absent());
    return result;
  } catch (const std::bad_alloc&) {
    return raise_out_of_memory();
  }
}

}  // namespace

void start(const Options& options) {
  const size_t native_room = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - stack_limit;
  if (core.stack == nullptr) start_once(native_room);
  if (reserve == nullptr) reserve = std::malloc(kReserveBytes);
  release_main();
  forget_modules();
  rt::reset_streams();
  replace(state.exception, Value::absent());

  core = {.options = options, .stack = core.stack};
  char* const records = reinterpret_cast<char*>(core.stack) + stack_bytes;
  core.next_record = reinterpret_cast<CallRecord*>(records);
  core.records_end = core.next_record + stack_bytes / sizeof(CallRecord);
  // Machine code recurses without checking the native stack, but never uses more of it than of ours.
  core.native_stack_limit = stack_limit + std::min(stack_bytes, native_room / 2);
  state.stack_end = reinterpret_cast<uintptr_t>(core.stack) + std::min(stack_bytes, native_room / 2) - kStackSlack;
  state.stack_limit = state.requests == 0 ? state.stack_end : 0;
  state.calls_left = state.recursion_limit = kRecursionLimit;
  state.steps_left = options.max_steps;
  state.instances_use_dicts = options.instances_use_dicts;
  state.hooks.import_module = import_module;
  state.hooks.forget_lookups = forget_lookups;
  state.hooks.run_finalizers = run_postponed_finalizers;
  state.hooks.on_cache_hit = options.observer != nullptr ? report_cache_hit : nullptr;
}

Status run_main(const Program& program) {
  EML_TRY(run(program, {.registers = state.stack_top}));
  return Ok{};
}

Ref run_interactive(const Program& program) { return run(program, {.interactive = true}); }

void finish() {
  try {
    if (core.finalizers_matter) close_all_generators();
  } catch (const std::bad_alloc&) {
    return;
  }
  // Nothing else can tell, except a leak checker.
  if (!rt::kPooled) {
    release_main();
    rt::collect_cycles();
  }
}

std::vector<std::pair<std::string, Value>> interactive_variables() {
  std::vector<std::pair<std::string, Value>> variables;
  for_each_main_variable([&](Str* name, Value value) {
    if (!value.is_absent()) variables.emplace_back(rt::to_utf8(name), value);
  });
  return variables;
}

rt::Failure raise_out_of_memory() noexcept {
  std::free(std::exchange(reserve, nullptr));
  try {
    return rt::raise_with(rt::memory_error, Value::absent());
  } catch (const std::bad_alloc&) {
    spare_memory_error.as<rt::Exception>()->traceback = {};
    return rt::restore_exception(spare_memory_error);
  }
}

}  // namespace eml::vm
