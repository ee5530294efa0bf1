// A format, a newline, and then data. What is unpacked must pack again, into bytes that unpack and pack unchanged.
#include "library/binary/struct_layout.h"
#include "runtime_checks.h"

namespace eml::rt {
namespace {

std::string repack(const StructLayout& layout, std::string_view data) {
  const Ref values = layout.unpack(data.data());
  require(succeeded(values) && values.as<Tuple>()->size == layout.value_count, "any bytes unpack");
  std::string packed(layout.size, 'x');
  require(layout.pack(packed.data(), values.as<Tuple>()->items()).ok(), "what was unpacked packs");
  return packed;
}

}  // namespace
}  // namespace eml::rt

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace eml::rt;
  constexpr size_t kLargestRecord = 4096;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const std::string_view format = input.substr(0, input.find('\n'));
  const Ref compiled = compile_struct(make_bytes(format));
  if (!succeeded(compiled)) return 0;
  const StructLayout& layout = *compiled.as<StructLayout>();
  if (layout.size > kLargestRecord) return 0;
  std::string record(input.substr(std::min(format.size() + 1, size)));
  record.resize(layout.size);
  const std::string packed = repack(layout, record);
  require(repack(layout, packed) == packed, "a second round trip changes nothing");
  return 0;
}
