// TreeEnsemble, and the older TreeEnsembleClassifier and TreeEnsembleRegressor.
#include <algorithm>
#include <cmath>

#include "core/sort.h"
#include "kernels/ml/forest.h"
#include "ops/ml/lookup.h"
#include "ops/ml/predictor.h"

namespace onnxlet {
namespace {

// In the order of TreeEnsemble's numbers, which end at Member.
enum class Mode : uint8_t { Leq, Lt, Gte, Gt, Eq, Neq, Member, Leaf };

Mode mode_named(std::string_view name) {
  constexpr const char* kNames[] = {"BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE",
                                    "BRANCH_GT",  "BRANCH_EQ", "BRANCH_NEQ"};
  if (name == "LEAF") return Mode::Leaf;
  for (size_t i = 0; i < std::size(kNames); ++i) {
    if (name == kNames[i]) return static_cast<Mode>(i);
  }
  reject("there is no node mode \"{}\"", name);
}

Ints read_ints(NodeReader& node, const char* name, size_t length) {
  const Ints values = node.integers(name);
  require_length(name, values.size(), length);
  return values;
}

uint32_t checked_index(const char* name, int64_t index, int64_t count) {
  require(index >= 0 && index < count, "{} {} is not in [0, {})", name, index, count);
  return index;
}

// The lists that all three operators have, with a value for each node.
struct Splits {
  Splits(NodeReader& node, std::vector<double> values)
      : thresholds(std::move(values)),
        features(read_ints(node, "nodes_featureids", size())),
        if_true(read_ints(node, "nodes_truenodeids", size())),
        if_false(read_ints(node, "nodes_falsenodeids", size())),
        missing_is_true(node.integers("nodes_missing_value_tracks_true")) {
    node.ignore("nodes_hitrates");
    if (missing_is_true.empty()) return;
    require_length("nodes_missing_value_tracks_true", missing_is_true.size(), size());
  }

  size_t size() const { return thresholds.size(); }

  Forest::Node branch(size_t index, Mode mode, uint32_t on_true, uint32_t on_false) const {
    constexpr unsigned kBelow = 1 << Forest::kBelow;
    constexpr unsigned kAbove = 1 << Forest::kAbove;
    constexpr unsigned kEqual = 1 << Forest::kEqual;
    constexpr uint8_t kTrueOutcomes[] = {kBelow | kEqual, kBelow,          kAbove | kEqual, kAbove,
                                         kEqual,          kBelow | kAbove, kEqual};
    unsigned outcomes = kTrueOutcomes[static_cast<size_t>(mode)];
    double threshold = thresholds[index];
    // No number is below, at or above a NaN, and a NaN differs from everything.
    if (std::isnan(threshold) && mode != Mode::Member) {
      outcomes = mode == Mode::Neq ? kBelow | kAbove | kEqual : 0;
      threshold = 0;
    }
    if (mode == Mode::Neq || (!missing_is_true.empty() && missing_is_true[index] != 0)) {
      outcomes |= 1 << Forest::kMissing;
    }
    Forest::Node node{threshold, checked_index("feature", features[index], kMaxElements)};
    for (size_t i = 0; i < 4; ++i) node.next[i] = (outcomes >> i & 1) != 0 ? on_true : on_false;
    return node;
  }

  std::vector<double> thresholds;
  Ints features;
  Ints if_true;
  Ints if_false;
  Ints missing_is_true;
};

// What both forms of the attributes come to. Nodes start as leaves.
class Trees : public Predictor {
 protected:
  using Predictor::Predictor;

  // In the order of TreeEnsemble's numbers.
  enum class Aggregate : uint8_t { Average, Sum, Min, Max };

  void set_aggregate(Aggregate aggregate) {
    averages_ = aggregate == Aggregate::Average;
    if (aggregate == Aggregate::Min) forest_.aggregate = Forest::Aggregate::Min;
    if (aggregate == Aggregate::Max) forest_.aggregate = Forest::Aggregate::Max;
  }

  void make_leaves(size_t count) {
    forest_.nodes.resize(count + 1);
    for (uint32_t i = 0; i <= count; ++i) std::ranges::fill(forest_.nodes[i].next, i);
  }

  void set_branch(size_t index, const Forest::Node& branch) {
    for (const uint32_t next : branch.next) require(next != index, kCycle);
    least_features_ = std::max<size_t>(least_features_, branch.feature + 1);
    forest_.nodes[index] = branch;
  }

  // Vote i is cast by node leaves[i]. This comes after the branches.
  void set_votes(const std::vector<uint32_t>& leaves, Ints targets,
                 const std::vector<double>& weights) {
    const auto precedes = [&](uint32_t a, uint32_t b) { return leaves[a] < leaves[b]; };
    forest_.votes.reserve(leaves.size());
    for (const uint32_t i : sorted_order(leaves.size(), precedes)) {
      const uint32_t target = checked_index("target", targets[i], width_);
      // skl2onnx's decision paths list a leaf's number once for each class, and mean it once.
      if (width_ == 1 && i > 0 && leaves[i] == leaves[i - 1] && weights[i] == weights[i - 1])
        continue;
      // Random forests list a weight for every class, and most are zero.
      if (weights[i] == 0 && forest_.aggregate == Forest::Aggregate::Sum) continue;
      forest_.votes.push_back({weights[i], target});
      ++forest_.nodes[leaves[i] + 1].first_vote;
    }
    for (size_t i = 1; i < forest_.nodes.size(); ++i) {
      forest_.nodes[i].first_vote += forest_.nodes[i - 1].first_vote;
    }
  }

  // Takes away the nodes that nothing leads to, until only cycles are left.
  void require_no_cycle() const {
    const size_t count = forest_.nodes.size();
    std::vector<uint32_t> parents(count);
    for (size_t i = 0; i < count; ++i) {
      for (const uint32_t next : forest_.nodes[i].next) parents[next] += next != i;
    }
    std::vector<uint32_t> taken;
    for (uint32_t i = 0; i < count; ++i) {
      if (parents[i] == 0) taken.push_back(i);
    }
    for (size_t i = 0; i < taken.size(); ++i) {
      for (const uint32_t next : forest_.nodes[taken[i]].next) {
        if (next != taken[i] && --parents[next] == 0) taken.push_back(next);
      }
    }
    require(taken.size() == count, kCycle);
  }

  void score(const Tensor& x, double* scores, int32_t* /*choices*/, Workspace& workspace) override {
    constexpr size_t kRowsPerTask = 128;
    const size_t rows = x.dim(0);
    const size_t features = x.dim(1);
    const auto* values = x.data<double>();
    const bool sums = forest_.aggregate == Forest::Aggregate::Sum;
    std::fill_n(scores, rows * width_, sums ? 0 : NAN);
    workspace.parallel_ranges(rows, kRowsPerTask, [&](size_t begin, size_t end, size_t) {
      forest_.vote(values + begin * features, end - begin, features, scores + begin * width_,
                   width_);
    });
    for (size_t i = 0; i < rows * width_; ++i) {
      if (!sums && std::isnan(scores[i])) scores[i] = 0;
      if (averages_ && !forest_.roots.empty()) scores[i] /= forest_.roots.size();
      if (!bases_.empty()) scores[i] += bases_[i % bases_.size()];
    }
  }

  Forest forest_;
  std::vector<double> bases_;

 private:
  static constexpr const char* kCycle = "a tree has a cycle";
  bool averages_ = false;
};

class TreeEnsemble final : public Trees {
 public:
  explicit TreeEnsemble(NodeReader& node)
      : Trees(static_cast<Transform>(
            checked_index("post_transform", node.integer("post_transform", 0), 5))) {
    set_aggregate(static_cast<Aggregate>(
        checked_index("aggregate_function", node.integer("aggregate_function", 1), 4)));
    width_ = Shape{node.integer("n_targets", 1)}.count();
    const Splits splits(node, read_numbers(node, "nodes_splits"));
    const size_t count = splits.size();
    const std::vector<int64_t> modes = to_ints(read_list(node, {"nodes_modes"}));
    require_length("nodes_modes", modes.size(), count);
    const Ints true_is_leaf = read_ints(node, "nodes_trueleafs", count);
    const Ints false_is_leaf = read_ints(node, "nodes_falseleafs", count);
    const std::vector<double> weights = read_numbers(node, "leaf_weights");
    const std::vector<double> members = read_numbers(node, "membership_values");

    // The branches come first, then the leaves, then a test of equality for each member of a set.
    const size_t first_member = count + weights.size();
    make_leaves(first_member + members.size());
    const auto child = [&](int64_t index, int64_t is_leaf) {
      return is_leaf != 0 ? count + checked_index("leaf", index, weights.size())
                          : checked_index("node", index, count);
    };
    size_t member = 0;
    for (size_t i = 0; i < count; ++i) {
      const auto mode = static_cast<Mode>(checked_index("mode", modes[i], 7));
      const uint32_t on_true = child(splits.if_true[i], true_is_leaf[i]);
      uint32_t on_false = child(splits.if_false[i], false_is_leaf[i]);
      if (mode != Mode::Member) {
        set_branch(i, splits.branch(i, mode, on_true, on_false));
        continue;
      }
      require(member < members.size(), "membership_values has too few sets");
      for (; member < members.size() && !std::isnan(members[member]); ++member) {
        Forest::Node test = splits.branch(i, mode, on_true, on_false);
        test.threshold = members[member];
        on_false = first_member + member;
        set_branch(on_false, test);
      }
      ++member;
      Forest::Node entry = splits.branch(i, mode, on_true, on_false);
      entry.threshold = 0;
      entry.next[Forest::kEqual] = on_false;
      set_branch(i, entry);
    }
    require_no_cycle();

    for (const int64_t root : node.integers("tree_roots")) {
      forest_.roots.push_back(checked_index("root", root, count));
    }
    std::vector<uint32_t> leaves(weights.size());
    for (size_t i = 0; i < leaves.size(); ++i) leaves[i] = count + i;
    set_votes(leaves, read_ints(node, "leaf_targetids", weights.size()), weights);
  }
};

// The older operators name a node by its tree's id and its own.
class NamedTrees final : public Trees {
 public:
  NamedTrees(NodeReader& node, bool classifies)
      : Trees(node, classifies ? "classlabels_int64s" : nullptr) {
    if (!classifies) {
      width_ = Shape{node.integer("n_targets", 1)}.count();
      constexpr Aggregate kAggregates[] = {Aggregate::Sum, Aggregate::Average, Aggregate::Min,
                                           Aggregate::Max};
      set_aggregate(kAggregates[node.choice("aggregate_function", "SUM|AVERAGE|MIN|MAX")]);
    }
    bases_ = numbers(node, "base_values");
    if (bases_.size() > 1) require_length("base_values", bases_.size(), width_);
    numbers(node, "nodes_hitrates");
    const Lookup ids = read_nodes(node);

    const char* prefix = classifies ? "class" : "target";
    const std::vector<double> weights = numbers(node, format("{}_weights", prefix).c_str());
    const auto list = [&](const char* name) {
      return read_ints(node, format("{}_{}", prefix, name).c_str(), weights.size());
    };
    const Ints trees = list("treeids");
    const Ints nodes = list("nodeids");
    const Ints targets = list("ids");
    std::vector<uint32_t> leaves(weights.size());
    for (size_t i = 0; i < leaves.size(); ++i) leaves[i] = find(ids, trees[i], nodes[i]);
    set_votes(leaves, targets, weights);

    if (classes() != 2 || targets.empty()) return;
    is_binary_ = std::ranges::count(targets, targets[0]) == targets.size();
    voted_class_ = targets[0];
    is_probability_ = (transform_ == Transform::None || transform_ == Transform::Probit) &&
                      std::ranges::all_of(weights, [](double weight) { return weight >= 0; });
  }

 private:
  static std::vector<double> numbers(NodeReader& node, const char* name) {
    return read_numbers(node, name, node.opset() >= 3 ? format("{}_as_tensor", name).c_str() : "");
  }

  static uint32_t find(const Lookup& ids, int64_t tree, int64_t node) {
    const size_t found = ids.find({tree, node});
    require(found != Lookup::kAbsent, "tree {} has no node {}", tree, node);
    return found;
  }

  Lookup read_nodes(NodeReader& node) {
    const Splits splits(node, numbers(node, "nodes_values"));
    const size_t count = splits.size();
    const Ints trees = read_ints(node, "nodes_treeids", count);
    const Ints names = read_ints(node, "nodes_nodeids", count);
    const std::span<const std::string> modes = node.texts("nodes_modes");
    require_length("nodes_modes", modes.size(), count);
    std::vector<Key> keys(count);
    for (size_t i = 0; i < count; ++i) keys[i] = {trees[i], names[i]};
    Lookup ids(std::move(keys));

    make_leaves(count);
    for (size_t place = 0; place < count; ++place) {
      const uint32_t i = ids.order()[place];
      const uint32_t before = ids.order()[place > 0 ? place - 1 : 0];
      // A tree's root is the first of its nodes in the lists.
      if (place == 0 || trees[before] != trees[i]) {
        forest_.roots.push_back(i);
      } else {
        require(names[before] != names[i], "tree {} has node {} twice", trees[i], names[i]);
        forest_.roots.back() = std::min(forest_.roots.back(), i);
      }
      const Mode mode = mode_named(modes[i]);
      if (mode == Mode::Leaf) continue;
      set_branch(i, splits.branch(i, mode, find(ids, trees[i], splits.if_true[i]),
                                  find(ids, trees[i], splits.if_false[i])));
    }
    require_no_cycle();
    return ids;
  }

  void score(const Tensor& x, double* scores, int32_t* choices, Workspace& workspace) override {
    Trees::score(x, scores, choices, workspace);
    if (!is_binary_) return;
    for (size_t row = 0; row < x.dim(0); ++row) {
      double* pair = scores + 2 * row;
      const double second = pair[voted_class_];
      const double first = (is_probability_ ? 1 : 0) - second;
      choices[row] = static_cast<float>(second) > static_cast<float>(first);
      if (voted_class_ == 0) pair[0] = first;
      pair[1] = second;
    }
  }

  // Of two classes, exporters give the score of the second alone. It is a probability or a margin,
  // which decides the label, and the first class's score if the votes are listed under its id.
  bool is_binary_ = false;
  bool is_probability_ = false;
  size_t voted_class_ = 0;
};

constexpr TypeSet kTreeFloats = types(DType::Float16, DType::Float32, DType::Float64);

constexpr OpRow kRows[] = {
    {"ai.onnx.ml.TreeEnsemble", {5}, {1, 1}, kTreeFloats, make<TreeEnsemble>, kHoldsTables},
    {"ai.onnx.ml.TreeEnsembleClassifier",
     {1},
     {1, 1, 2},
     kFeatureTypes,
     make<NamedTrees, true>,
     kHoldsTables},
    {"ai.onnx.ml.TreeEnsembleRegressor",
     {1},
     {1, 1},
     kFeatureTypes,
     make<NamedTrees, false>,
     kHoldsTables},
};

}  // namespace

OpRows trees_ops() { return kRows; }

}  // namespace onnxlet
