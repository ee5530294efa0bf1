// From libexpat's callbacks to the program's handlers.
#include <expat.h>

#include "library/text/xml/parser.h"
#include "runtime/containers/containers.h"

namespace eml::rt::xml {
namespace {

// Ways to hand on an argument of a callback.
struct Name {
  const char* text;
};
struct Chunk {
  const char* text;
  int length;
};

Ref convert(Parser* /*parser*/, int number) { return make_int(number); }
Ref convert(Parser* /*parser*/, const char* text) { return text != nullptr ? make_str(text) : none(); }
Ref convert(Parser* /*parser*/, Chunk chunk) {
  return chunk.text != nullptr ? make_str({chunk.text, static_cast<size_t>(chunk.length)}) : none();
}

Ref convert(Parser* parser, Name name) {
  Ref text = convert(parser, name.text);
  return parser->names && name.text != nullptr ? dict_set_default(parser->names.as<Dict>(), text, text) : text;
}

Ref convert(Parser* parser, const XML_Content* model) {
  EML_TRY(check_native_depth(" in conv_content_model"));
  const Ref children = make_blank_tuple(model->numchildren);
  for (size_t i = 0; i < model->numchildren; ++i)
    children.as<Tuple>()->items()[i] = EML_TRY(convert(parser, &model->children[i])).take();
  return make_tuple({make_int(model->type), make_int(model->quant), convert(parser, model->name), children});
}

// Names and values take turns.
Ref convert(Parser* parser, const char** attributes) {
  const int given = parser->omits_default_attributes ? XML_GetSpecifiedAttributeCount(parser->expat) : INT32_MAX;
  Ref collected = parser->orders_attributes ? make_list() : make_dict();
  for (int i = 0; i < given && attributes[i] != nullptr; i += 2) {
    Ref name = EML_TRY(convert(parser, Name{attributes[i]}));
    Ref value = make_str(attributes[i + 1]);
    if (collected->is<List>()) {
      list_append(collected.as<List>(), std::move(name));
      list_append(collected.as<List>(), std::move(value));
    } else {
      EML_TRY(dict_set(collected.as<Dict>(), name, value));
    }
  }
  return collected;
}

template <class... Parts>
Ref call_handler(Parser* parser, Event event, Parts... parts) {
  const Ref handler = parser->handler(event);
  if (!handler || handler->is_none()) return none();
  std::array<Ref, sizeof...(Parts)> owned;
  std::array<Value, sizeof...(Parts)> values;
  size_t count = 0;
  if (!(... && (owned[count++] = convert(parser, parts)))) return Failure{};
  std::copy(owned.begin(), owned.end(), values.begin());
  return call(handler, Args{values.data(), count});
}

Parser* parser_of(void* data) { return static_cast<Parser*>(static_cast<Session*>(data)); }

template <class... Parts>
void report(void* data, Event event, Parts... parts) {
  Parser* parser = parser_of(data);
  parser->guard([&]() -> Status {
    EML_TRY(flush_text(parser));
    EML_TRY(call_handler(parser, event, parts...));
    return Ok{};
  });
}

// For the handlers whose result says whether to go on.
template <class... Parts>
int ask(void* data, Event event, Parts... parts) {
  Parser* parser = parser_of(data);
  bool goes_on = false;
  parser->guard([&]() -> Status {
    EML_TRY(flush_text(parser));
    goes_on = EML_TRY(to_int64(EML_TRY(call_handler(parser, event, parts...)))) != 0;
    return Ok{};
  });
  return goes_on ? 1 : 0;
}

using Chars = const char*;

void on_text(void* data, Chars text, int length) {
  Parser* parser = parser_of(data);
  const auto size = static_cast<size_t>(length);
  parser->guard([&]() -> Status {
    if (parser->text.size() + size > parser->buffer_size) EML_TRY(flush_text(parser));
    if (!parser->buffers_text || size > parser->buffer_size) {
      EML_TRY(call_handler(parser, Event::CharacterData, Chunk{text, length}));
    } else if (parser->handler(Event::CharacterData)) {
      parser->text.append(text, size);
    }
    return Ok{};
  });
}

void on_element_declaration(void* data, Chars name, XML_Content* model) {
  report(data, Event::ElementDecl, Name{name}, static_cast<const XML_Content*>(model));
  XML_FreeContentModel(parser_of(data)->expat, model);
}

}  // namespace

Status flush_text(Parser* parser) {
  if (parser->text.empty()) return Ok{};
  const std::string text = std::exchange(parser->text, {});
  EML_TRY(call_handler(parser, Event::CharacterData, Chunk{text.data(), static_cast<int>(text.size())}));
  return Ok{};
}

void listen(Parser* parser, Event event) {
  using enum Event;
  // In a run of text, libexpat calls the callback again without checking that it is still there.
  const bool is_wanted = parser->handler(event) || (event == CharacterData && parser->is_parsing);
  const auto set = [&]<class Callback>(void (*setter)(XML_Parser, Callback), std::type_identity_t<Callback> callback) {
    setter(parser->expat, is_wanted ? callback : nullptr);
  };
  switch (event) {
    case StartElement:
      return set(XML_SetStartElementHandler,
                 [](void* data, Chars name, Chars* attributes) { report(data, StartElement, Name{name}, attributes); });
    case EndElement:
      return set(XML_SetEndElementHandler, [](void* data, Chars name) { report(data, EndElement, Name{name}); });
    case ProcessingInstruction:
      return set(XML_SetProcessingInstructionHandler,
                 [](void* data, Chars target, Chars text) { report(data, ProcessingInstruction, Name{target}, text); });
    case CharacterData: return set(XML_SetCharacterDataHandler, on_text);
    case UnparsedEntityDecl:
      return set(XML_SetUnparsedEntityDeclHandler,
                 [](void* data, Chars name, Chars base, Chars system, Chars id, Chars notation) {
                   report(data, UnparsedEntityDecl, Name{name}, Name{base}, Name{system}, Name{id}, Name{notation});
                 });
    case NotationDecl:
      return set(XML_SetNotationDeclHandler, [](void* data, Chars name, Chars base, Chars system, Chars id) {
        report(data, NotationDecl, Name{name}, Name{base}, Name{system}, Name{id});
      });
    case StartNamespaceDecl:
      return set(XML_SetStartNamespaceDeclHandler, [](void* data, Chars prefix, Chars uri) {
        report(data, StartNamespaceDecl, Name{prefix}, Name{uri});
      });
    case EndNamespaceDecl:
      return set(XML_SetEndNamespaceDeclHandler,
                 [](void* data, Chars prefix) { report(data, EndNamespaceDecl, Name{prefix}); });
    case Comment: return set(XML_SetCommentHandler, [](void* data, Chars text) { report(data, Comment, text); });
    case StartCdataSection:
      return set(XML_SetStartCdataSectionHandler, [](void* data) { report(data, StartCdataSection); });
    case EndCdataSection: return set(XML_SetEndCdataSectionHandler, [](void* data) { report(data, EndCdataSection); });
    case Default:
      return set(XML_SetDefaultHandler,
                 [](void* data, Chars text, int length) { report(data, Default, Chunk{text, length}); });
    case DefaultExpand:
      return set(XML_SetDefaultHandlerExpand,
                 [](void* data, Chars text, int length) { report(data, DefaultExpand, Chunk{text, length}); });
    case NotStandalone: return set(XML_SetNotStandaloneHandler, [](void* data) { return ask(data, NotStandalone); });
    case ExternalEntityRef:
      return set(XML_SetExternalEntityRefHandler,
                 [](XML_Parser expat, Chars context, Chars base, Chars system, Chars id) {
                   return ask(XML_GetUserData(expat), ExternalEntityRef, context, Name{base}, Name{system}, Name{id});
                 });
    case StartDoctypeDecl:
      return set(XML_SetStartDoctypeDeclHandler, [](void* data, Chars name, Chars system, Chars id, int has_subset) {
        report(data, StartDoctypeDecl, Name{name}, Name{system}, Name{id}, has_subset);
      });
    case EndDoctypeDecl: return set(XML_SetEndDoctypeDeclHandler, [](void* data) { report(data, EndDoctypeDecl); });
    case EntityDecl:
      return set(XML_SetEntityDeclHandler, [](void* data, Chars name, int is_parameter, Chars value, int length,
                                              Chars base, Chars system, Chars id, Chars notation) {
        report(data, EntityDecl, Name{name}, is_parameter, Chunk{value, length}, Name{base}, Name{system}, Name{id},
               Name{notation});
      });
    case XmlDecl:
      return set(XML_SetXmlDeclHandler, [](void* data, Chars version, Chars encoding, int standalone) {
        report(data, XmlDecl, version, encoding, standalone);
      });
    case ElementDecl: return set(XML_SetElementDeclHandler, on_element_declaration);
    case AttlistDecl:
      return set(XML_SetAttlistDeclHandler,
                 [](void* data, Chars element, Chars name, Chars type, Chars fallback, int is_required) {
                   report(data, AttlistDecl, Name{element}, Name{name}, type, fallback, is_required);
                 });
    case SkippedEntity:
      return set(XML_SetSkippedEntityHandler, [](void* data, Chars name, int is_parameter) {
        report(data, SkippedEntity, Name{name}, is_parameter);
      });
  }
}

}  // namespace eml::rt::xml
