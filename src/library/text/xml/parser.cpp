#include "library/text/xml/parser.h"

#define XML_DTD  // so that the header declares the limits on expansion
#include <expat.h>

#include "runtime/numbers/big_int.h"
#include "runtime/strings/text.h"

namespace eml::rt::xml {
namespace {

Parser* parser_of(const Args& arguments) { return arguments[0].as<Parser>(); }

Failure raise_expat_error(const Parser* parser, XML_Error code, const char* message = nullptr) {
  const Ref error = EML_TRY(parser->make_error(parser->error_class, code));
  if (message != nullptr) EML_TRY(set_attribute(error, EML_NAME("args"), make_tuple({make_str(message)})));
  EML_TRY(set_attribute(error, EML_NAME("offset"), parser->column()));
  EML_TRY(set_attribute(error, EML_NAME("lineno"), parser->line()));
  return raise_instance(error);
}

Status feed(Parser* parser, Value data, bool is_final) {
  if (EML_TRY(parser->feed(data, is_final))) return Ok{};
  return raise_expat_error(parser, XML_GetErrorCode(parser->expat));
}

Ref parse(const Args& arguments) {
  EML_TRY(feed(parser_of(arguments), arguments[1], EML_TRY(optional_flag(arguments.optional(2)))));
  EML_TRY(flush_text(parser_of(arguments)));
  return make_int(1);
}

Ref parse_file(const Args& arguments) {
  constexpr size_t kWanted = 2048;
  const Ref read = EML_TRY(find_attribute(arguments[1], EML_NAME("read")));
  if (read->is_exhausted()) return raise(type_error, {"argument must have 'read' attribute"});
  for (bool is_final = false; !is_final;) {
    const Ref chunk = EML_TRY(call(read, {make_int(kWanted)}));
    if (!is_bytes_like(chunk))
      return raise(type_error, {"read() did not return a bytes object (type=", type_name(chunk), ")"});
    const size_t size = Text(chunk.get()).length();
    if (size > kWanted) {
      return raise(value_error, {"read() returned too much data: ", kWanted, " bytes requested, ", size, " returned"});
    }
    is_final = size == 0;
    EML_TRY(feed(parser_of(arguments), chunk, is_final));
  }
  EML_TRY(flush_text(parser_of(arguments)));
  return make_int(1);
}

Ref set_base(const Args& arguments) {
  if (!arguments[1].is<Str>()) return raise_bad_argument("SetBase", "argument", "str", arguments[1]);
  const std::optional<std::string> base = EML_TRY(optional_string("SetBase", "argument", arguments[1]));
  if (XML_SetBase(parser_of(arguments)->expat, text_or_null(base)) != XML_STATUS_OK) throw std::bad_alloc();
  return none();
}

Ref get_base(const Args& arguments) {
  const char* base = XML_GetBase(parser_of(arguments)->expat);
  return base != nullptr ? make_str(base) : none();
}

Ref get_input_context(const Args& arguments) {
  const Parser* parser = parser_of(arguments);
  int offset = 0;
  int size = 0;
  const char* bytes = parser->is_parsing ? XML_GetInputContext(parser->expat, &offset, &size) : nullptr;
  return bytes != nullptr ? make_bytes({bytes + offset, bytes + size}) : none();
}

Ref make_entity_parser(const Args& arguments) {
  constexpr std::string_view kFunction = "ExternalEntityParserCreate";
  const std::optional<std::string> context = EML_TRY(optional_string(kFunction, "argument 1", arguments[1]));
  if (arguments.count > 2 && !arguments[2].is<Str>())
    return raise_bad_argument(kFunction, "argument 2", "str", arguments[2]);
  const std::optional<std::string> encoding = EML_TRY(optional_string(kFunction, "argument 2", arguments.optional(2)));
  const Parser* parent = parser_of(arguments);
  Ref result = make_parser(XML_ExternalEntityParserCreate(parent->expat, text_or_null(context), text_or_null(encoding)),
                           parent->error_class, parent->names);
  auto* child = result.as<Parser>();
  child->parent = parent;
  child->handlers = parent->handlers;
  child->buffer_size = parent->buffer_size;
  for (const auto flag : {&Parser::buffers_text, &Parser::orders_attributes, &Parser::omits_default_attributes,
                          &Parser::reports_prefixes}) {
    child->*flag = parent->*flag;
  }
  return result;
}

Ref set_parameter_entity_parsing(const Args& arguments) {
  const int64_t mode = EML_TRY(to_c_int(arguments[1]));
  const auto known = static_cast<XML_ParamEntityParsing>(
      mode >= 0 && mode <= XML_PARAM_ENTITY_PARSING_ALWAYS ? mode : int64_t{XML_PARAM_ENTITY_PARSING_ALWAYS});
  return make_int(XML_SetParamEntityParsing(parser_of(arguments)->expat, known));
}

Ref use_foreign_dtd(const Args& arguments) {
  const XML_Error code = XML_UseForeignDTD(parser_of(arguments)->expat,
                                           EML_TRY(optional_flag(arguments.optional(1), true)) ? XML_TRUE : XML_FALSE);
  return code == XML_ERROR_NONE ? none() : raise_expat_error(parser_of(arguments), code);
}

Ref set_reparse_deferral(const Args& arguments) {
  Parser* parser = parser_of(arguments);
  const bool is_wanted = EML_TRY(is_truthy(arguments[1]));
  parser->defers_reparsing = parser->set_reparse_deferral(is_wanted) && is_wanted;
  return none();
}

Ref get_reparse_deferral(const Args& arguments) { return make_bool(parser_of(arguments)->defers_reparsing); }

constexpr char kNotRoot[] = "parser must be a root parser";

Ref set_expansion_threshold(const Args& arguments) {
  const int64_t bytes = EML_TRY(to_int64(arguments[1]));
  if (bytes < 0) return raise(value_error, {"Cannot convert negative int"});
  if (XML_SetBillionLaughsAttackProtectionActivationThreshold(parser_of(arguments)->expat, bytes) != 0) return none();
  return raise_expat_error(parser_of(arguments), XML_ERROR_INVALID_ARGUMENT, kNotRoot);
}

Ref set_greatest_expansion(const Args& arguments) {
  const auto factor = static_cast<float>(EML_TRY(to_double(arguments[1])));
  if (XML_SetBillionLaughsAttackProtectionMaximumAmplification(parser_of(arguments)->expat, factor) != 0) return none();
  return raise_expat_error(parser_of(arguments), XML_ERROR_INVALID_ARGUMENT,
                           factor >= 1 ? kNotRoot : "'max_factor' must be at least 1.0");
}

Ref limit_allocation(const Args& /*arguments*/) { return raise_gap({"libexpat's allocation tracker"}); }

constexpr MethodDef kMethods[] = {
    {"Parse", parse, Convention::Positional, 1, 2},
    of_one("ParseFile", parse_file),
    of_one("SetBase", set_base),
    {"GetBase", get_base, Convention::NoArguments},
    {"GetInputContext", get_input_context, Convention::NoArguments},
    {"ExternalEntityParserCreate", make_entity_parser, Convention::Positional, 1, 2},
    of_one("SetParamEntityParsing", set_parameter_entity_parsing),
    {"UseForeignDTD", use_foreign_dtd, Convention::Positional, 0, 1},
    of_one("SetReparseDeferralEnabled", set_reparse_deferral),
    {"GetReparseDeferralEnabled", get_reparse_deferral, Convention::NoArguments},
    of_one("SetBillionLaughsAttackProtectionActivationThreshold", set_expansion_threshold),
    of_one("SetBillionLaughsAttackProtectionMaximumAmplification", set_greatest_expansion),
    of_one("SetAllocTrackerActivationThreshold", limit_allocation),
    of_one("SetAllocTrackerMaximumAmplification", limit_allocation),
};

Status check_not_deleted(Value value) {
  if (value.is_absent()) return raise(runtime_error, {"Cannot delete attribute"});
  return Ok{};
}

template <Event Which>
constexpr PropertyDef handler(std::string_view name) {
  return {name, [](Value self) { return or_none(self.as<Parser>()->handler(Which)); },
          [](Value self, Value value) -> Status {
            auto* parser = self.as<Parser>();
            EML_TRY(check_not_deleted(value));
            if (Which == Event::CharacterData) EML_TRY(flush_text(parser));
            parser->handler(Which) = value.is_none() ? Ref() : Ref(value);
            listen(parser, Which);
            return Ok{};
          }};
}

template <bool Parser::* Member>
constexpr PropertyDef flag(std::string_view name) {
  return {name, [](Value self) { return make_bool(self.as<Parser>()->*Member); },
          [](Value self, Value value) -> Status {
            auto* parser = self.as<Parser>();
            EML_TRY(check_not_deleted(value));
            parser->*Member = EML_TRY(is_truthy(value));
            if (Member == &Parser::reports_prefixes)
              XML_SetReturnNSTriplet(parser->expat, parser->reports_prefixes ? 1 : 0);
            return parser->buffers_text ? Ok{} : flush_text(parser);
          }};
}

template <auto Read>
Ref read_number(Value self) {
  return make_int(static_cast<int64_t>(Read(self.as<Parser>()->expat)));
}

Status set_buffer_size(Value self, Value value) {
  auto* parser = self.as<Parser>();
  EML_TRY(check_not_deleted(value));
  if (!is_int(value)) return raise(type_error, {"buffer_size must be an integer"});
  const int64_t size = EML_TRY(to_int64(value));
  if (size <= 0) return raise(value_error, {"buffer_size must be greater than zero"});
  if (size > INT32_MAX) return raise(value_error, {"buffer_size must not be greater than ", INT32_MAX});
  if (static_cast<size_t>(size) == parser->buffer_size) return Ok{};
  EML_TRY(flush_text(parser));
  parser->buffer_size = size;
  parser->buffers_text = true;
  return Ok{};
}

constexpr PropertyDef kProperties[] = {
    handler<Event::StartElement>("StartElementHandler"),
    handler<Event::EndElement>("EndElementHandler"),
    handler<Event::ProcessingInstruction>("ProcessingInstructionHandler"),
    handler<Event::CharacterData>("CharacterDataHandler"),
    handler<Event::UnparsedEntityDecl>("UnparsedEntityDeclHandler"),
    handler<Event::NotationDecl>("NotationDeclHandler"),
    handler<Event::StartNamespaceDecl>("StartNamespaceDeclHandler"),
    handler<Event::EndNamespaceDecl>("EndNamespaceDeclHandler"),
    handler<Event::Comment>("CommentHandler"),
    handler<Event::StartCdataSection>("StartCdataSectionHandler"),
    handler<Event::EndCdataSection>("EndCdataSectionHandler"),
    handler<Event::Default>("DefaultHandler"),
    handler<Event::DefaultExpand>("DefaultHandlerExpand"),
    handler<Event::NotStandalone>("NotStandaloneHandler"),
    handler<Event::ExternalEntityRef>("ExternalEntityRefHandler"),
    handler<Event::StartDoctypeDecl>("StartDoctypeDeclHandler"),
    handler<Event::EndDoctypeDecl>("EndDoctypeDeclHandler"),
    handler<Event::EntityDecl>("EntityDeclHandler"),
    handler<Event::XmlDecl>("XmlDeclHandler"),
    handler<Event::ElementDecl>("ElementDeclHandler"),
    handler<Event::AttlistDecl>("AttlistDeclHandler"),
    handler<Event::SkippedEntity>("SkippedEntityHandler"),
    flag<&Parser::buffers_text>("buffer_text"),
    flag<&Parser::orders_attributes>("ordered_attributes"),
    flag<&Parser::omits_default_attributes>("specified_attributes"),
    flag<&Parser::reports_prefixes>("namespace_prefixes"),
    {"buffer_size", [](Value self) { return make_int(static_cast<int64_t>(self.as<Parser>()->buffer_size)); },
     set_buffer_size},
    {"buffer_used", [](Value self) { return make_int(static_cast<int64_t>(self.as<Parser>()->text.size())); }},
    {"intern", get_member_of<&Parser::names>},
    {"ErrorCode", read_number<XML_GetErrorCode>},
    {"ErrorLineNumber", read_number<XML_GetCurrentLineNumber>},
    {"ErrorColumnNumber", read_number<XML_GetCurrentColumnNumber>},
    {"ErrorByteIndex", read_number<XML_GetCurrentByteIndex>},
    {"CurrentLineNumber", read_number<XML_GetCurrentLineNumber>},
    {"CurrentColumnNumber", read_number<XML_GetCurrentColumnNumber>},
    {"CurrentByteIndex", read_number<XML_GetCurrentByteIndex>},
};

}  // namespace

Ref make_parser(XML_ParserStruct* expat, Value error_class, Value names) {
  Ref result = Ref::adopt(allocate<Parser>(parser_type));
  auto* parser = result.as<Parser>();
  parser->adopt(expat);
  parser->error_class = error_class;
  parser->names = names;
  parser->defers_reparsing = parser->set_reparse_deferral(true);
  return result;
}

constinit Type parser_type{{
    .name = "pyexpat.xmlparser",
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Parser>,
    .traverse = traverse_as<Parser>,
}};

}  // namespace eml::rt::xml
