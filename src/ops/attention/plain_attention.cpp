#include "ops/attention/plain_attention.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/elements.h"

namespace onnxlet {
namespace {

bool guards_added_mask(const Attention& a) {
  return a.guard == Attention::Guard::MaskedRows && a.masks[0].elements.data &&
         !a.masks[0].is_boolean;
}

// The work for one query.
class Scorer {
 public:
  Scorer(const Attention& attention, DType type, size_t row)
      : a_(attention),
        type_(type),
        batch_(row / a_.queries / a_.heads),
        head_(row / a_.queries % a_.heads),
        query_(row % a_.queries) {}

  // Takes the scores as far as `stage`, with room for one more. Returns false for a row that is to
  // give zeros.
  bool score(ScoreStage stage, double* scores) const {
    const KeyRange visible = visible_keys(a_, batch_, query_);
    const double hidden = stage == ScoreStage::Masked ? a_.hidden_score : -INFINITY;
    for (size_t key = 0; key < a_.keys; ++key) {
      const bool is_hidden =
          stage >= ScoreStage::Masked && (key < visible.begin || key >= visible.end);
      scores[key] = is_hidden ? hidden : score_of(key, stage);
    }
    if (stage != ScoreStage::Weights) return true;
    scores[a_.keys] = a_.sinks ? a_.sinks[head_] : -INFINITY;
    if (!a_.is_guarded(softmax_of_doubles(scores, a_.keys + 1)) && !is_masked_out()) return true;
    std::fill_n(scores, a_.keys, 0.0);
    return false;
  }

  // Whether the row is to give zeros because its mask adds -infinity to every score. The sum of the
  // weights does not tell if a score was NaN or infinite.
  bool is_masked_out() const {
    if (!guards_added_mask(a_)) return false;
    const KeyRange visible = visible_keys(a_, batch_, query_);
    for (size_t key = visible.begin; key < visible.end; ++key) {
      if (element_of(a_.masks[0], key) != -INFINITY) return false;
    }
    return true;
  }

  // For doubles only.
  void sum_values(double* weights) const {
    double* result = a_.result.at<double>(batch_, head_, query_);
    std::fill_n(result, a_.value_depth, 0.0);
    if (!score(ScoreStage::Weights, weights)) return;
    const KeyRange visible = visible_keys(a_, batch_, query_);
    for (size_t key = visible.begin; key < visible.end; ++key) {
      const double* value = a_.value.at<double>(batch_, head_ / a_.group, key);
      for (size_t i = 0; i < a_.value_depth; ++i) result[i] += weights[key] * value[i];
    }
  }

  // For floats only, after the kernel.
  void mend_masked_row() const {
    float* result = a_.result.at<float>(batch_, head_, query_);
    if (std::isnan(*result) && is_masked_out()) std::fill_n(result, a_.value_depth, 0.0F);
  }

 private:
  double element_of(const ScoreMask& mask, size_t key) const {
    const Heads& at = mask.elements;
    return load_double(mask.is_boolean ? DType::Bool : type_, at.data,
                       batch_ * at.batch + head_ * at.head + query_ * at.row + key * at.column);
  }

  template <class T>
  double product_with(size_t key_index) const {
    const T* query = a_.query.at<T>(batch_, head_, query_);
    const T* key = a_.key.at<T>(batch_, head_ / a_.group, key_index);
    double sum = 0;
    for (size_t i = 0; i < a_.depth; ++i) sum += double{query[i]} * key[i];
    return sum;
  }

  double score_of(size_t key, ScoreStage stage) const {
    double score = type_ == DType::Float32 ? product_with<float>(key) : product_with<double>(key);
    score *= a_.scale;
    if (stage >= ScoreStage::Capped && a_.softcap > 0) {
      score = a_.softcap * std::tanh(score / a_.softcap);
    }
    for (const ScoreMask& mask : a_.masks) {
      if (stage < ScoreStage::Masked || !mask.elements.data) continue;
      const double element = element_of(mask, key);
      if (!mask.is_boolean) {
        score += element;
      } else if (element == 0) {
        score = mask.fill;
      }
    }
    return score;
  }

  const Attention& a_;
  DType type_;
  size_t batch_;
  size_t head_;
  size_t query_;
};

}  // namespace

double softmax_of_doubles(double* scores, size_t count) {
  double peak = -DBL_MAX;
  for (size_t i = 0; i < count; ++i) peak = std::max(peak, scores[i]);
  double sum = 0;
  for (size_t i = 0; i < count; ++i) {
    scores[i] = std::exp(scores[i] - peak);
    sum += scores[i];
  }
  for (size_t i = 0; i < count; ++i) scores[i] /= sum;
  return sum;
}

void attend(const Attention& a, DType type, Tensor* scores, ScoreStage stage,
            Workspace& workspace) {
  const size_t rows = a.batches * a.heads * a.queries;
  if (type == DType::Float32 && a.value_depth > 0) {
    attend(a, workspace);
    for (size_t index = 0; guards_added_mask(a) && index < rows; ++index) {
      Scorer(a, type, index).mend_masked_row();
    }
  }
  const bool wants_result = type == DType::Float64 && a.value_depth > 0;
  const bool wants_scores = scores && scores->size() > 0;
  if (!wants_result && !wants_scores) return;
  const Buffer scratch = workspace.borrow((uint64_t{a.keys} + 1) * sizeof(double));
  double* row = scratch.data<double>();
  for (size_t index = 0; index < rows; ++index) {
    const Scorer scorer(a, type, index);
    if (wants_result) scorer.sum_values(row);
    if (!wants_scores) continue;
    scorer.score(stage, row);
    convert_elements(DType::Float64, row, scores->type(),
                     scores->raw() + index * a.keys * size_of(scores->type()), a.keys);
  }
}

}  // namespace onnxlet
