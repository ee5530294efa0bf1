#pragma once

#include "base/json.h"
#include "lsp/document.h"

// Each takes a request's params and gives its result, or throws RequestError.
namespace eml::lsp {

Json diagnostics(const Document& document);
Json code_actions(const Document& document, const Json& params);
Json hover(const Document& document, const Json& params);
Json formatting(const Document& document, const Json& params);
// As DocumentSymbol trees, or as a flat list for a client that cannot show those.
Json outline(const Document& document, bool is_hierarchical);

Json completion(const Document& document, const Json& params);

Json definition(const Document& document, const Json& params);
Json references(const Document& document, const Json& params);
Json prepare_rename(const Document& document, const Json& params);
Json rename(const Document& document, const Json& params);

}  // namespace eml::lsp
