#include "trace/tracer.h"

#include "runtime/core/hooks.h"
#include "runtime/core/state.h"
#include "trace/value_text.h"

namespace eml::trace {
namespace {

constinit Tracer* listener = nullptr;

}  // namespace

// One event being written. When the event is filtered out, no field is computed.
class Tracer::Event {
 public:
  enum class Audience : uint8_t { All, Viewer };

  Event(Tracer& tracer, std::string_view type, Audience audience = Audience::All)
      : tracer_(tracer),
        writer_(tracer.writer_),
        wanted_(audience == Audience::All ? writer_.begin(type) : writer_.begin_aside(type)) {}

  Event& text(std::string_view key, std::string_view text) {
    if (wanted_) writer_.text_field(key, text);
    return *this;
  }

  Event& json(std::string_view key, std::string_view json) {
    if (wanted_) writer_.json_field(key, json);
    return *this;
  }

  Event& value(std::string_view key, rt::Value value) { return wanted_ ? text(key, text_of(value)) : *this; }

  template <class Item>
  Event& list(std::string_view key, std::span<const Item> items) {
    if (!wanted_) return *this;
    std::string& json = tracer_.list_text_ = "[";
    for (const Item& item : items) {
      if (json.size() > 1) json += ',';
      append_json_string(json, text_of(item));
    }
    return this->json(key, json += ']');
  }

  void end() {
    if (wanted_ && writer_.options().for_viewer) json("line", std::to_string(vm::observed_location().line));
    if (wanted_) writer_.end();
    // Nobody is reading. The request is repeated at each event, in case the program catches it.
    if (writer_.write_error() != 0) rt::request(rt::Request::Interrupt);
  }

 private:
  static std::string_view text_of(std::string_view text) { return text; }
  std::string_view text_of(rt::Value value) {
    write_value_text(tracer_.value_text_, value, writer_.options().max_value);
    return tracer_.value_text_;
  }

  Tracer& tracer_;
  Writer& writer_;
  bool wanted_;
};

Tracer::~Tracer() {
  rt::hooks.on_print = nullptr;
  listener = nullptr;
}

void Tracer::listen_to_output() {
  listener = this;
  rt::hooks.on_print = [](std::string_view text, std::string_view end) {
    Event(*listener, "eml:output").text("text", text).text("end", end).end();
  };
}

void Tracer::on_def(std::string_view name, std::span<const std::string> parameters, std::string_view temperature) {
  Event event(*this, "eml:def");
  event.text("fn", name).list("params", parameters).text("temperature", temperature).json("async", "false").end();
}

void Tracer::on_class(std::string_view name, std::span<const std::string> methods) {
  Event(*this, "eml:classdef").text("name", name).list("methods", methods).end();
}

void Tracer::on_assign(std::string_view name, rt::Value value, bool declares) {
  Event(*this, "eml:assign")
      .text("name", name)
      .value("value", value)
      .json("declares", declares ? "true" : "false")
      .end();
}

void Tracer::on_class_write(std::string_view target, rt::Value value) {
  Event(*this, "eml:assign").text("target", target).value("value", value).end();
}

void Tracer::on_augment(std::string_view name, std::string_view op, rt::Value value) {
  Event(*this, "eml:augment").text("name", name).text("op", op).value("value", value).end();
}

void Tracer::on_sum(std::string_view iterator, int64_t count, rt::Value result) {
  Event(*this, "eml:sum").text("iterator", iterator).json("count", std::to_string(count)).value("result", result).end();
}

void Tracer::on_call(std::string_view function, Values arguments, std::string_view temperature) {
  Event event(*this, "eml:call");
  event.text("fn", function).list("args", arguments).text("temperature", temperature);
  if (writer_.options().for_viewer) event.list("names", vm::observed_parameters());
  event.end();
}

void Tracer::on_return(std::string_view function, rt::Value value) {
  Event(*this, "eml:return").text("fn", function).value("value", value).end();
}

void Tracer::on_cache_hit(std::string_view function, Values arguments, rt::Value result) {
  Event(*this, "eml:cache:hit").text("fn", function).list("args", arguments).value("result", result).end();
}

void Tracer::on_cache_miss(std::string_view function, Values arguments) {
  Event(*this, "eml:cache:miss").text("fn", function).list("args", arguments).end();
}

void Tracer::on_delete(std::string_view name) { Event(*this, "eml:delete").text("name", name).end(); }

void Tracer::on_import(std::string_view module) { Event(*this, "eml:import").text("module", module).end(); }

void Tracer::on_yield(std::string_view function, rt::Value value) {
  Event(*this, "eml:yield").text("fn", function).value("value", value).end();
}

void Tracer::on_resume(std::string_view function) { Event(*this, "eml:resume").text("fn", function).end(); }

void Tracer::on_bind(std::string_view name, rt::Value value) {
  Event(*this, "bind", Event::Audience::Viewer).text("name", name).value("value", value).end();
}

void Tracer::on_unwind(std::string_view function) {
  Event(*this, "unwind", Event::Audience::Viewer).text("fn", function).end();
}

}  // namespace eml::trace
