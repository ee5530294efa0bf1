// The author's comments, each given to the statement that it stands above or beside.
#pragma once

#include <string>
#include <unordered_map>

#include "translate/translate.h"

namespace eml::cpp {

struct Comments {
  bool follows_blank_line = false;
  std::string above;   // whole lines
  std::string beside;  // with its margin
};

// Those after the last statement belong to the module.
std::unordered_map<const Node*, Comments> find_comments(const Program& program);

// Each line of `text` as a C++ comment, with a line break after it.
std::string as_comment(std::string_view text);

}  // namespace eml::cpp
