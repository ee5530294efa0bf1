#include "syntax/tree.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <new>

#include "base/c_locale.h"

namespace eml {
namespace {

constexpr std::size_t kBlockSize = std::size_t{60} << 10;

std::string without_underscores(std::string_view spelling) {
  std::string digits(spelling);
  std::erase(digits, '_');
  return digits;
}

std::uint32_t meaningful_flags(const Node* node) {
  std::uint32_t flags = node->flags & (kAsync | kExceptStar | kRenamed);
  // `(x): int` does not record its annotation, where `x: int` does.
  if (node->is(Kind::AnnAssign) && node->target()->is(Kind::Name)) {
    flags |= node->target()->flags & kParenthesized;
  }
  return flags;
}

}  // namespace

void* Arena::allocate(std::size_t size) {
  size = (size + alignof(Node) - 1) & ~(alignof(Node) - 1);
  if (size > left_) {
    left_ = std::max(size, kBlockSize);
    // NOLINTNEXTLINE(*-avoid-c-arrays)
    next_ = blocks_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(left_)).get();
  }
  left_ -= size;
  next_ += size;
  return next_ - size;
}

Node* Arena::make(Kind kind, Range range, Nodes children) {
  Node* node = new (allocate(sizeof(Node))) Node{.kind = kind, .range = range};
  node->name_at = range.begin;
  if (children.empty()) return node;
  node->count = static_cast<std::uint32_t>(children.size());
  node->slots = static_cast<Node**>(allocate(children.size_bytes()));
  int below = 0;
  for (std::size_t i = 0; i < children.size(); ++i) {
    node->slots[i] = children[i];
    if (children[i]) below = std::max<int>(below, children[i]->height);
  }
  const int height = kind == Kind::Sequence ? below : below + 1;
  node->height = std::min<int>(height, std::numeric_limits<std::uint16_t>::max());
  return node;
}

Node* Arena::leaf(Kind kind, Range range, std::string_view text, std::uint32_t flags) {
  Node* node = make(kind, range);
  node->text = text;
  node->flags = flags;
  return node;
}

Node* Arena::sequence(Nodes items) {
  if (items.empty()) return nullptr;
  return make(Kind::Sequence, {items.front()->range.begin, items.back()->range.end}, items);
}

Node* Arena::clone(const Node* node) {
  if (!node) return nullptr;
  Node* copy = new (allocate(sizeof(Node))) Node(*node);
  copy->slots = static_cast<Node**>(allocate(node->children().size_bytes()));
  for (std::uint32_t i = 0; i < node->count; ++i) copy->slots[i] = clone(node->slots[i]);
  return copy;
}

std::string_view Arena::keep(std::string_view text) {
  if (text.empty()) return {};
  void* copy = allocate(text.size());
  std::memcpy(copy, text.data(), text.size());
  return {static_cast<const char*>(copy), text.size()};
}

IntegerValue integer_value(const Node* integer) {
  const std::string_view text = integer->text;
  switch (text.size() > 2 ? text[1] | 0x20 : 0) {
    case 'x': return {without_underscores(text.substr(2)), 16};
    case 'o': return {without_underscores(text.substr(2)), 8};
    case 'b': return {without_underscores(text.substr(2)), 2};
    default: return {without_underscores(text), 10};
  }
}

double float_value(const Node* number) { return read_double(without_underscores(number->text)); }

std::string_view name_of(Kind kind) {
#define EML_NAME(name, ...) #name,
  static constexpr std::array kNames{EML_NODE_KINDS(EML_NAME)};
#undef EML_NAME
  return kNames[static_cast<std::size_t>(kind)];
}

std::string_view spelling_of(Op op) {
  static constexpr auto kSpellings =
      std::to_array<std::string_view>({"",   "+",  "-", "*",  "@",   "/",  "//",  "%",      "**", "<<",
                                       ">>", "|",  "^", "&",  "and", "or", "not", "~",      "+",  "-",
                                       "==", "!=", "<", "<=", ">",   ">=", "is",  "is not", "in", "not in",
                                       "",   "",   "*", "",   "**",  "!s", "!r",  "!a"});
  static_assert(kSpellings.size() == static_cast<std::size_t>(Op::Ascii) + 1);
  return kSpellings[static_cast<std::size_t>(op)];
}

bool same_tree(const Node* a, const Node* b) {
  if (!a || !b) return a == b;
  if (a->kind != b->kind || a->op != b->op || a->count != b->count) return false;
  if (meaningful_flags(a) != meaningful_flags(b)) return false;
  if (a->text != b->text && !a->is(Kind::FormattedValue)) return false;
  for (std::uint32_t i = a->has_field(Field::Remarks) ? 1 : 0; i < a->count; ++i) {
    if (!same_tree(a->slots[i], b->slots[i])) return false;
  }
  return true;
}

}  // namespace eml
