// File descriptors: ownership, and reads and writes that survive signals and short counts.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace eml {

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }
  void close();

 private:
  int number_;
};

// Both ends are closed on exec. Throws Failure.
struct Pipe {
  Pipe();
  Descriptor reader;
  Descriptor writer;
};

// A file that has no name and lives in memory, positioned at its start. Closed on exec. Throws Failure.
Descriptor memory_file(std::string_view contents = {});

// Returns 0, or the errno that stopped it.
int write_all(int descriptor, std::string_view bytes);

// Appends what one read gives. Returns the count, 0 at the end, or -1 with errno set.
long read_some(int descriptor, std::string& bytes);

}  // namespace eml
