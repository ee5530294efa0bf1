#include "tools/ship/contents.h"

#include <algorithm>
#include <unordered_map>

#include "base/files.h"
#include "base/text.h"
#include "engine/built_program.h"
#include "engine/choice.h"
#include "engine/module_index.h"
#include "engine/project_layout.h"
#include "engine/python_survey.h"
#include "vm/import/standard_modules.h"

// A package is carried whole, as it may compute the names of its modules and data. So the scan only has to find the
// top-level names: it follows every import of the modules that imports reach, and the certain ones of the others.
namespace eml::ship {
namespace {

using engine::ImportUse;
using Form = vm::FoundModule::Form;

// Why a module is carried, weakest first.
enum class Need : uint8_t {
  None,
  Spare,     // it is in a package that is carried
  Possible,  // some import names it
  Required,  // the program's own files import it with nothing to catch a failure
};

struct Importer {
  std::string file;
  std::string package;
  bool is_own = false;
  Need need = Need::Required;
};

// What an import is sure to fail on.
struct Obstacle {
  std::string module;
  bool is_missing = false;  // and not known to need Python
};

bool has_part(std::string_view path, std::string_view part) {
  return ("/" + std::string(path) + "/").find("/" + std::string(part) + "/") != std::string::npos;
}

// "a.b" gives "a" and "a.b".
std::vector<std::string> with_parents(const std::string& name) {
  std::vector<std::string> names;
  for (size_t end = 0; end != std::string::npos;) names.push_back(name.substr(0, end = name.find('.', end + 1)));
  return names;
}

// Empty if no import statement could name the file, whose path starts from a folder of sys.path.
std::string module_name_of(std::string_view path) {
  if (!engine::is_source_name(path)) return "";
  path = path.substr(0, path.rfind('.'));
  if (path.ends_with("/__init__")) path = path.substr(0, path.rfind('/'));
  return path.find('.') == std::string_view::npos ? replaced(path, '/', ".") : "";
}

std::string path_below(const std::string& folder, const std::string& path) {
  const std::string prefix = join_path(folder, "");
  return path.starts_with(prefix) ? path.substr(prefix.size()) : "";
}

class Gatherer {
 public:
  Gatherer(engine::Application& application, const Wishes& wishes)
      : application_(application), wishes_(wishes), index_(application) {}

  Contents run() {
    if (const auto refusal = engine::find_notation_refusal(application_)) throw Failure(refusal->describe());
    const Program& main = application_.main();
    carry(folders().front(), base_name(main.source.name()), main.source.name());
    for (const ImportUse& use : engine::import_uses_of(main)) follow({main.source.name(), "", true}, use);
    for (const std::string& wish : wishes_.included) include(wish);
    while (!queue_.empty()) {
      const std::string name = std::move(queue_.back());
      queue_.pop_back();
      scan(name);
    }
    return std::move(contents_);
  }

 private:
  const std::vector<std::string>& folders() { return application_.search_path().folders; }

  bool is_excluded(const std::string& name) const {
    return std::any_of(wishes_.excluded.begin(), wishes_.excluded.end(),
                       [&](const std::string& each) { return name == each || name.starts_with(each + "."); });
  }

  bool is_own(const std::string& name) {
    const vm::FoundModule& found = index_.find(name);
    return found.form == Form::Source && application_.is_own_file(found.path);
  }

  void note(std::string text) {
    if (std::find(contents_.notes.begin(), contents_.notes.end(), text) == contents_.notes.end())
      contents_.notes.push_back(std::move(text));
  }

  void scan(const std::string& name) {
    const Importer importer{index_.find(name).path, index_.package_of(name), is_own(name), needs_[name]};
    for (const ImportUse& use : index_.uses_in(name)) {
      if (!use.is_for_main && (importer.is_own || importer.need != Need::Spare || use.is_certain()))
        follow(importer, use);
    }
  }

  // The modules that a statement loads, outermost first.
  std::vector<std::string> modules_of(const Importer& importer, const ImportUse& use) {
    const std::string name = engine::absolute_name(importer.package, use.module);
    if (name.empty() || name == "__main__") return {};
    if (!importer.is_own && engine::is_dispensable_to_package(use, vm::top_package(name))) return {};
    std::vector<std::string> names = with_parents(name);
    if (!index_.find(name).folders.empty()) {
      for (const std::string& member : use.names) names.push_back(std::string(name).append(".").append(member));
    }
    std::erase_if(names, [&](const std::string& each) {
      return is_excluded(each) ||
             (index_.is_carried(each) && engine::takes_only_native_part(use, each, importer.file, importer.is_own));
    });
    return names;
  }

  void follow(const Importer& importer, const ImportUse& use) {
    const bool is_judged = importer.is_own && importer.need == Need::Required;
    const std::string place = application_.shown_name(importer.file) + ":" + std::to_string(use.line) + ": ";
    if (use.module.empty() && is_judged && wishes_.included.empty())
      note(place + "this import computes its name; add what it may find with --include");
    for (const std::string& name : modules_of(importer, use)) {
      if (const auto obstacle = obstacle_to(name, importer.is_own)) {
        if (is_judged) judge(place, use, name, *obstacle);
        return;
      }
      take(name, is_judged && !use.is_guarded ? Need::Required : Need::Possible);
    }
  }

  // Refuses an import of the program's own that cannot work, unless the program may get by without it.
  void judge(const std::string& place, const ImportUse& use, const std::string& name, Obstacle obstacle) {
    if (obstacle.is_missing && vm::is_dispensable(obstacle.module) && !use.is_certain()) return;
    // The want of a standard module stops the program, whatever it catches.
    const bool is_guarded = use.is_guarded && (obstacle.is_missing || !vm::is_standard_name(vm::top_package(name)));
    if (is_guarded) return note(place + "module " + name + " is left out, so this import will fail");
    const bool has_python = obstacle.is_missing && !python_only_modules(application_, {{obstacle.module}}).empty();
    std::string problem = place + "module " + name;
    if (obstacle.module != name) problem += " imports " + obstacle.module + ", which";
    if (!obstacle.is_missing) {
      problem += " needs Python";
    } else if (has_python) {
      problem += " is installed only for Python; if it is pure Python, put it on PYTHONPATH";
    } else {
      problem += " cannot be found";
      if (use.is_conditional) return note(problem);
    }
    throw Failure(problem + " (to build without it, use --exclude " + name + ")");
  }

  // It looks into packages only: the program's own modules are judged at their own lines.
  std::optional<Obstacle> obstacle_to(const std::string& name, bool is_for_own_file) {
    if (index_.is_carried(name)) {
      const bool is_lacking =
          is_for_own_file ? vm::is_used_for_what_only_python_has(name) : vm::is_wrapper_of_what_only_python_has(name);
      return is_lacking ? std::optional(Obstacle{name}) : std::nullopt;
    }
    const Form form = index_.find(name).form;
    if (form == Form::Extension) return Obstacle{name};
    // What follows a dot may be any attribute.
    if ((form == Form::Missing || form == Form::Unusual) && name.find('.') == std::string::npos)
      return Obstacle{name, !vm::is_standard_name(name) || vm::is_dispensable(name)};
    if (form != Form::Source || is_own(name)) return std::nullopt;

    // A module that is reached again while its imports are under way adds nothing.
    const auto [known, is_new] = obstacles_.try_emplace(name);
    if (!is_new) return known->second;
    const Importer importer{index_.find(name).path, index_.package_of(name)};
    for (const ImportUse& use : index_.uses_in(name)) {
      if (!use.is_certain()) continue;
      for (const std::string& each : modules_of(importer, use)) {
        if (auto obstacle = obstacle_to(each, false)) return obstacles_[name] = std::move(obstacle);
      }
    }
    return std::nullopt;
  }

  void take(const std::string& name, Need need) {
    const vm::FoundModule& found = index_.find(name);
    if (index_.is_carried(name) || (found.form != Form::Source && found.form != Form::Namespace)) return;
    const Need before = needs_[name];
    if (need <= before) return;
    needs_[name] = need;
    if (found.form == Form::Source) {
      queue_.push_back(name);
      std::string root = found.folders.empty() ? found.path : found.folders.front();
      for (auto dots = std::count(name.begin(), name.end(), '.'); dots >= 0; --dots) root = directory_name(root);
      carry(root, path_below(root, found.path), found.path).is_required = need == Need::Required && is_own(name);
    }
    if (name.find('.') != std::string::npos || before != Need::None) return;
    if (found.folders.empty()) carry_metadata(directory_name(found.path), base_name(found.path));
    for (const std::string& folder : found.folders) {
      const std::string root = directory_name(folder);
      carry_folder(root, folder, Need::Spare, root != folders().front());
      carry_metadata(root, name + "/");
    }
  }

  // `root` is the folder of sys.path that holds `folder`.
  void carry_folder(const std::string& root, const std::string& folder, Need need, bool skips_tests) {
    for (const std::string& file : find_files(folder, "")) {
      const std::string path = path_below(root, file);
      const bool is_test = has_part(path, "tests") || has_part(path, "conftest.py");
      if (!has_part(path, "__pycache__") && !path.ends_with(".so") && !(skips_tests && is_test))
        carry_with_imports(root, path, need);
    }
  }

  void carry_with_imports(const std::string& root, const std::string& path, Need need) {
    const std::string name = module_name_of(path);
    if (is_excluded(name.empty() ? replaced(directory_name(path), '/', ".") : name)) return;
    const std::string file = join_path(root, path);
    carry(root, path, file);
    if (!name.empty() && is_same_file(index_.find(name).path, file)) take(name, need);
  }

  // The records that importlib.metadata reads, with their licences, of whatever installed the files that start so.
  void carry_metadata(const std::string& root, const std::string& start) {
    auto [records, is_new] = records_.try_emplace(root);
    for (const std::string& name : is_new ? list_directory(root) : std::vector<std::string>()) {
      if (!name.ends_with(".dist-info") && !name.ends_with(".egg-info")) continue;
      const std::string folder = join_path(root, name);
      // Debian leaves RECORD out.
      std::string files = "\n" + read_regular_file(folder + "/RECORD").value_or("") + "\n";
      append(files, replaced(read_regular_file(folder + "/top_level.txt").value_or(""), '\n', "/\n"), '\n',
             name.substr(0, name.find_first_of("-.")), '/');
      if (is_directory(folder)) records->second.emplace_back(folder, std::move(files));
    }
    for (const auto& [folder, files] : records->second) {
      if (files.find("\n" + start) == std::string::npos) continue;
      for (const std::string& file : find_files(folder, "")) carry(root, path_below(root, file), file);
    }
  }

  CarriedFile& carry(const std::string& root, const std::string& path, const std::string& source) {
    const auto place = std::find(folders().begin(), folders().end(), root);
    const std::string_view folder = place == folders().begin() ? engine::built::kOwnFolder
                                    : std::find(place, folders().end(), vm::kLibraryFolder) != folders().end()
                                        ? engine::built::kEarlyFolder
                                        : engine::built::kSiteFolder;
    const auto [known, is_new] = places_.try_emplace(join_path(folder, path), contents_.files.size());
    if (is_new) contents_.files.push_back({source, known->first});
    return contents_.files[known->second];
  }

  void include(const std::string& wish) {
    const Form form = wish.find('/') == std::string::npos ? index_.find(wish).form : Form::Missing;
    if (form == Form::Missing && path_exists(wish)) return include_path(wish);
    if (form == Form::Missing) throw Failure("--include " + wish + ": there is no such module, file or folder");
    for (const std::string& name : with_parents(wish)) {
      if (const auto obstacle = obstacle_to(name, true)) judge("--include " + wish + ": ", {}, name, *obstacle);
      take(name, Need::Required);
    }
  }

  void include_path(const std::string& wish) {
    // The last part may be a link to anywhere.
    const bool is_folder = is_directory(wish);
    const std::string name = base_name(wish.substr(0, wish.find_last_not_of('/') + 1));
    const std::string whole = name == "." || name == ".." || name.empty()
                                  ? real_path(wish)
                                  : join_path(real_path(directory_name(wish.substr(0, wish.rfind(name)) + name)), name);
    // An environment may be below the program's folder, so that comes last.
    for (auto root = folders().rbegin(); root != folders().rend(); ++root) {
      const std::string real_root = real_path(*root);
      const std::string path = path_below(real_root, whole);
      if (path.empty() && whole != real_root) continue;
      if (is_folder) return carry_folder(*root, path.empty() ? *root : join_path(*root, path), Need::Spare, false);
      return carry_with_imports(*root, path, Need::Required);
    }
    throw Failure("--include " + wish + ": it is neither in the program's folder nor on its path");
  }

  engine::Application& application_;
  const Wishes& wishes_;
  engine::ModuleIndex index_;
  Contents contents_;
  std::vector<std::string> queue_;  // of modules whose imports are yet to be followed
  std::unordered_map<std::string, Need> needs_;
  std::unordered_map<std::string, std::optional<Obstacle>> obstacles_;
  std::unordered_map<std::string, size_t> places_;  // in contents_.files
  // For a folder of sys.path: each folder of metadata, and lines that start with the files that it covers.
  std::unordered_map<std::string, std::vector<std::pair<std::string, std::string>>> records_;
};

}  // namespace

Contents gather_contents(engine::Application& application, const Wishes& wishes) {
  return Gatherer(application, wishes).run();
}

}  // namespace eml::ship
