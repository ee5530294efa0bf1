#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tools/lsp/resolver.h"

namespace eml::lsp {

// A name as it is written in one place.
struct Mention {
  const Document* document = nullptr;
  // A Reference's node, an Attribute, a Keyword, the Alias of `from m import x as y` for its `x`, or a String in
  // `__all__`.
  const Node* node = nullptr;
  const Node* call = nullptr;  // around a Keyword
  Range range;
};

std::optional<Mention> mention_at(const Document& document, std::uint32_t offset);
Range name_range(Place place);

// What the mention means. `import ... as` makes a variable of its own unless `through_renames`.
Definition definition_of(Resolver& resolver, const Mention& mention, bool through_renames);

// Every mention of one variable, or of one member of a family of classes.
struct Occurrences {
  std::vector<Mention> mentions;  // by file, then in order
  Place definition;               // no node if there is none
  bool is_member = false;
  bool may_be_foreign = false;  // a mention may belong to an object from outside the project
};

// Where an object's class is not known, its members are matched by name. A rename must then take in each class that
// has such a member. It also keeps to the file's own variable if that is imported from outside the project.
enum class Purpose : bool { Show, Rename };
Occurrences find_occurrences(Workspace& workspace, const Mention& start, Purpose purpose);

}  // namespace eml::lsp
