// The input is ISO 8601 text, or the state of a pickled datetime. What is accepted must survive being shown and moved.
#include "library/data/datetime/objects.h"
#include "runtime_checks.h"

namespace eml::rt::dates {
namespace {

Ref read(Type& type, Value text) { return call_method(&type, EML_NAME("fromisoformat"), {text}); }

void check_text(Type& type, Value text) {
  const Ref value = read(type, text);
  if (!succeeded(value)) return;
  const Ref written = str_of(value);
  require(succeeded(written), "what was read can be written");
  const Ref again = read(type, written);
  require(succeeded(again) && compare(CompareOp::Equal, value, again)->is_true(), "a round trip changes nothing");
  require(*hash_of(value) == *hash_of(again), "equal values hash alike");
}

// A pickled state may have fields that no constructor would accept.
void check_state(std::string_view bytes) {
  const Ref value = call(&datetime_type, {make_bytes(bytes)});
  if (!succeeded(value)) return;
  succeeded(repr_of(value));
  succeeded(shift_datetime(value, kHour));
  succeeded(format_by_strftime(value, EML_NAME("%a %B %d %j %G %I %f")));
  for (const char* method : {"isoformat", "ctime", "isocalendar", "toordinal", "timestamp"}) {
    succeeded(call_method(value, intern(method), {}));
  }
}

}  // namespace
}  // namespace eml::rt::dates

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace eml::rt;
  const Ref text = text_of_input(data, size);
  for (Type* type : {&dates::date_type, &dates::time_type, &dates::datetime_type}) dates::check_text(*type, text);
  dates::check_state({reinterpret_cast<const char*>(data), size});
  return 0;
}
