#pragma once

#include <cstring>
#include <stdexcept>
#include <string>

namespace eml {

// A reason, worded for the user, why a command cannot go on. The command line prints "eml: MESSAGE" and exits with 1.
// Never thrown through the frames of a running program.
class Failure : public std::runtime_error {
 public:
  explicit Failure(const std::string& message) : std::runtime_error(message) {}
  Failure(const std::string& message, int error_number)
      : std::runtime_error(message + ": " + std::strerror(error_number)), error_number_(error_number) {}

  // The errno behind the failure, or 0.
  int error_number() const { return error_number_; }

 private:
  int error_number_ = 0;
};

}  // namespace eml
