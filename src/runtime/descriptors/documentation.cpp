#include "runtime/descriptors/documentation.h"

#include "base/embedded.h"
#include "runtime/core/prelude.h"

namespace eml::rt {

Ref Documentation::signature_or_none() const { return signature.empty() ? none() : make_str(signature); }
Ref Documentation::text_or_none() const { return text.empty() ? none() : make_str(text); }

Documentation documentation_of(std::string_view module, std::string_view name) {
  const std::string_view file = find_embedded(join_pieces({"docs/", module, ".txt"})).value_or("");
  const std::string head = join_pieces({"@ ", name});
  for (size_t at = file.find(head); at != std::string_view::npos; at = file.find(head, at + 1)) {
    const std::string_view rest = file.substr(at + head.size());
    if ((at != 0 && file[at - 1] != '\n') || (!rest.starts_with('(') && !rest.starts_with('\n'))) continue;
    const size_t line_end = std::min(rest.find('\n'), rest.size());
    std::string_view text = rest.substr(line_end);
    while (text.starts_with("\n@ ")) text.remove_prefix(std::min(text.find('\n', 1), text.size()));
    text = text.substr(0, text.find("\n@ "));
    while (text.starts_with('\n')) text.remove_prefix(1);
    while (text.ends_with('\n')) text.remove_suffix(1);
    return {rest.substr(0, line_end), text};
  }
  return {};
}

Documentation documentation_of(const Type* type, std::string_view member) {
  const size_t dot = type->spec.name.rfind('.');
  const std::string_view module = dot == std::string_view::npos ? "builtins" : type->spec.name.substr(0, dot);
  const Documentation found =
      documentation_of(module, join_pieces({short_type_name(type), member.empty() ? "" : ".", member}));
  // Special methods mean the same for every type, and are described once.
  if (!found.text.empty() || !member.starts_with("__")) return found;
  return documentation_of("builtins", join_pieces({"*.", member}));
}

}  // namespace eml::rt
