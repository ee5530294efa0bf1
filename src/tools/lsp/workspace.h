#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "tools/lsp/document.h"
#include "tools/lsp/library.h"

namespace eml::lsp {

// A plain module has only a document, and a namespace package only a folder.
struct Module {
  const Document* document = nullptr;
  std::string folder;

  explicit operator bool() const { return document || !folder.empty(); }
};

// The open files, and those on disk that they belong with. An open file's text wins over the disk's.
class Workspace {
 public:
  void add_root(const std::string& uri);
  void remove_root(const std::string& uri);

  Document& open(const std::string& uri, std::string text);
  Document* find_open(const std::string& uri);
  bool close(const std::string& uri);

  // From now on the disk is looked at afresh. Documents that were given out before may go.
  void refresh();

  // The open files and those under the roots. A file outside them brings its own folder and the packages there.
  const std::vector<const Document*>& project();
  bool is_in_project(const Document& document);
  bool is_library(const Document& document) const { return library_.holds(document.path()); }

  // The folders in which `importer` finds its imports, in order.
  std::vector<std::string> search_path(const Document& importer) const;
  Module find_module(const Document& importer, std::string_view name);
  // `name` is "" for the package that the folder itself is.
  Module find_in(const std::string& folder, std::string_view name);
  Module builtins() { return find_in(library_.folder(), "builtins"); }
  std::vector<std::string> module_names(const std::string& folder) const;

  // A Location that an editor can open, or null.
  Json location_json(const Document& document, Range range) const;

 private:
  struct SavedFile {
    std::unique_ptr<Document> document;  // null if it cannot be read
    std::string text;
    std::uint64_t seen = 0;  // the last `generation_` in which it was compared with the disk
  };

  const Document* load(const std::string& path);
  void add_files(const std::string& folder, bool only_packages, std::vector<std::string>& paths) const;

  Library library_;
  std::vector<std::string> roots_;
  std::unordered_map<std::string, Document> open_;  // by path, or by URI where there is none
  std::unordered_map<std::string, SavedFile> saved_;
  std::unordered_map<std::string, Module> modules_;  // by folder and name, until the next refresh
  std::vector<const Document*> project_;             // likewise
  std::uint64_t generation_ = 1;
};

}  // namespace eml::lsp
