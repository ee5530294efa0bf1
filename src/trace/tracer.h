#pragma once

#include <string>

#include "trace/writer.h"
#include "vm/machine.h"

namespace eml::trace {

// Turns what the machine observes into events. There is one at a time, as it holds the runtime's print hook.
class Tracer final : public vm::Observer {
 public:
  explicit Tracer(Writer& writer) : writer_(writer) {}
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer() override;

  // Call this once the machine has started.
  void listen_to_output();

  void on_def(std::string_view name, std::span<const std::string> parameters, std::string_view temperature) override;
  void on_class(std::string_view name, std::span<const std::string> methods) override;
  void on_assign(std::string_view name, rt::Value value, bool declares) override;
  void on_class_write(std::string_view target, rt::Value value) override;
  void on_augment(std::string_view name, std::string_view op, rt::Value value) override;
  void on_sum(std::string_view iterator, int64_t count, rt::Value result) override;
  void on_call(std::string_view function, Values arguments, std::string_view temperature) override;
  void on_return(std::string_view function, rt::Value value) override;
  void on_cache_hit(std::string_view function, Values arguments, rt::Value result) override;
  void on_cache_miss(std::string_view function, Values arguments) override;
  void on_delete(std::string_view name) override;
  void on_import(std::string_view module) override;
  void on_yield(std::string_view function, rt::Value value) override;
  void on_resume(std::string_view function) override;
  void on_bind(std::string_view name, rt::Value value) override;
  void on_unwind(std::string_view function) override;

 private:
  class Event;

  Writer& writer_;
  std::string value_text_;  // Kept between events, to save allocating.
  std::string list_text_;
};

}  // namespace eml::trace
