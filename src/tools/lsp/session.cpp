#include "tools/lsp/session.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "base/version.h"
#include "tools/lsp/features.h"

namespace eml::lsp {
namespace {

struct Feature {
  std::string_view method;
  Json (*answer)(const Request&);
};
constexpr auto kFeatures = std::to_array<Feature>({
    {"textDocument/codeAction", code_actions},
    {"textDocument/completion", completion},
    {"textDocument/definition", definition},
    {"textDocument/documentSymbol", nullptr},
    {"textDocument/formatting", formatting},
    {"textDocument/hover", hover},
    {"textDocument/prepareRename", prepare_rename},
    {"textDocument/references", references},
    {"textDocument/rename", rename},
    {"textDocument/signatureHelp", signature_help},
});

Json error_reply(const Json& id, const RequestError& error) {
  return Json::object({{"id", id}, {"error", Json::object({{"code", error.code}, {"message", error.message}})}});
}

}  // namespace

std::string Session::receive(std::string_view bytes) {
  reader_.feed(bytes);
  while (!has_exited_) {
    const std::optional<std::string> body = reader_.next();
    if (!body) break;
    handle(*body);
  }
  return std::exchange(output_, {});
}

void Session::send(Json message) { output_ += framed(message.add("jsonrpc", "2.0").dump()); }

void Session::handle(const std::string& body) {
  const std::optional<Json> message = Json::parse(body);
  if (!message) return send(error_reply(nullptr, {RequestError::kParseError, "the message is not JSON"}));
  const Json* id = message->find("id");
  const Json& method = (*message)["method"];
  if (!method.is_string()) {
    if (message->find("result") || message->find("error")) return;
    return send(error_reply(id ? *id : Json(), {RequestError::kInvalidRequest, "the message has no method"}));
  }
  try {
    if (!id) return notice(method.as_string(), (*message)["params"]);
    send(std::move(Json::object({{"id", *id}}).add("result", answer(method.as_string(), (*message)["params"]))));
  } catch (const RequestError& error) {
    if (id) send(error_reply(*id, error));
  } catch (const std::exception& error) {
    if (id) send(error_reply(*id, {RequestError::kInternalError, error.what()}));
  }
}

Json Session::initialize(const Json& params) {
  if (std::exchange(is_initialized_, true)) throw RequestError{RequestError::kInvalidRequest, "already initialized"};
  const Json& client = params["capabilities"]["textDocument"];
  shows_symbol_trees_ = client["documentSymbol"]["hierarchicalDocumentSymbolSupport"].as_boolean();
  for (const Json& folder : params["workspaceFolders"].items()) workspace_.add_root(folder["uri"].as_string());
  workspace_.add_root(params["rootUri"].is_string() ? params["rootUri"].as_string()
                                                    : uri_of(params["rootPath"].as_string()));
  const Json folders = Json::object({{"supported", true}, {"changeNotifications", true}});
  const Json capabilities = Json::object({
      {"textDocumentSync", 1},
      {"hoverProvider", true},
      {"completionProvider", Json::object({{"triggerCharacters", Json::array({"^", "@", "."})}})},
      {"signatureHelpProvider", Json::object({{"triggerCharacters", Json::array({"(", ","})}})},
      {"codeActionProvider", true},
      {"definitionProvider", true},
      {"referencesProvider", true},
      {"renameProvider",
       client["rename"]["prepareSupport"].as_boolean() ? Json::object({{"prepareProvider", true}}) : Json(true)},
      {"documentSymbolProvider", true},
      {"documentFormattingProvider", true},
      {"workspaceSymbolProvider", true},
      {"workspace", Json::object({{"workspaceFolders", folders}})},
  });
  return Json::object(
      {{"capabilities", capabilities}, {"serverInfo", Json::object({{"name", "eml"}, {"version", version()}})}});
}

Json Session::answer(const std::string& method, const Json& params) {
  if (method == "initialize") return initialize(params);
  if (!is_initialized_) throw RequestError{RequestError::kServerNotInitialized, "send initialize first"};
  if (is_shut_down_) throw RequestError{RequestError::kInvalidRequest, "the server has shut down"};
  if (method == "shutdown") {
    is_shut_down_ = true;
    return nullptr;
  }
  workspace_.refresh();
  if (method == "workspace/symbol") return workspace_symbols(workspace_, params["query"].as_string());
  const auto* feature = std::ranges::find(kFeatures, method, &Feature::method);
  if (feature == kFeatures.end()) throw RequestError{RequestError::kMethodNotFound, "unknown method " + method};
  const Json& uri = params["textDocument"]["uri"];
  if (!uri.is_string()) throw RequestError{RequestError::kInvalidParams, "textDocument.uri must be a string"};
  const Document* document = workspace_.find_open(uri.as_string());
  if (!document) return nullptr;
  return feature->answer ? feature->answer({workspace_, *document, params}) : outline(*document, shows_symbol_trees_);
}

void Session::notice(const std::string& method, const Json& params) {
  has_exited_ = method == "exit";
  if (!is_initialized_ || is_shut_down_) return;
  if (method == "workspace/didChangeWorkspaceFolders") {
    for (const Json& folder : params["event"]["removed"].items()) workspace_.remove_root(folder["uri"].as_string());
    for (const Json& folder : params["event"]["added"].items()) workspace_.add_root(folder["uri"].as_string());
    return;
  }
  const Json& described = params["textDocument"];
  const std::string& uri = described["uri"].as_string();
  Document* document = workspace_.find_open(uri);
  if (method == "textDocument/didOpen" && !uri.empty()) {
    document = &workspace_.open(uri, described["text"].as_string());
  } else if (method == "textDocument/didChange" && document) {
    for (const Json& change : params["contentChanges"].items()) document->apply(change);
  } else {
    if (method == "textDocument/didClose" && workspace_.close(uri)) publish(uri, Json::array(), nullptr);
    return;
  }
  publish(uri, workspace_.is_library(*document) ? Json::array() : diagnostics(*document), described["version"]);
}

void Session::publish(const std::string& uri, Json diagnostics, const Json& version) {
  Json params = Json::object({{"uri", uri}});
  if (version.is_number()) params.add("version", version);
  params.add("diagnostics", std::move(diagnostics));
  send(std::move(Json::object({{"method", "textDocument/publishDiagnostics"}}).add("params", std::move(params))));
}

}  // namespace eml::lsp
