#include "engine/import_uses.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

#include "base/files.h"
#include "base/split.h"
#include "base/storage/disk_cache.h"
#include "base/text.h"
#include "base/version.h"
#include "vm/import/module_code.h"

namespace eml::engine {
namespace {

// Change it with the rules below, so that no cache answers by the old ones.
constexpr char kFormat[] = "1";

std::string_view last_name(const Node* node) {
  return node->is(Kind::Name) || node->is(Kind::Attribute) ? node->text : "";
}

bool compares_for_equality(const Node* test, std::string_view name) {
  return test->is(Kind::Compare) && last_name(test->left()) == name && test->comparisons().size() == 1 &&
         test->comparisons()[0]->op == Op::Equal && test->comparisons()[0]->value()->is(Kind::String);
}

bool is_never_true(const Node* test) {
  if (test->is(Kind::False) || last_name(test) == "TYPE_CHECKING") return true;
  if (test->is(Kind::BoolOp) && test->op == Op::And)
    return std::any_of(test->children().begin(), test->children().end(), is_never_true);
  if (compares_for_equality(test, "platform") &&
      last_name(test->left()->is(Kind::Attribute) ? test->left()->value() : test) == "sys")
    return test->comparisons()[0]->value()->text != "linux";
  return compares_for_equality(test, "name") && test->left()->is(Kind::Attribute) &&
         last_name(test->left()->value()) == "os" && test->comparisons()[0]->value()->text != "posix";
}

// Whether the first handler that would see an ImportError lets the file go on.
bool survives_import_error(const Node* statement) {
  for (Node* handler : statement->handlers()) {
    bool catches = handler->test() == nullptr;
    walk(handler->test(), [&](const Node* node) {
      const std::string_view name = last_name(node);
      catches |= name == "ImportError" || name == "ModuleNotFoundError" || name.ends_with("Exception");
      return true;
    });
    bool raises = false;
    walk(handler, [&](const Node* node) { return !(raises |= node->is(Kind::Raise)) && !node->is_definition(); });
    if (catches) return !raises;
  }
  return false;
}

bool suppresses_errors(const Node* with) {
  bool found = false;
  for (Node* item : with->items())
    walk(item, [&](const Node* node) { return !(found |= last_name(node) == "suppress"); });
  return found;
}

class Collector {
 public:
  explicit Collector(const Source& source) : source_(source) {}

  // `place` has only its flags filled in.
  void visit(const Node* node, ImportUse place) {
    if (!node) return;
    if (node->is(Kind::Import) || node->is(Kind::ImportFrom)) return note_statement(node, place);
    if (node->is(Kind::Call)) note_call(node, place);
    if (node->is(Kind::FunctionDef) || node->is(Kind::Lambda)) place.is_guarded = false;
    place.is_conditional |= !node->is(Kind::Module) && !node->is(Kind::Sequence) && !node->is(Kind::Try);
    for (const Node* child : node->children()) {
      if (!child) continue;
      ImportUse inner = place;
      inner.is_conditional |= node->is(Kind::Try) && child != node->slot(Field::Body);
      if (node->has_field(Field::Body) && child == node->slot(Field::Body)) {
        if (node->is(Kind::If) && is_never_true(node->test())) continue;
        inner.is_for_main |= node->is(Kind::If) && compares_for_equality(node->test(), "__name__") &&
                             node->test()->comparisons()[0]->value()->text == "__main__";
        inner.is_guarded |=
            node->is(Kind::Try) ? survives_import_error(node) : node->is(Kind::With) && suppresses_errors(node);
      }
      visit(child, std::move(inner));
    }
  }

  std::vector<ImportUse> uses;

 private:
  ImportUse& add(const Node* node, ImportUse place, std::string_view module) {
    place.line = source_.line_of(node->range.begin);
    place.module = module;
    return uses.emplace_back(std::move(place));
  }

  void note_statement(const Node* statement, const ImportUse& place) {
    if (statement->has(kAdded)) return;
    if (statement->is(Kind::ImportFrom)) add(statement, place, statement->text);
    for (const Node* alias : statement->children()) {
      if (statement->is(Kind::Import)) {
        add(statement, place, alias->text);
      } else if (alias->text != "*") {
        uses.back().names.emplace_back(alias->text);
      }
    }
  }

  void note_call(const Node* call, const ImportUse& place) {
    const std::string_view callee = last_name(call->callee());
    const bool imports = callee == "import_module" || callee == "__import__" || callee == "importorskip";
    if (call->args().empty() || (!imports && callee != "find_spec")) return;
    const Node* name = call->args()[0];
    const auto is_odd = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
    if (!name->is(Kind::String)) {
      if (imports) add(call, place, "");
    } else if (!name->text.empty() && std::none_of(name->text.begin(), name->text.end(), is_odd)) {
      add(call, place, name->text).is_guarded |= !imports;
    }
  }

  const Source& source_;
};

// Each use is "\tLINE FLAGS MODULE NAME...".
std::string encode(const std::vector<ImportUse>& uses) {
  std::string text;
  for (const ImportUse& use : uses) {
    const char flags = static_cast<char>('0' + use.is_guarded + 2 * use.is_conditional + 4 * use.is_for_main);
    append(text, '\t', std::to_string(use.line), ' ', flags, ' ', use.module);
    for (const std::string& name : use.names) append(text, ' ', name);
  }
  return text;
}

std::vector<ImportUse> decode(std::string_view text) {
  std::vector<ImportUse> uses;
  for (const std::string_view item : split(text, "\t")) {
    const auto words = split(item, " ");
    if (words.size() < 3) continue;
    const int flags = words[1].front() - '0';
    uses.push_back({static_cast<uint32_t>(std::strtoul(words[0].data(), nullptr, 10)),
                    (flags & 1) != 0,
                    (flags & 2) != 0,
                    (flags & 4) != 0,
                    std::string(words[2]),
                    {words.begin() + 3, words.end()}});
  }
  return uses;
}

CacheEntry entry_for(const std::string& package) {
  return {"imports", package, hash_content(std::string(vm::compiler_id()) + std::string(version()) + kFormat)};
}

}  // namespace

std::vector<ImportUse> import_uses_of(const Program& program) {
  const std::string& text = program.source.text();
  if (text.find("import") == std::string::npos && !program.numpy_use) return {};
  Collector collector(program.source);
  collector.visit(program.module, {});
  if (program.numpy_use)
    collector.uses.push_back({.line = program.source.line_of(program.numpy_use->begin), .module = "numpy"});
  return std::move(collector.uses);
}

// An entry is pairs of fields, each ended by a NUL: a path, then that file's stamp and its uses.
struct ImportUseCache::Package {
  std::string name;
  std::unordered_map<std::string, std::string> files;
  bool has_changed = false;
};

ImportUseCache::ImportUseCache() = default;

ImportUseCache::~ImportUseCache() {
  try {
    for (const Package& package : packages_) {
      if (!package.has_changed) continue;
      std::string text;
      for (const auto& [path, record] : package.files) append(text, path, '\0', record, '\0');
      entry_for(package.name).write(text);
    }
  } catch (const std::bad_alloc&) {
    return;  // The next run learns it again.
  }
}

std::vector<ImportUse> ImportUseCache::uses_of(const std::string& package, const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  auto known =
      std::find_if(packages_.begin(), packages_.end(), [&](const Package& each) { return each.name == package; });
  if (known == packages_.end()) {
    known = packages_.insert(known, Package{package});
    const std::string text = entry_for(package).read().value_or("");
    const auto fields = split(text, std::string_view("\0", 1));
    for (size_t i = 0; i + 1 < fields.size(); i += 2) known->files.emplace(fields[i], fields[i + 1]);
  }
  // The change time, unlike the modification time, cannot be set back.
  std::string stamp;
  for (const int64_t part :
       {status.st_ctim.tv_sec, status.st_ctim.tv_nsec, status.st_size, static_cast<long>(status.st_ino)})
    append(stamp, std::to_string(part), '.');
  std::string& record = known->files[path];
  if (!record.starts_with(stamp)) {
    Source source(path, read_regular_file(path).value_or(""));
    const auto program = path.ends_with(".eml") ? load_program(std::move(source), Dialect::Eml)
                                                : parse_only(std::move(source), Dialect::Python);
    record = stamp + encode(import_uses_of(*program));
    known->has_changed = true;
  }
  return decode(std::string_view(record).substr(stamp.size()));
}

}  // namespace eml::engine
