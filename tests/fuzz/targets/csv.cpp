// The first byte picks a dialect, and the rest is CSV. Rows that can be read must survive being written and read again.
#include "library/data/csv.h"
#include "library/io/stream.h"
#include "runtime/strings/text.h"
#include "runtime_checks.h"

namespace eml::rt {
namespace {

Ref make_dialect(uint8_t choice) {
  const Ref names = make_tuple({intern("delimiter"), intern("escapechar"), intern("doublequote"),
                                intern("skipinitialspace"), intern("strict"), intern("quoting")});
  const Value options[] = {narrow_character((choice & 1) != 0 ? ' ' : ','),
                           (choice & 2) != 0 ? narrow_character('\\') : Value::none(),
                           Value::boolean((choice & 4) == 0),
                           Value::boolean((choice & 8) != 0),
                           Value::boolean((choice & 16) != 0),
                           Value::small((choice >> 5) % 6)};
  return make_csv_dialect({options, 0, names.as<Tuple>()});
}

Ref open_text(Value text) { return call(&string_io_type, {text, empty_str()}); }

Ref read_rows(Value text, Value dialect) {
  const Ref file = open_text(text);
  const Value arguments[] = {file, dialect};
  return list_from(make_csv_reader({arguments, 2}));
}

Ref write_rows(Value rows, Value dialect) {
  const Ref file = open_text(empty_str());
  const Value arguments[] = {file, dialect};
  EML_TRY(call_method(make_csv_writer({arguments, 2}), EML_NAME("writerows"), {rows}));
  return call_method(file, EML_NAME("getvalue"), {});
}

}  // namespace
}  // namespace eml::rt

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace eml::rt;
  if (size == 0) return -1;
  const Ref dialect = make_dialect(data[0]);
  const Ref rows = read_rows(text_of_input(data + 1, size - 1), dialect);
  if (!succeeded(rows)) return 0;
  const Ref written = write_rows(rows, dialect);
  // The other dialects lose spaces, or turn fields into numbers or None.
  if (!succeeded(written) || data[0] >= 64 || (data[0] & 8) != 0) return 0;
  const Ref again = read_rows(written, dialect);
  require(succeeded(again) && *compare_truth(CompareOp::Equal, rows, again), "a round trip changes nothing");
  return 0;
}
