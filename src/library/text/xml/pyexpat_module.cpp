#include <expat.h>

#include "library/library.h"
#include "library/text/xml/parser.h"

namespace eml::rt {
namespace {

// By code, from 1.
constexpr std::string_view kErrorNames[] = {"NO_MEMORY",
                                            "SYNTAX",
                                            "NO_ELEMENTS",
                                            "INVALID_TOKEN",
                                            "UNCLOSED_TOKEN",
                                            "PARTIAL_CHAR",
                                            "TAG_MISMATCH",
                                            "DUPLICATE_ATTRIBUTE",
                                            "JUNK_AFTER_DOC_ELEMENT",
                                            "PARAM_ENTITY_REF",
                                            "UNDEFINED_ENTITY",
                                            "RECURSIVE_ENTITY_REF",
                                            "ASYNC_ENTITY",
                                            "BAD_CHAR_REF",
                                            "BINARY_ENTITY_REF",
                                            "ATTRIBUTE_EXTERNAL_ENTITY_REF",
                                            "MISPLACED_XML_PI",
                                            "UNKNOWN_ENCODING",
                                            "INCORRECT_ENCODING",
                                            "UNCLOSED_CDATA_SECTION",
                                            "EXTERNAL_ENTITY_HANDLING",
                                            "NOT_STANDALONE",
                                            "UNEXPECTED_STATE",
                                            "ENTITY_DECLARED_IN_PE",
                                            "FEATURE_REQUIRES_XML_DTD",
                                            "CANT_CHANGE_FEATURE_ONCE_PARSING",
                                            "UNBOUND_PREFIX",
                                            "UNDECLARING_PREFIX",
                                            "INCOMPLETE_PE",
                                            "XML_DECL",
                                            "TEXT_DECL",
                                            "PUBLICID",
                                            "SUSPENDED",
                                            "NOT_SUSPENDED",
                                            "ABORTED",
                                            "FINISHED",
                                            "SUSPEND_PE",
                                            "RESERVED_PREFIX_XML",
                                            "RESERVED_PREFIX_XMLNS",
                                            "RESERVED_NAMESPACE_URI",
                                            "INVALID_ARGUMENT",
                                            "NO_BUFFER",
                                            "AMPLIFICATION_LIMIT_BREACH",
                                            "NOT_STARTED"};
constexpr std::string_view kContentTypes[] = {"EMPTY", "ANY", "MIXED", "NAME", "CHOICE", "SEQ"};  // from 1
constexpr std::string_view kQuantifiers[] = {"NONE", "OPT", "REP", "PLUS"};
constexpr std::string_view kEntityModes[] = {"NEVER", "UNLESS_STANDALONE", "ALWAYS"};

constinit Type* error_class = nullptr;

Ref create_parser(const Args& arguments) {
  const auto [encoding_argument, separator_argument, names] =
      EML_TRY(parse_arguments(arguments, {"ParserCreate"}, {"encoding", "namespace_separator", "intern"}));
  const auto encoding = EML_TRY(xml::optional_string("ParserCreate", "argument 'encoding'", encoding_argument));
  const auto separator =
      EML_TRY(xml::optional_string("ParserCreate", "argument 'namespace_separator'", separator_argument));
  if (separator && separator->size() > 1) {
    return raise(value_error, {"namespace_separator must be at most one character, omitted, or None"});
  }
  if (!is_absent_or_none(names) && !names.is<Dict>()) return raise(type_error, {"intern must be a dictionary"});
  const Ref shared = names.is_absent() ? make_dict() : (names.is_none() ? Ref() : Ref(names));
  return xml::make_parser(XML_ParserCreate_MM(xml::text_or_null(encoding), nullptr, xml::text_or_null(separator)),
                          error_class, shared);
}

// None for a code that this libexpat does not have.
Ref error_text(int64_t code) {
  const char* text =
      code > 0 && code <= std::ssize(kErrorNames) ? XML_ErrorString(static_cast<XML_Error>(code)) : nullptr;
  return text != nullptr ? make_str(text) : none();
}

constexpr MethodDef kFunctions[] = {
    {"ParserCreate", create_parser},
    of_one("ErrorString", [](const Args& a) -> Ref { return error_text(EML_TRY(to_int64(a[0]))); }),
};

Result<Module*> add_submodule(Module* parent, std::string_view name) {
  const Ref full_name = make_str(join_pieces({"pyexpat.", name}));
  const Ref module = EML_TRY(call(&module_type, {full_name}));
  EML_TRY(set_item(EML_TRY(import_attribute("sys", "modules")), full_name, module));
  add_to_module(parent, name, module);
  return module.as<Module>();
}

void add_numbered(Module* module, std::string_view prefix, std::span<const std::string_view> names, int64_t number) {
  for (const std::string_view name : names) add_to_module(module, join_pieces({prefix, name}), make_int(number++));
}

Status add_errors(Module* errors) {
  const Ref codes = make_dict();
  const Ref messages = make_dict();
  for (int64_t code = 1; code <= std::ssize(kErrorNames); ++code) {
    const Ref text = error_text(code);
    if (text->is_none()) continue;
    add_to_module(errors, join_pieces({"XML_ERROR_", kErrorNames[code - 1]}), text);
    EML_TRY(dict_set(codes.as<Dict>(), text, make_int(code)));
    EML_TRY(dict_set(messages.as<Dict>(), make_int(code), text));
  }
  add_to_module(errors, "codes", codes);
  add_to_module(errors, "messages", messages);
  return Ok{};
}

Status populate(Module* module) {
  error_class = make_error_class("xml.parsers.expat", "ExpatError", {&exception_type});
  add_to_module(module, "error", error_class);
  add_to_module(module, "ExpatError", error_class);
  add_to_module(module, "XMLParserType", &xml::parser_type);
  const XML_Expat_Version version = XML_ExpatVersionInfo();
  add_to_module(module, "version_info",
                make_tuple({make_int(version.major), make_int(version.minor), make_int(version.micro)}));
  add_to_module(module, "EXPAT_VERSION", make_str(XML_ExpatVersion()));
  add_to_module(module, "native_encoding", make_str("UTF-8"));
  add_numbered(module, "XML_PARAM_ENTITY_PARSING_", kEntityModes, 0);
  const Ref features = make_list();
  for (const XML_Feature* feature = XML_GetFeatureList(); feature->feature != XML_FEATURE_END; ++feature) {
    list_append(features.as<List>(), make_tuple({make_str(feature->name), make_int(feature->value)}));
  }
  add_to_module(module, "features", features);
  Module* model = EML_TRY(add_submodule(module, "model"));
  add_numbered(model, "XML_CTYPE_", kContentTypes, 1);
  add_numbered(model, "XML_CQUANT_", kQuantifiers, 0);
  return add_errors(EML_TRY(add_submodule(module, "errors")));
}

}  // namespace

extern constinit const ModuleDef pyexpat_module{"pyexpat", kFunctions, populate};

}  // namespace eml::rt
