#include <gtest/gtest.h>

#include "jit/ir/graph.h"
#include "jit/passes/passes.h"
#include "jit/x64/assembler.h"

namespace eml::jit {
namespace {

using Bytes = std::vector<uint8_t>;
using x64::Gp;

// A graph, and the block that nodes go into.
class Sketch : public testing::Test {
 protected:
  Sketch() { enter(graph.make_block()); }

  void enter(Block* next) { graph.place(block = next); }
  Node* add(Op op, TypeSet types, std::initializer_list<Node*> inputs) {
    Node* node = graph.make(op, types != 0 ? Form::Tagged : Form::Nothing, types, inputs);
    node->block = block;
    block->nodes.push_back(node);
    return node;
  }
  Node* unknown_int() {
    Node* node = add(Op::Load, kSmall, {graph.frame(kRootFrame)});
    node->region = kVolatile;
    return node;
  }
  void jump(Block* target) {
    add(Op::Jump, 0, {});
    graph.link(block, target);
  }
  std::pair<Block*, Block*> branch_if_less(Node* left, Node* right) {
    add(Op::Branch, 0, {left, right})->test = jit::Test::Less;
    graph.link(block, graph.make_block());
    graph.link(block, graph.make_block());
    return {block->successors[0], block->successors[1]};
  }

  Graph graph;
  Block* block = nullptr;
};

TEST_F(Sketch, ConstantsFoldUnlessTheResultIsTooLarge) {
  const auto product = [&](int64_t left, int64_t right) {
    return simplify(graph, graph.make(Op::Multiply, Form::Tagged, kSmall, {graph.small(left), graph.small(right)}));
  };
  EXPECT_EQ(product(-6, 7), graph.small(-42));
  EXPECT_EQ(product(Value::kMaxInt, 2), nullptr);
}

TEST_F(Sketch, FoldingSharesEqualValuesAndDropsABranchThatIsKnown) {
  Node* number = unknown_int();
  Node* first = add(Op::Xor, kSmall, {number, graph.small(5)});
  const auto [taken, other] = branch_if_less(graph.small(1), graph.small(2));
  enter(taken);
  const Node* end = add(Op::Return, 0, {add(Op::Xor, kSmall, {number, graph.small(5)})});
  enter(other);
  add(Op::Return, 0, {number});
  graph.analyze();
  fold(graph);
  EXPECT_EQ(graph.blocks.size(), 2U);
  EXPECT_EQ(end->inputs[0], first);
  EXPECT_EQ(verify(graph), "");
}

TEST_F(Sketch, ALoopIsFoundAndItsHeaderDominatesIt) {
  Block* header = graph.make_block();
  jump(header);
  enter(header);
  const auto [body, after] = branch_if_less(unknown_int(), graph.small(9));
  enter(body);
  jump(header);
  enter(after);
  add(Op::Return, 0, {graph.small(0)});
  graph.analyze();
  ASSERT_EQ(graph.loops.size(), 1U);
  EXPECT_TRUE(header->is_header() && header->dominates(body) && header->loop->contains(body));
  EXPECT_FALSE(header->loop->contains(after) || body->dominates(after));
}

TEST_F(Sketch, TheVerifierRefusesAValueFromAnotherBranch) {
  const auto [left, right] = branch_if_less(unknown_int(), graph.small(0));
  enter(left);
  Node* elsewhere = unknown_int();
  add(Op::Return, 0, {elsewhere});
  enter(right);
  add(Op::Return, 0, {elsewhere});
  graph.analyze();
  EXPECT_EQ(verify(graph), "b2: a value is used where it is not defined");
}

template <class Write>
Bytes encoded(Write write) {
  x64::Assembler assembler;
  write(assembler);
  Bytes bytes(assembler.size());
  assembler.copy_to(bytes.data());
  bytes.resize(assembler.offset());
  return bytes;
}

// The bases that need a byte more than the others do.
TEST(Assembler, EncodesAwkwardAddresses) {
  EXPECT_EQ(encoded([](auto& a) { a.move(Gp::Rax, x64::at(Gp::Rsp)); }), (Bytes{0x48, 0x8B, 0x04, 0x24}));
  EXPECT_EQ(encoded([](auto& a) { a.move(Gp::R8, x64::at(Gp::R13)); }), (Bytes{0x4D, 0x8B, 0x45, 0x00}));
  EXPECT_EQ(encoded([](auto& a) { a.store(x64::at(Gp::R12, Gp::R9, 3, 128), Gp::Rcx); }),
            (Bytes{0x4B, 0x89, 0x8C, 0xCC, 0x80, 0x00, 0x00, 0x00}));
}

TEST(Assembler, JumpsBackAndForth) {
  const Bytes bytes = encoded([](x64::Assembler& a) {
    const x64::Label start = a.new_label();
    const x64::Label end = a.new_label();
    a.bind(start);
    a.skip_if(x64::Condition::Equal, end);
    a.jump(start);
    a.bind(end);
  });
  EXPECT_EQ(bytes, (Bytes{0x74, 0x02, 0xEB, 0xFC}));
}

}  // namespace
}  // namespace eml::jit
