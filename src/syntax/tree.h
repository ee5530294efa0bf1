#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/source.h"

namespace eml {

// clang-format off
// The kinds of node, close to CPython's `ast`, each with its fields in order. A field with a plural
// name, Body, Orelse and Finally hold a list. `?` marks what may be null. `items` marks a kind
// whose children() are one list of any length. `text` and `op` are the members of Node.
#define EML_NODE_KINDS(X)                                                                          \
  X(Sequence)                       /* items: the holder of a list field */                        \
  X(Module, Body)                                                                                  \
  /* Statements. */                                                                                \
  X(FunctionDef, Remarks, Decorators, TypeParams, Params, Annotation, Body) /* text; returns? */   \
  X(ClassDef, Remarks, Decorators, TypeParams, Args, Keywords, Body) /* text; Args are bases */    \
  X(Return, Value)                  /* value? */                                                   \
  X(Delete, Targets)                                                                               \
  X(Assign, Value, Targets)         /* targets are assigned in list order */                       \
  X(AugAssign, Target, Value)       /* op */                                                       \
  X(AnnAssign, Value, Target, Annotation) /* value? */                                             \
  X(TypeAlias, Target, TypeParams, Value)                                                          \
  X(For, Target, Iterable, Body, Orelse)                                                           \
  X(While, Test, Body, Orelse)                                                                     \
  X(If, Test, Body, Orelse)         /* an elif is an orelse of one If */                           \
  X(With, Items, Body)              /* WithItem */                                                 \
  X(Match, Value, Cases)            /* MatchCase */                                                \
  X(Raise, Value, Cause)            /* value?, cause? */                                           \
  X(Try, Body, Handlers, Orelse, Finally) /* ExceptHandler */                                      \
  X(Assert, Test, Value)            /* value? is the message */                                    \
  X(Import)                         /* items: Alias */                                             \
  X(ImportFrom)                     /* items: Alias; text: the module, with its leading dots */    \
  X(Global)                         /* items: Name */                                              \
  X(Nonlocal)                       /* items: Name */                                              \
  X(Expr, Value)                                                                                   \
  X(Pass) X(Break) X(Continue)                                                                     \
  /* Expressions. */                                                                               \
  X(BoolOp)                         /* items; op: And, Or */                                       \
  X(NamedExpr, Target, Value)                                                                      \
  X(BinOp, Left, Right)             /* op */                                                       \
  X(UnaryOp, Value)                 /* op; -1 is Negate of 1 */                                    \
  X(Lambda, Params, Value)                                                                         \
  X(IfExp, Test, Left, Right)       /* left if test else right */                                  \
  X(Dict)                           /* items: DictItem */                                          \
  X(Set) X(List) X(Tuple)           /* items */                                                    \
  X(ListComp, Value, Generators)    /* Comprehension */                                            \
  X(SetComp, Value, Generators)                                                                    \
  X(DictComp, Key, Value, Generators)                                                              \
  X(GeneratorExp, Value, Generators)                                                               \
  X(Await, Value)                                                                                  \
  X(Yield, Value)                   /* value? */                                                   \
  X(YieldFrom, Value)                                                                              \
  X(Compare, Left, Comparisons)     /* Comparison */                                               \
  X(Call, Callee, Args, Keywords)   /* args may be Starred; Keyword */                             \
  X(JoinedStr) X(TemplateStr)       /* items: non-empty String, FormattedValue */                  \
  X(Attribute, Value)               /* text, not mangled */                                        \
  X(Subscript, Value, Index)                                                                       \
  X(Slice, Lower, Upper, Step)      /* lower?, upper?, step? */                                    \
  X(Starred, Value)                                                                                \
  X(Name)                           /* text: NFKC, not mangled */                                  \
  X(Integer) X(Float) X(Imaginary)  /* text: the spelling; see integer_value and float_value */    \
  X(String)                         /* text: UTF-8, where a lone surrogate takes three bytes */    \
  X(Bytes)                          /* text: the bytes */                                          \
  X(True) X(False) X(None) X(Ellipsis)                                                             \
  /* Parts. */                                                                                     \
  X(Param, Annotation, Value)       /* text; op: its kind; annotation?; value? is the default */   \
  X(TypeParam, Annotation, Value)   /* as Param; annotation? is the bound */                       \
  X(Keyword, Value)                 /* text, empty for **value */                                  \
  X(DictItem, Key, Value)           /* key? is null for **value */                                 \
  X(Comparison, Value)              /* op */                                                       \
  X(Comprehension, Target, Iterable, Conditions)                                                   \
  X(FormattedValue, Value, Format)  /* op: None or a conversion; format? is a JoinedStr. The */    \
                                    /* text of {x=} is already in the String before it. See also */ \
                                    /* interpolation_text */                                       \
  X(WithItem, Value, Target)        /* target? */                                                  \
  X(ExceptHandler, Test, Target, Body) /* test? is the type; target? is a Name */                  \
  X(Alias, Target)                  /* text: the dotted name or "*"; target? is the Name bound, */ \
                                    /* so `a` for `import a.b`; kRenamed with `as` */              \
  X(Remark)                         /* text: a decorator that became a comment line */             \
  /* Patterns. */                                                                                  \
  X(MatchCase, Pattern, Test, Body) /* test? is the guard */                                       \
  X(MatchValue, Value)                                                                             \
  X(MatchSingleton, Value)          /* True, False or None */                                      \
  X(MatchSequence) X(MatchOr)       /* items */                                                    \
  X(MatchMapping, Items, Target)    /* DictItem whose value is a pattern; target? is **rest */     \
  X(MatchClass, Callee, Args, Keywords) /* patterns; Keyword whose value is a pattern */           \
  X(MatchStar, Target)              /* target? is null for *_ */                                   \
  X(MatchAs, Pattern, Target)       /* pattern?, target?: both are null for _ */                   \
  /* EML's notation. None of these is left after expansion. */                                     \
  X(Overlay, Target, Value)         /* op: x^+v and its kin */                                     \
  X(Output, Value, Right)           /* value^0(right?) */                                          \
  X(InclusiveRange, Lower, Upper)                                                                  \
  X(Sum, Value, Generators)         /* one Comprehension */                                        \
  X(Matrix, Value)                                                                                 \
  X(Transpose, Value)

enum class Kind : std::uint8_t {
#define EML_KIND(name, ...) name,
  EML_NODE_KINDS(EML_KIND)
#undef EML_KIND
};

enum class Field : std::uint8_t {
  Annotation, Args, Body, Callee, Cases, Cause, Comparisons, Conditions, Decorators, Finally,
  Format, Generators, Handlers, Index, Items, Iterable, Key, Keywords, Left, Lower, Orelse, Params,
  Pattern, Remarks, Right, Step, Target, Targets, Test, TypeParams, Upper, Value,
};

enum class Op : std::uint8_t {
  None,
  Add, Subtract, Multiply, MatrixMultiply, Divide, FloorDivide, Modulo, Power,
  ShiftLeft, ShiftRight, BitOr, BitXor, BitAnd,
  And, Or, Not, Invert, Plus, Negate,
  Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual, Is, IsNot, In, NotIn,
  // The kinds of parameter, in the order that they are written.
  PositionalOnly, Positional, VarPositional, KeywordOnly, VarKeyword,
  // The conversions !s, !r and !a.
  Str, Repr, Ascii,
};
// clang-format on

enum Flag : std::uint32_t {
  kAsync = 1U << 0,       // FunctionDef, For, With, Comprehension
  kExceptStar = 1U << 1,  // Try
  kRenamed = 1U << 2,     // Alias
  kDeclares = 1U << 3,    // a target Name that is first declared here, and its (Ann)Assign
  kCold = 1U << 4,        // FunctionDef
  kHot = 1U << 5,         // FunctionDef, never with kCold
  kTemporal = 1U << 6,    // FunctionDef
  kFromSum = 1U << 7,     // the Call of sum, with one GeneratorExp, that Σ expands to
  kBuiltin = 1U << 8,     // a Name made by notation: always the real print, range, sum, np...
  kShadowed = 1U << 9,    // with kBuiltin: a variable hides it, so Python needs a fresh name
  kAdded = 1U << 10,      // an import added by expansion, or the functools.cache of @cold
  kNotation = 1U << 11,   // written as notation: b^2, f^+(a), a = b, x^+v, e^0, [a:b], SUM
  kParenthesized = 1U << 12,
  kQuoted = 1U << 13,           // a name written in backticks
  kSelfDocumenting = 1U << 14,  // FormattedValue {x=}; its text is "x="
  kDisplayForm = 1U << 15,      // the operator or name was written in Unicode: ⇒, ≤, ², Σ
  kTrailingComma = 1U << 16,    // the brackets' last item has a comma after it
  kElif = 1U << 17,             // an If written as elif
  kAliased = 1U << 18,          // `lst`, written as `list`
  kUndeclared = 1U << 19,       // an AugAssign of a name that is not declared
  kUnicodePrefix = 1U << 24,    // a String that starts with u"
};

struct Node;
using Nodes = std::span<Node* const>;

namespace detail {
inline constexpr std::size_t kFieldCount = static_cast<std::size_t>(Field::Value) + 1;
inline constexpr std::uint8_t kNoSlot = 0xFF;

constexpr std::array<std::uint8_t, kFieldCount> slots_of(std::initializer_list<Field> fields) {
  std::array<std::uint8_t, kFieldCount> slots{};
  slots.fill(kNoSlot);
  std::uint8_t next = 0;
  for (const Field field : fields) slots[static_cast<std::size_t>(field)] = next++;
  return slots;
}

inline constexpr auto kSlots = [] {
  using enum Field;
#define EML_SLOTS(name, ...) slots_of({__VA_ARGS__}),
  return std::array{EML_NODE_KINDS(EML_SLOTS)};
#undef EML_SLOTS
}();
}  // namespace detail

struct Node {
  Kind kind;
  Op op = Op::None;
  std::uint16_t height = 1;  // of the tree below it, when it was made
  std::uint32_t flags = 0;
  Range range;                // without enclosing parentheses; a def starts at its first decorator
  std::uint32_t name_at = 0;  // where `text` is written, for a def, class, parameter or attribute
  std::uint32_t count = 0;
  Node** slots = nullptr;
  std::string_view text;

  bool is(Kind other) const { return kind == other; }
  bool has(std::uint32_t flag) const { return (flags & flag) != 0; }
  bool is_statement() const {
    return (kind >= Kind::FunctionDef && kind <= Kind::Continue) || kind == Kind::Overlay || kind == Kind::Output;
  }
  bool is_definition() const { return kind == Kind::FunctionDef || kind == Kind::ClassDef; }
  // `text` as the source has it, before `list` became `lst`.
  std::string_view written_text() const { return has(kAliased) ? "list" : text; }

  // Every child in table order. Absent fields and empty lists are null; items never are.
  Nodes children() const { return {slots, count}; }

  // The kind must have the field.
  Node*& slot(Field field) const { return slots[slot_index(field)]; }
  bool has_field(Field field) const { return slot_index(field) != detail::kNoSlot; }
  Nodes list(Field field) const { return slot(field) ? slot(field)->children() : Nodes{}; }

  Node* annotation() const { return slot(Field::Annotation); }
  Node* callee() const { return slot(Field::Callee); }
  Node* cause() const { return slot(Field::Cause); }
  Node* format() const { return slot(Field::Format); }
  Node* index() const { return slot(Field::Index); }
  Node* iterable() const { return slot(Field::Iterable); }
  Node* key() const { return slot(Field::Key); }
  Node* left() const { return slot(Field::Left); }
  Node* lower() const { return slot(Field::Lower); }
  Node* pattern() const { return slot(Field::Pattern); }
  Node* right() const { return slot(Field::Right); }
  Node* step() const { return slot(Field::Step); }
  Node* target() const { return slot(Field::Target); }
  Node* test() const { return slot(Field::Test); }
  Node* upper() const { return slot(Field::Upper); }
  Node* value() const { return slot(Field::Value); }

  Nodes args() const { return list(Field::Args); }
  Nodes body() const { return list(Field::Body); }
  Nodes cases() const { return list(Field::Cases); }
  Nodes comparisons() const { return list(Field::Comparisons); }
  Nodes conditions() const { return list(Field::Conditions); }
  Nodes decorators() const { return list(Field::Decorators); }
  Nodes finally() const { return list(Field::Finally); }
  Nodes generators() const { return list(Field::Generators); }
  Nodes handlers() const { return list(Field::Handlers); }
  Nodes items() const { return list(Field::Items); }
  Nodes keywords() const { return list(Field::Keywords); }
  Nodes orelse() const { return list(Field::Orelse); }
  Nodes params() const { return list(Field::Params); }
  Nodes remarks() const { return list(Field::Remarks); }
  Nodes targets() const { return list(Field::Targets); }
  Nodes type_params() const { return list(Field::TypeParams); }

 private:
  std::uint8_t slot_index(Field field) const {
    return detail::kSlots[static_cast<std::size_t>(kind)][static_cast<std::size_t>(field)];
  }
};

// Calls `visit` on `node` and everything below it, parents first. Returning false skips a node's
// children.
template <typename Visit>
void walk(Node* node, const Visit& visit) {
  if (!node || !visit(node)) return;
  for (Node* child : node->children()) walk(child, visit);
}

// Owns nodes and decoded text. A node's text may also point into the Source, which must outlive it.
class Arena {
 public:
  // `children` are all the kind's fields in table order, or its items.
  Node* make(Kind kind, Range range, Nodes children = {});
  Node* make(Kind kind, Range range, std::initializer_list<Node*> children) {
    return make(kind, range, Nodes(children.begin(), children.size()));
  }
  Node* leaf(Kind kind, Range range, std::string_view text, std::uint32_t flags = 0);
  // The value of a list field: null when there are no items.
  Node* sequence(Nodes items);
  Node* sequence(std::initializer_list<Node*> items) { return sequence(Nodes(items.begin(), items.size())); }
  Node* clone(const Node* node);
  std::string_view keep(std::string_view text);

 private:
  void* allocate(std::size_t size);

  std::vector<std::unique_ptr<std::byte[]>> blocks_;  // NOLINT(*-avoid-c-arrays)
  std::byte* next_ = nullptr;
  std::size_t left_ = 0;
};

struct IntegerValue {
  std::string digits;  // no prefix and no underscores
  int base = 10;
};
IntegerValue integer_value(const Node* integer);
// The value of a Float, or the imaginary part of an Imaginary.
double float_value(const Node* number);

std::string_view name_of(Kind kind);
// Python's spelling of an operator.
std::string_view spelling_of(Op op);

// Whether the two mean the same to Python: ranges, spelling and remarks do not count.
bool same_tree(const Node* a, const Node* b);

}  // namespace eml
