#pragma once

#include <array>
#include <string>

#include "library/text/xml/session.h"

// pyexpat's parser object, on libexpat.
namespace eml::rt::xml {

enum class Event : uint8_t {
  StartElement,
  EndElement,
  ProcessingInstruction,
  CharacterData,
  UnparsedEntityDecl,
  NotationDecl,
  StartNamespaceDecl,
  EndNamespaceDecl,
  Comment,
  StartCdataSection,
  EndCdataSection,
  Default,
  DefaultExpand,
  NotStandalone,
  ExternalEntityRef,
  StartDoctypeDecl,
  EndDoctypeDecl,
  EntityDecl,
  XmlDecl,
  ElementDecl,
  AttlistDecl,
  SkippedEntity,
};
inline constexpr size_t kEvents = static_cast<size_t>(Event::SkippedEntity) + 1;

struct Parser : Session {
  Ref error_class;
  Ref names;  // a Dict through which equal names are shared, or empty
  std::array<Ref, kEvents> handlers;
  std::string text;  // character data that is waiting, with `buffers_text`
  size_t buffer_size = 8192;
  bool buffers_text = false;
  bool orders_attributes = false;
  bool omits_default_attributes = false;
  bool reports_prefixes = false;
  bool defers_reparsing = true;

  Ref& handler(Event event) { return handlers[static_cast<size_t>(event)]; }
  void traverse(Visitor visitor) {
    visitor(names);
    for (Ref& handler : handlers) visitor(handler);
  }
};

extern constinit Type parser_type;

Ref make_parser(XML_ParserStruct* expat, Value error_class, Value names);

// events.cpp
// Makes libexpat report the event, or not, as the parser now has a handler or not.
void listen(Parser* parser, Event event);
Status flush_text(Parser* parser);

}  // namespace eml::rt::xml
