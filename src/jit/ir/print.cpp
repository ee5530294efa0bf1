#include <array>
#include <charconv>

#include "jit/ir/graph.h"
#include "runtime/strings/str.h"
#include "vm/objects/function.h"

namespace eml::jit {
namespace {

#define EML_TEXT(name) #name,
constexpr std::array kOpNames = {EML_OPERATIONS(EML_TEXT)};
constexpr std::array kTestNames = {EML_TESTS(EML_TEXT)};
#undef EML_TEXT
constexpr std::array kRegionNames = {"globals", "cells",  "slots", "shapes",    "heads",   "items",
                                     "tables",  "values", "bytes", "iterators", "volatile"};
constexpr std::array kReasonNames = {"leave",           "unreached",  "guard",   "overflow", "heap float",
                                     "replaces object", "loop entry", "hoisted", "raise"};
constexpr int64_t kLeastAddress = 1 << 20;

std::string name_of(const vm::Code* code) { return rt::to_utf8(code->name.as<rt::Str>()); }

std::string describe_real(double number) {
  std::array<char, 32> text{};
  return std::string(text.data(), std::to_chars(text.begin(), text.end(), number).ptr) + "f";
}

std::string describe_value(Value value) {
  constexpr size_t kLongestText = 16;
  if (value.is_small()) return std::to_string(value.as_small());
  if (value.is_immediate_float()) return describe_real(value.as_immediate_float());
  if (value.is_bool()) return value.is_true() ? "True" : "False";
  if (value.is_none()) return "None";
  if (value.is_absent()) return "absent";
  if (value.is_exhausted()) return "exhausted";
  if (value.is_exactly<rt::Str>() && value.as<rt::Str>()->length <= kLongestText) {
    std::string text = rt::to_utf8(value.as<rt::Str>());
    std::replace_if(text.begin(), text.end(), [](unsigned char c) { return c < ' '; }, '?');
    return "'" + text + "'";
  }
  if (value.is<vm::Function>()) return "<" + name_of(value.as<vm::Function>()->code) + ">";
  return "<" + std::string(value.is<Type>() ? value.as<Type>()->spec.name : rt::type_name(value)) + ">";
}

std::string describe_word(int64_t bits) { return bits >= kLeastAddress ? "@" : std::to_string(bits); }

class Printer {
 public:
  explicit Printer(Graph& graph) : graph_(graph) {}

  std::string run() {
    graph_.for_each_node([&](const Node* node) {
      if (node->form != Form::Nothing) numbers_.emplace(node, numbers_.size());
    });
    for (const Block* block : graph_.blocks) {
      out_ += "b" + std::to_string(block->index) + ":" + (block->is_header() ? " loop" : "") +
              (block->is_cold ? " cold" : "") + "\n";
      for (const Node* phi : block->phis) add_node(phi);
      for (const Node* node : block->nodes) add_node(node);
    }
    return out_;
  }

 private:
  std::string operand(const Node* node) {
    if (node == nullptr) return "in frame";
    if (node->is(Op::Frame)) return node->immediate == kRootFrame ? "frame" : "inlined frame";
    if (node->is_constant()) {
      if (node->form == Form::Tagged) return describe_value(node->value());
      return node->form == Form::Real ? describe_real(node->real()) : describe_word(node->immediate);
    }
    if (node->has(Node::kVirtual)) {
      const std::string name =
          node->is(Op::New) ? node->recipe->name : kOpNames[static_cast<size_t>(node->op)] + detail(node);
      return name + "{" + operands(node->inputs) + "}";
    }
    const auto found = numbers_.find(node);
    return found != numbers_.end() ? "v" + std::to_string(found->second) : "?";
  }

  std::string operands(std::span<Node* const> nodes) {
    std::string text;
    for (const Node* node : nodes) (text += text.empty() ? "" : ", ") += operand(node);
    return text;
  }

  static std::string place(const Node* node) {
    const std::string region = node->region != 0 ? kRegionNames[std::countr_zero(node->region)] : "fixed";
    return " " + region + "+" + std::to_string(node->offset);
  }

  static std::string detail(const Node* node) {
    if (node->has_test()) {
      std::string text =
          (node->has(Node::kNegated) ? " not " : " ") + std::string(kTestNames[static_cast<size_t>(node->test)]);
      if (node->test == Test::Types) text += " " + describe_types(static_cast<TypeSet>(node->immediate));
      return node->test >= Test::Holds ? text + place(node) + " " + describe_word(node->immediate) : text;
    }
    switch (node->op) {
      case Op::Load: return (node->has(Node::kOwned) ? " take" : "") + place(node);
      case Op::Store:
      case Op::Exchange: return place(node);
      case Op::New: return std::string(" ") + node->recipe->name;
      case Op::Call: return std::string(" ") + node->routine->name;
      case Op::Calculate:
      case Op::RealToInt:
      case Op::AddItem: return " #" + std::to_string(node->immediate);
      case Op::Settle: return node->has(Node::kAfterCall) ? " after call" : "";
      case Op::Exit: return std::string(" ") + kReasonNames[static_cast<size_t>(node->reason)];
      default: return "";
    }
  }

  void add_state(const State& state) {
    out_ += "  [";
    if (state.at.frame->caller != nullptr) out_ += name_of(state.at.frame->code) + " ";
    out_ += "at " + std::to_string(state.at.position);
    for (const Binding& binding : state.bindings)
      out_ += " " + std::to_string(binding.slot) + "=" + operand(binding.value);
    out_ += "]";
  }

  void add_node(const Node* node) {
    out_ += "  ";
    if (node->form != Form::Nothing) {
      const bool is_tagged = node->form == Form::Tagged;
      out_ += operand(node) + ":" +
              (is_tagged                  ? describe_types(node->types)
               : node->form == Form::Real ? "real"
                                          : "word") +
              " = ";
    }
    out_ += kOpNames[static_cast<size_t>(node->op)] + detail(node);
    if (!node->inputs.empty()) out_ += " (" + operands(node->inputs) + ")";
    if (node->is_terminator()) {
      for (const Block* next : node->block->successors) out_ += " b" + std::to_string(next->index);
    }
    if (node->state != nullptr) add_state(*node->state);
    out_ += "\n";
  }

  Graph& graph_;
  std::unordered_map<const Node*, size_t> numbers_;
  std::string out_;
};

}  // namespace

const char* name_of(Reason reason) { return kReasonNames[static_cast<size_t>(reason)]; }

std::string print(Graph& graph) { return Printer(graph).run(); }

}  // namespace eml::jit
