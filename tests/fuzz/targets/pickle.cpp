// The input is a pickle. No module can be imported here, so it can build only plain data, and can call nothing.
#include "library/data/pickle/pickle.h"
#include "runtime/core/hooks.h"
#include "runtime_checks.h"

namespace eml::rt::pickle {
namespace {

void prepare() {
  if (shared.pickling_error != nullptr) return;
  hooks.import_module = [](std::string_view name) -> Ref { return raise(import_error, {name}); };
  const Value empty = keep_forever(make_dict());
  shared = {&value_error, &lookup_error, empty, empty, empty, empty};
}

Ref apply(NativeFunction function, std::initializer_list<Value> arguments) {
  return function({arguments.begin(), arguments.size()});
}

}  // namespace
}  // namespace eml::rt::pickle

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace eml::rt;
  using namespace pickle;
  prepare();
  if (const Ref value = apply(loads, {make_bytes({reinterpret_cast<const char*>(data), size})}); succeeded(value)) {
    for (const int64_t protocol : {0, 2, 5}) {
      const Ref written = apply(dumps, {value, Value::small(protocol)});
      if (succeeded(written)) require(succeeded(apply(loads, {written})), "what was written can be read");
    }
  }
  collect_cycles();
  return 0;
}
