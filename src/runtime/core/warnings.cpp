// What the runtime reports without raising it.
#include "runtime/core/hooks.h"
#include "runtime/core/prelude.h"

namespace eml::rt {

Status warn(std::string_view category, std::initializer_list<Piece> message, int stack_level) {
  const Ref function = EML_TRY(import_attribute("_warnings", "warn"));
  EML_TRY(call(function, {make_str(join_pieces(message)), find_exception_type(category), Value::small(stack_level)}));
  return Ok{};
}

void report_unraisable(std::initializer_list<Piece> message, Value object) noexcept {
  try {
    hooks.report_unraisable(join_pieces(message), object);
  } catch (const std::bad_alloc&) {
    take_exception();  // there is no room even to report it
  }
}

}  // namespace eml::rt
