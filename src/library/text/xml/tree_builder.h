#pragma once

#include <array>
#include <vector>

#include "runtime/core/prelude.h"

// `_elementtree`'s TreeBuilder, which its parser calls directly.
namespace eml::rt::xml {

struct TreeBuilder : Object {
  // What iterparse can ask to be told of.
  enum class Report : uint8_t { Start, End, Comment, Instruction, StartNamespace, EndNamespace };

  Ref element_factory;  // these three are empty for none
  Ref comment_factory;
  Ref instruction_factory;
  bool inserts_comments = false;
  bool inserts_instructions = false;
  Ref root;
  std::vector<Ref> open;  // the elements that have started and not ended
  Ref last;               // the node that pending text belongs to
  bool is_in_tail = false;
  Ref pending;
  Ref add_report;
  std::array<Ref, 6> report_names;  // of those that are wanted

  // `attributes` may be empty.
  Ref start(Value tag, Ref attributes);
  Ref end();
  Status add_text(Value text);
  Ref add_comment(Value text);
  Ref add_instruction(Value target, Value text);
  Status report(Report kind, Value subject);
  void traverse(Visitor visitor);

 private:
  Status flush_text();
  Ref add_node(Ref node, bool is_inserted, Report kind);
};

// What the module has been told, and its ParseError.
struct TreeSettings {
  Ref comment_factory;
  Ref instruction_factory;
  Type* error_class = nullptr;
};
TreeSettings& tree_settings();

extern constinit Type tree_builder_type, tree_parser_type;

}  // namespace eml::rt::xml
