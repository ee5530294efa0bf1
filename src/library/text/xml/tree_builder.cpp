#include "library/text/xml/tree_builder.h"

#include "library/library.h"
#include "library/text/xml/element.h"

namespace eml::rt::xml {
namespace {

Status add_child(Value parent, Value child) {
  if (type_of(parent) == &element_type) {
    EML_TRY(check_child(child));
    list_append(parent.as<Element>()->child_list(), child);
  } else {
    EML_TRY(call_method(parent, EML_NAME("append"), {child}));
  }
  return Ok{};
}

Status extend_text(Ref& text, Value more) {
  if (is_absent_or_none(text)) {
    text = more;
  } else if (text->is_exactly<Str>() && more.is_exactly<Str>()) {
    str_append(text, more.as<Str>());
  } else {
    text = EML_TRY(binary_op(BinaryOp::Add, Ref(text), more));
  }
  return Ok{};
}

Ref given_or(Value given, const Ref& fallback) { return is_absent_or_none(given) ? fallback : Ref(given); }

Status initialize(Value self, const Args& arguments) {
  const auto [elements, comments, instructions, inserts_comments, inserts_instructions] =
      EML_TRY(parse_arguments(arguments, {"TreeBuilder", 0, 1},
                              {"element_factory", "comment_factory", "pi_factory", "insert_comments", "insert_pis"}));
  auto* builder = self.as<TreeBuilder>();
  builder->element_factory = given_or(elements, {});
  builder->comment_factory = given_or(comments, tree_settings().comment_factory);
  builder->instruction_factory = given_or(instructions, tree_settings().instruction_factory);
  builder->inserts_comments = EML_TRY(optional_flag(inserts_comments));
  builder->inserts_instructions = EML_TRY(optional_flag(inserts_instructions));
  return Ok{};
}

Ref start_method(const Args& arguments) {
  if (!arguments[2].is<Dict>()) return raise_bad_argument("start", "argument 2", "dict", arguments[2]);
  return arguments[0].as<TreeBuilder>()->start(arguments[1], arguments[2]);
}

constexpr MethodDef kMethods[] = {
    of_two("start", start_method),
    of_one("end", [](const Args& a) { return a[0].as<TreeBuilder>()->end(); }),
    of_one("data", [](const Args& a) { return none_after(a[0].as<TreeBuilder>()->add_text(a[1])); }),
    of_one("comment", [](const Args& a) { return a[0].as<TreeBuilder>()->add_comment(a[1]); }),
    {"pi", [](const Args& a) { return a[0].as<TreeBuilder>()->add_instruction(a[1], or_none(a.optional(2))); },
     Convention::Positional, 1, 2},
    {"close", [](const Args& a) { return or_none(a[0].as<TreeBuilder>()->root); }, Convention::NoArguments},
};

Ref set_factories(const Args& arguments) {
  for (size_t i = 0; i < 2; ++i) {
    if (arguments[i].is_none() || type_of(arguments[i])->spec.call != nullptr) continue;
    return raise(type_error, {i == 0 ? "Comment" : "PI", " factory must be callable, not ", type_name(arguments[i])});
  }
  TreeSettings& settings = tree_settings();
  return make_tuple({or_none(std::exchange(settings.comment_factory, given_or(arguments[0], {}))),
                     or_none(std::exchange(settings.instruction_factory, given_or(arguments[1], {})))});
}

constexpr MethodDef kFunctions[] = {{"SubElement", make_sub_element}, of_two("_set_factories", set_factories)};

Status populate(Module* module) {
  std::exchange(tree_settings(), {.error_class = make_error_class("xml.etree.ElementTree", "ParseError",
                                                                  {find_exception_type("SyntaxError")})});
  add_to_module(module, "ParseError", tree_settings().error_class);
  for (Type* type : {&element_type, &tree_builder_type, &tree_parser_type}) add_type_to_module(module, *type);
  return Ok{};
}

}  // namespace

TreeSettings& tree_settings() {
  static auto* const settings = new TreeSettings;
  return *settings;
}

void TreeBuilder::traverse(Visitor visitor) {
  for (Ref* part : {&element_factory, &comment_factory, &instruction_factory, &root, &last, &pending, &add_report})
    visitor(*part);
  for (Ref& element : open) visitor(element);
  for (Ref& name : report_names) visitor(name);
}

Status TreeBuilder::report(Report kind, Value subject) {
  const Ref& name = report_names[static_cast<size_t>(kind)];
  if (name) EML_TRY(call(Ref(add_report), {make_tuple({name, subject})}));
  return Ok{};
}

Status TreeBuilder::flush_text() {
  if (!pending) return Ok{};
  const Ref text = std::move(pending);
  const Ref node = last;
  if (type_of(node) == &element_type)
    return extend_text(is_in_tail ? node.as<Element>()->tail : node.as<Element>()->text, text);
  Str* name = is_in_tail ? EML_NAME("tail") : EML_NAME("text");
  Ref whole = EML_TRY(get_attribute(node, name));
  EML_TRY(extend_text(whole, text));
  return set_attribute(node, name, whole);
}

Ref TreeBuilder::start(Value tag, Ref attributes) {
  EML_TRY(flush_text());
  Ref node = element_factory ? EML_TRY(call(Ref(element_factory), {tag, attributes ? attributes : make_dict()}))
                             : make_element(tag, std::move(attributes));
  if (!open.empty()) {
    EML_TRY(add_child(Ref(open.back()), node));
  } else if (root) {
    return raise(*tree_settings().error_class, {"multiple elements on top level"});
  } else {
    root = node;
  }
  open.push_back(node);
  is_in_tail = false;
  last = node;
  EML_TRY(report(Report::Start, node));
  return node;
}

Ref TreeBuilder::end() {
  EML_TRY(flush_text());
  if (open.empty()) return raise(index_error, {"pop from empty stack"});
  Ref node = std::move(open.back());
  open.pop_back();
  is_in_tail = true;
  last = node;
  EML_TRY(report(Report::End, node));
  return node;
}

Status TreeBuilder::add_text(Value text) { return last ? extend_text(pending, text) : Ok{}; }

Ref TreeBuilder::add_node(Ref node, bool is_inserted, Report kind) {
  if (is_inserted && !open.empty()) {
    EML_TRY(add_child(Ref(open.back()), node));
    is_in_tail = true;
    last = node;
  }
  EML_TRY(report(kind, node));
  return node;
}

Ref TreeBuilder::add_comment(Value text) {
  EML_TRY(flush_text());
  const Ref factory = comment_factory;
  return add_node(factory ? EML_TRY(call(factory, {text})) : Ref(text), factory && inserts_comments, Report::Comment);
}

Ref TreeBuilder::add_instruction(Value target, Value text) {
  EML_TRY(flush_text());
  const Ref factory = instruction_factory;
  return add_node(factory ? EML_TRY(call(factory, {target, text})) : make_tuple({target, text}),
                  factory && inserts_instructions, Report::Instruction);
}

constinit Type tree_builder_type{{
    .name = "xml.etree.ElementTree.TreeBuilder",
    .subclassable = true,
    .methods = table_of<kMethods>,
    .dispose = dispose_as<TreeBuilder>,
    .traverse = traverse_as<TreeBuilder>,
    .construct = construct_empty<TreeBuilder, &tree_builder_type>,
    .initialize = initialize,
}};

}  // namespace eml::rt::xml

namespace eml::rt {

extern constinit const ModuleDef elementtree_module{"_elementtree", xml::kFunctions, xml::populate};

}  // namespace eml::rt
