#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "tools/lsp/workspace.h"

// Each gives a request's result, or throws RequestError.
namespace eml::lsp {

struct Request {
  Workspace& workspace;
  const Document& document;
  const Json& params;

  std::uint32_t offset() const { return document.offset_of(params["position"]); }
};

Json diagnostics(const Document& document);
Json code_actions(const Request& request);
Json hover(const Request& request);
Json formatting(const Request& request);
// As DocumentSymbol trees, or as a flat list for a client that cannot show those.
Json outline(const Document& document, bool is_hierarchical);
// The project's symbols that have the query's letters in order, the closest first.
Json workspace_symbols(Workspace& workspace, std::string_view query);

Json completion(const Request& request);
Json signature_help(const Request& request);
// The first paragraph of a class's or function's docstring.
std::string documentation_of(const Node* definition);

Json definition(const Request& request);
Json references(const Request& request);
Json prepare_rename(const Request& request);
Json rename(const Request& request);

}  // namespace eml::lsp
