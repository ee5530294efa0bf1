// `_elementtree`'s XMLParser: from libexpat's callbacks to a TreeBuilder, or to any target's methods.
#include <expat.h>

#include "library/text/xml/session.h"
#include "library/text/xml/tree_builder.h"
#include "runtime/containers/containers.h"
#include "runtime/strings/text.h"

namespace eml::rt::xml {
namespace {

using Chars = const char*;
using Report = TreeBuilder::Report;

enum Method : uint8_t { kStart, kEnd, kComment, kInstruction, kStartNamespace, kEndNamespace, kData, kDoctype, kClose };
// The first six are in the order of Report.
constexpr std::string_view kMethodNames[] = {"start",  "end",  "comment", "pi",   "start_ns",
                                             "end_ns", "data", "doctype", "close"};

struct TreeParser : Session {
  Ref target;  // empty until initialised
  Ref entities;
  std::array<Ref, std::size(kMethodNames)> methods;  // those that the target has

  // Null for any other target.
  TreeBuilder* builder() const { return type_of(target) == &tree_builder_type ? target.as<TreeBuilder>() : nullptr; }
  Ref tell(Method method, std::initializer_list<Value> arguments) {
    return methods[method] ? call(Ref(methods[method]), arguments) : none();
  }
  void traverse(Visitor visitor) {
    visitor(target);
    visitor(entities);
    for (Ref& method : methods) visitor(method);
  }
};

Failure raise_parse_error(const TreeParser* parser, int code, std::string_view reason = {}) {
  const Ref error = EML_TRY(parser->make_error(tree_settings().error_class, code, reason));
  EML_TRY(set_attribute(error, EML_NAME("position"), make_tuple({parser->line(), parser->column()})));
  return raise_instance(error);
}

// libexpat gives "uri}name" for "{uri}name".
Ref universal_name(Chars name) {
  if (name == nullptr) return none();
  const std::string_view text = name;
  return share_str((text.find('}') != kNotFound ? make_str("{" + std::string(text)) : make_str(text)).as<Str>());
}

Ref text_or_empty(Chars text) { return make_str(text != nullptr ? text : ""); }

// The callback that runs `Ref handle(TreeParser*, Parts...)`.
template <auto Handle, class... Parts>
void guarded(void* data, Parts... parts) {
  auto* parser = static_cast<TreeParser*>(static_cast<Session*>(data));
  parser->guard([&]() -> Status { return Handle(parser, parts...) ? Status(Ok{}) : Failure{}; });
}

Ref on_start(TreeParser* parser, Chars name, Chars* given) {
  TreeBuilder* builder = parser->builder();
  Ref attributes = *given != nullptr || builder == nullptr ? make_dict() : Ref();
  for (; *given != nullptr; given += 2)
    dict_set_str(attributes.as<Dict>(), universal_name(given[0]).as<Str>(), make_str(given[1]));
  if (builder != nullptr) return builder->start(universal_name(name), std::move(attributes));
  return parser->tell(kStart, {universal_name(name), attributes});
}

Ref on_end(TreeParser* parser, Chars name) {
  return parser->builder() != nullptr ? parser->builder()->end() : parser->tell(kEnd, {universal_name(name)});
}

Ref add_text(TreeParser* parser, Value text) {
  return parser->builder() != nullptr ? none_after(parser->builder()->add_text(text)) : parser->tell(kData, {text});
}

Ref on_text(TreeParser* parser, Chars text, int length) { return add_text(parser, make_str({text, text + length})); }

// Of what has no other callback, only an entity that the document does not define matters.
Ref on_other(TreeParser* parser, Chars text, int length) {
  if (length < 2 || text[0] != '&') return none();
  const Ref entities = parser->entities;
  const DictEntry* entry = EML_TRY(dict_find(entities.as<Dict>(), make_str({text + 1, text + length - 1})));
  if (entry != nullptr) return add_text(parser, Ref(entry->value));
  return raise_parse_error(parser, XML_ERROR_UNDEFINED_ENTITY,
                           "undefined entity " + std::string(text, std::min(length, 100)));
}

Ref on_comment(TreeParser* parser, Chars text) {
  return parser->builder() != nullptr ? parser->builder()->add_comment(make_str(text))
                                      : parser->tell(kComment, {make_str(text)});
}

Ref on_instruction(TreeParser* parser, Chars target, Chars text) {
  TreeBuilder* builder = parser->builder();
  if (builder == nullptr) return parser->tell(kInstruction, {make_str(target), make_str(text)});
  const bool is_wanted = builder->inserts_instructions || builder->report_names[kInstruction];
  return is_wanted ? builder->add_instruction(make_str(target), make_str(text)) : none();
}

Ref on_namespace_start(TreeParser* parser, Chars prefix, Chars uri) {
  if (parser->builder() == nullptr) return parser->tell(kStartNamespace, {text_or_empty(prefix), text_or_empty(uri)});
  return none_after(
      parser->builder()->report(Report::StartNamespace, make_tuple({text_or_empty(prefix), text_or_empty(uri)})));
}

Ref on_namespace_end(TreeParser* parser, Chars prefix) {
  if (parser->builder() == nullptr) return parser->tell(kEndNamespace, {text_or_empty(prefix)});
  return none_after(parser->builder()->report(Report::EndNamespace, Value::none()));
}

Ref on_doctype(TreeParser* parser, Chars name, Chars system, Chars id, int /*has_subset*/) {
  if (parser->methods[kDoctype])
    return parser->tell(kDoctype, {universal_name(name), universal_name(id), universal_name(system)});
  if (EML_TRY(find_attribute(parser, EML_NAME("doctype")))->is_exhausted()) return none();
  return none_after(
      warn("RuntimeWarning",
           {"The doctype() method of XMLParser is ignored.  Define doctype() method on the TreeBuilder target."}));
}

Status initialize(Value self, const Args& arguments) {
  const auto [given_target, given_encoding] =
      EML_TRY(parse_arguments(arguments, {"XMLParser", 0, 0}, {"target", "encoding"}));
  const auto encoding = EML_TRY(optional_string("XMLParser", "argument 'encoding'", given_encoding));
  Ref target = is_absent_or_none(given_target) ? EML_TRY(call(&tree_builder_type, {})) : Ref(given_target);
  decltype(TreeParser::methods) methods;
  for (size_t i = 0; i < methods.size() && type_of(target) != &tree_builder_type; ++i) {
    Ref method = EML_TRY(find_attribute(target, intern(kMethodNames[i])));
    if (!method->is_exhausted()) methods[i] = std::move(method);
  }
  Ref entities = make_dict();
  auto* parser = self.as<TreeParser>();
  if (parser->is_parsing) return raise(runtime_error, {"cannot initialize a parser from within one of its handlers"});
  parser->adopt(XML_ParserCreate_MM(text_or_null(encoding), nullptr, "}"));
  std::swap(parser->target, target);
  std::swap(parser->entities, entities);
  std::swap(parser->methods, methods);
  XML_SetElementHandler(parser->expat, guarded<on_start>, guarded<on_end>);
  XML_SetCharacterDataHandler(parser->expat, guarded<on_text>);
  XML_SetDefaultHandlerExpand(parser->expat, guarded<on_other>);
  XML_SetCommentHandler(parser->expat, guarded<on_comment>);
  XML_SetProcessingInstructionHandler(parser->expat, guarded<on_instruction>);
  XML_SetNamespaceDeclHandler(parser->expat, guarded<on_namespace_start>, guarded<on_namespace_end>);
  XML_SetStartDoctypeDeclHandler(parser->expat, guarded<on_doctype>);
  return Ok{};
}

Result<TreeParser*> ready(const Args& arguments) {
  auto* parser = arguments[0].as<TreeParser>();
  if (!parser->target) return raise(value_error, {"XMLParser.__init__() wasn't called"});
  return parser;
}

Ref after_feeding(const TreeParser* parser, Result<bool> is_well_formed) {
  return EML_TRY(is_well_formed) ? none() : raise_parse_error(parser, XML_GetErrorCode(parser->expat));
}

Ref feed(const Args& arguments) {
  TreeParser* parser = EML_TRY(ready(arguments));
  return after_feeding(parser, parser->feed(arguments[1], false));
}

Ref flush(const Args& arguments) {
  TreeParser* parser = EML_TRY(ready(arguments));
  parser->set_reparse_deferral(false);
  Ref result = after_feeding(parser, parser->feed("", false));
  parser->set_reparse_deferral(true);
  return result;
}

Ref close(const Args& arguments) {
  TreeParser* parser = EML_TRY(ready(arguments));
  EML_TRY(after_feeding(parser, parser->feed("", true)));
  return parser->builder() != nullptr ? or_none(parser->builder()->root) : parser->tell(kClose, {});
}

Ref parse_whole(const Args& arguments) {
  TreeParser* parser = EML_TRY(ready(arguments));
  const Ref read = EML_TRY(get_attribute(arguments[1], EML_NAME("read")));
  for (;;) {
    const Ref chunk = EML_TRY(call(read, {make_int(1 << 16)}));
    if ((!chunk->is<Str>() && !chunk->is<Bytes>()) || Text(chunk.get()).length() == 0) return close(arguments);
    EML_TRY(after_feeding(parser, parser->feed(chunk.get(), false)));
  }
}

Ref set_events(const Args& arguments) {
  const TreeParser* parser = EML_TRY(ready(arguments));
  if (parser->builder() == nullptr)
    return raise(type_error, {"event handling is only supported for ElementTree.TreeBuilder targets"});
  const Ref target = parser->target;
  auto* builder = target.as<TreeBuilder>();
  builder->add_report = EML_TRY(get_attribute(arguments[1], EML_NAME("append")));
  builder->report_names = {};
  const Ref wanted = is_absent_or_none(arguments.optional(2)) ? make_tuple({EML_NAME("end")}) : Ref(arguments[2]);
  if (!is_iterable(wanted)) return raise(type_error, {"events must be a sequence"});
  return none_after(for_each(wanted, [&](const Ref& name) -> Status {
    if (!name->is<Str>() && !name->is<Bytes>()) return raise(value_error, {"invalid events sequence"});
    const std::string text = name->is<Str>() ? to_utf8(name.as<Str>()) : std::string(name.as<Bytes>()->bytes());
    constexpr std::string_view kReportNames[] = {"start", "end", "comment", "pi", "start-ns", "end-ns"};
    const auto* place = std::find(std::begin(kReportNames), std::end(kReportNames), text);
    if (place == std::end(kReportNames)) return raise(value_error, {"unknown event '", text, "'"});
    builder->report_names[place - kReportNames] = name;
    return Ok{};
  }));
}

Ref version(Value /*self*/) {
  const XML_Expat_Version numbers = XML_ExpatVersionInfo();
  return make_str(join_pieces({"Expat ", numbers.major, ".", numbers.minor, ".", numbers.micro}));
}

constexpr MethodDef kMethods[] = {
    of_one("feed", feed),
    {"flush", flush, Convention::NoArguments},
    {"close", close, Convention::NoArguments},
    of_one("_parse_whole", parse_whole),
    {"_setevents", set_events, Convention::Positional, 1, 2},
};

constexpr PropertyDef kProperties[] = {
    {"entity", get_member_of<&TreeParser::entities>},
    {"target", get_member_of<&TreeParser::target>},
    {"version", version},
};

}  // namespace

constinit Type tree_parser_type{{
    .name = "xml.etree.ElementTree.XMLParser",
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<TreeParser>,
    .traverse = traverse_as<TreeParser>,
    .construct = construct_empty<TreeParser, &tree_parser_type>,
    .initialize = initialize,
}};

}  // namespace eml::rt::xml
