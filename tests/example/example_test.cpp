// The optimizer knows the operator of CONTRIBUTING.md by its row's traits alone.
#include <gtest/gtest.h>

#include "core/thread_pool.h"
#include "passes/lower.h"
#include "passes/optimize.h"

namespace onnxlet {
namespace {

class Example : public testing::Test {
 protected:
  Edge* input(std::vector<int64_t> dims) {
    Edge* edge = graph_.add_edge("x");
    edge->type = DType::Float32;
    edge->dims = std::move(dims);
    graph_.inputs.push_back({"x", edge, {}});
    return edge;
  }

  Edge* cube(Edge* x) {
    return graph_.add_node(Node(), "com.example.Cube", {x}).set_real("scale", 0.5F).output();
  }

  Edge* transpose(Edge* x, std::vector<int64_t> order) {
    return graph_.add_node(Node(), "Transpose", {x}).set_integers("perm", order).output();
  }

  const Edge& optimized(Edge* result) {
    graph_.add_output({"y", result, {}});
    check_and_lower(graph_);
    ThreadPool threads;
    Workspace workspace(threads);
    Folding folding(workspace, 0);
    optimize(graph_, folding);
    return *graph_.outputs[0].edge;
  }

  Graph graph_;
};

TEST_F(Example, Folds) {
  const Edge& y = optimized(cube(graph_.add_constant(Tensor::scalar(-4.0F))));
  EXPECT_TRUE(graph_.nodes.empty());
  ASSERT_NE(y.known(), nullptr);
  EXPECT_EQ(*y.known()->data<float>(), -32.0F);
}

TEST_F(Example, InfersItsShape) {
  Edge* shape = graph_.add_node(Node(), "Shape", {cube(input({kUnknownDim, 7}))}).output();
  Edge* second = graph_.add_constant(Tensor::scalar<int64_t>(1));
  const Edge& y = optimized(graph_.add_node(Node(), "Gather", {shape, second}).output());
  ASSERT_NE(y.known(), nullptr);
  EXPECT_EQ(*y.known()->data<int64_t>(), 7);
}

TEST_F(Example, LetsATransposePass) {
  optimized(transpose(cube(transpose(input({2, 3, 4}), {1, 2, 0})), {2, 0, 1}));
  ASSERT_EQ(graph_.nodes.size(), 1U);
  EXPECT_EQ(graph_.nodes[0]->op, "com.example.Cube");
}

}  // namespace
}  // namespace onnxlet
