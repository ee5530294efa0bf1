// The input is Python. Its code must come back from `marshal` as it was, and be refused if a byte has changed.
// The input is also read as marshalled data.
#include <algorithm>

#include "library/library.h"
#include "runtime/containers/set.h"
#include "runtime/core/hooks.h"
#include "runtime_checks.h"
#include "translate/translate.h"
#include "vm/bytecode/code.h"
#include "vm/execution.h"

namespace eml::rt {
namespace {

Ref marshal(std::string_view name, Value argument) {
  const std::span<const MethodDef> functions = find_native_module("marshal")->functions;
  return std::ranges::find(functions, name, &MethodDef::name)->function({&argument, 1});
}

// It compares a set's order too, which programs can see.
bool same_constant(Value left, Value right) {
  if (type_of(left) != type_of(right)) return false;
  if (left.is<Tuple>() || left.is<Dict>() || is_any_set(left))
    return std::ranges::equal(tuple_from(left).as<Tuple>()->span(), tuple_from(right).as<Tuple>()->span(),
                              same_constant);
  // Only a NaN is unequal to itself, and only the text shows the sign of a zero.
  if (is_float(left) || left.is<Complex>()) return str_equal(repr_of(left).as<Str>(), repr_of(right).as<Str>());
  return *same_or_equal(left, right);
}

void require_same(vm::Code* written, vm::Code* read) {
  vm::need_body(read);
  require(std::ranges::equal(written->constant_storage, read->constant_storage, same_constant), "constants come back");
  require(
      std::ranges::equal(std::as_bytes(std::span(written->instructions)), std::as_bytes(std::span(read->instructions))),
      "instructions come back");
  require(vm::spans_of(written) == vm::spans_of(read), "positions come back");
  require(written->handler_of == read->handler_of, "handlers come back");
  require(written->children.size() == read->children.size(), "functions come back");
  for (size_t i = 0; i < read->children.size(); ++i)
    require_same(written->children[i].as<vm::Code>(), read->children[i].as<vm::Code>());
}

void check_code(std::string_view source) {
  const auto program = load_program(Source("fuzz", std::string(source)), Dialect::Python);
  if (!program->ok()) return;
  const Ref code = vm::compile_program(*program);
  if (!succeeded(code)) return;
  std::string bytes(marshal("dumps", code).as<Bytes>()->bytes());
  const Ref read = marshal("loads", make_bytes(bytes));
  require(succeeded(read), "code that was written can be read");
  require_same(code.as<vm::Code>(), read.as<vm::Code>());
  // Not the same bytes: a text has another tag once something has shared it.
  require(vm::serialize_code(read).size() == vm::serialize_code(code).size(), "a round trip loses nothing");
  // The first byte could become the tag of some other value.
  ++bytes[1 + std::hash<std::string_view>()(source) % (bytes.size() - 1)];
  require(!succeeded(marshal("loads", make_bytes(bytes))), "damaged code is refused");
}

void check_data(std::string_view bytes) {
  const Ref value = marshal("loads", make_bytes(bytes));
  if (!succeeded(value)) return;
  const Ref written = marshal("dumps", value);
  if (succeeded(written)) require(succeeded(marshal("loads", written)), "data that was written can be read");
}

}  // namespace
}  // namespace eml::rt

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace eml::rt;
  hooks.import_module = [](std::string_view name) -> Ref { return raise(import_error, {name}); };
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  check_code(input);
  check_data(input);
  collect_cycles();
  return 0;
}
