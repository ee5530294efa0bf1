#pragma once

#include <array>
#include <memory>

#include "base/function_ref.h"
#include "library/language/ast_classes.h"
#include "runtime/containers/sequences.h"
#include "translate/translate.h"

namespace eml::rt::ast {

// Our tree for objects of `ast`, whose root must be of the class `form`, with CPython's errors if they are malformed.
// The Program's source is blank, and is shaped so that each node has the line and column that its object gave.
Result<std::unique_ptr<Program>> import_tree(Value root, Class form, std::string filename);

// Its methods are in ast_import.cpp and ast_import_expressions.cpp.
class Importer {
 public:
  explicit Importer(Program& program) : program_(program), arena_(program.arena) {}

  Status read_module(Value root, std::string filename);

 private:
  static constexpr size_t kMostFields = 7;
  using Made = Result<Node*>;

  // An object's fields, in its class's order. A list is a Tuple here, and what is missing is None.
  struct Record {
    Class which = Class::AST;
    Range range;
    std::array<Ref, kMostFields> fields;

    Value operator[](size_t index) const { return fields[index]; }
    std::span<const Value> list(size_t index) const { return fields[index].as<Tuple>()->span(); }
  };
  // Until read_module ends, the offsets in nodes are indexes into `places_`.
  struct Place {
    uint32_t line;
    uint32_t column;
  };

  Result<Record> read(Value object, Class sort);
  Result<Range> read_positions(Value object, Class sort);
  Status fit_source(std::string filename);
  Node* make(Kind kind, Range range, std::initializer_list<Node*> children, Op op = Op::None, uint32_t flags = 0);
  Node* as_items(Kind kind, Range range, const Node* sequence);
  Node* with_text(Node* node, Value text);
  Made variable(Value name, Range range);
  Made each(std::span<const Value> items, FunctionRef<Made(Value)> convert);
  static Status require(const Record& record, size_t index);
  Result<Op> operation(Value object, Class sort);

  Made block(std::span<const Value> items);
  Made body_of(const Record& record, size_t index);
  Made statement(Value object);
  Made simple_statement(const Record& record);
  Made definition(const Record& record);
  Made assignment(const Record& record);
  Made try_statement(const Record& record);
  Made import_statement(const Record& record);
  Made type_parameters(std::span<const Value> items);
  Made pattern(Value object, bool may_be_star = false);
  Made compound_pattern(const Record& record);
  Made matched_value(Value object, bool may_be_singleton);
  Made capture(Value name, Range range);

  Made expression(Value object, Class context = Class::Load);
  Made expressions(std::span<const Value> items, Class context = Class::Load);
  Made assignable(const Record& record, Class context);
  Made loaded_expression(const Record& record);
  Made parameters(Value object);
  Made parameter(Value object, Op op, Value fallback);
  Made keywords(std::span<const Value> items);
  Made generators(std::span<const Value> items, Range range);
  Made comparison(const Record& record);
  Made dictionary(const Record& record);
  Made joined(Kind kind, std::span<const Value> items, Range range);
  Made field(const Record& record);
  Made constant(Value value, Range range);
  Node* number(Kind kind, double value, Range range);

  Program& program_;
  Arena& arena_;
  std::vector<Place> places_{{1, 0}};
  int depth_ = 0;
};

}  // namespace eml::rt::ast
