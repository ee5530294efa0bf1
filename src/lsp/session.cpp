#include "lsp/session.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "base/version.h"
#include "lsp/features.h"

namespace eml::lsp {
namespace {

struct Feature {
  std::string_view method;
  Json (*answer)(const Document&, const Json&);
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
  const Json capabilities = Json::object({
      {"textDocumentSync", 1},
      {"hoverProvider", true},
      {"completionProvider", Json::object({{"triggerCharacters", Json::array({"^", "@"})}})},
      {"codeActionProvider", true},
      {"definitionProvider", true},
      {"referencesProvider", true},
      {"renameProvider",
       client["rename"]["prepareSupport"].as_boolean() ? Json::object({{"prepareProvider", true}}) : Json(true)},
      {"documentSymbolProvider", true},
      {"documentFormattingProvider", true},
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
  const auto* feature = std::ranges::find(kFeatures, method, &Feature::method);
  if (feature == kFeatures.end()) throw RequestError{RequestError::kMethodNotFound, "unknown method " + method};
  const Json& uri = params["textDocument"]["uri"];
  if (!uri.is_string()) throw RequestError{RequestError::kInvalidParams, "textDocument.uri must be a string"};
  const auto found = documents_.find(uri.as_string());
  if (found == documents_.end()) return nullptr;
  return feature->answer ? feature->answer(found->second, params) : outline(found->second, shows_symbol_trees_);
}

void Session::notice(const std::string& method, const Json& params) {
  has_exited_ = method == "exit";
  if (!is_initialized_ || is_shut_down_) return;
  const Json& described = params["textDocument"];
  const std::string& uri = described["uri"].as_string();
  auto found = documents_.find(uri);
  if (method == "textDocument/didOpen" && !uri.empty()) {
    found = documents_.insert_or_assign(uri, Document(uri, described["text"].as_string())).first;
  } else if (method == "textDocument/didChange" && found != documents_.end()) {
    for (const Json& change : params["contentChanges"].items()) found->second.apply(change);
  } else {
    if (method == "textDocument/didClose" && documents_.erase(uri) > 0) publish(uri, Json::array(), nullptr);
    return;
  }
  publish(uri, diagnostics(found->second), described["version"]);
}

void Session::publish(const std::string& uri, Json diagnostics, const Json& version) {
  Json params = Json::object({{"uri", uri}});
  if (version.is_number()) params.add("version", version);
  params.add("diagnostics", std::move(diagnostics));
  send(std::move(Json::object({{"method", "textDocument/publishDiagnostics"}}).add("params", std::move(params))));
}

}  // namespace eml::lsp
