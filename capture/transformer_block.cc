// An application to capture: one transformer block with quantised weights, on ggml's Vulkan back
// end. It prints a checksum of the result for each number of tokens that it is given.

#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml-vulkan.h>
#include <ggml.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <string_view>
#include <vector>

namespace {

constexpr int kWidth = 256;
constexpr int kHeads = 4;
constexpr int kHeadWidth = kWidth / kHeads;
constexpr int kHiddenWidth = 512;

class Block {
 public:
  explicit Block(int tokens) : tokens_(tokens) {}

  size_t Checksum(ggml_backend_t backend) {
    ggml_tensor* input = Input(GGML_TYPE_F32, kWidth, tokens_, 1);
    ggml_tensor* attended = ggml_add(context_, input, Attention(Normalized(input)));
    ggml_tensor* output = ggml_add(context_, attended, FeedForward(Normalized(attended)));
    ggml_cgraph* graph = ggml_new_graph(context_);
    ggml_build_forward_expand(graph, output);
    ggml_backend_alloc_ctx_tensors(context_, backend);
    for (const auto& [tensor, bytes] : contents_)
      ggml_backend_tensor_set(tensor, bytes.data(), 0, bytes.size());
    std::vector<int32_t> positions(tokens_);
    std::iota(positions.begin(), positions.end(), 0);
    ggml_backend_tensor_set(positions_, positions.data(), 0, ggml_nbytes(positions_));
    if (ggml_backend_graph_compute(backend, graph) != GGML_STATUS_SUCCESS) std::abort();
    std::vector<char> result(ggml_nbytes(output));
    ggml_backend_tensor_get(output, result.data(), 0, result.size());
    return std::hash<std::string_view>()({result.data(), result.size()});
  }

 private:
  ggml_tensor* Input(ggml_type type, int columns, int rows, float deviation) {
    ggml_tensor* tensor = ggml_new_tensor_2d(context_, type, columns, rows);
    std::normal_distribution<float> normal(0, deviation);
    std::vector<float> values(ggml_nelements(tensor));
    for (float& value : values) value = normal(random_);
    std::vector<char>& bytes = contents_.emplace_back(tensor, ggml_nbytes(tensor)).second;
    ggml_quantize_chunk(type, values.data(), bytes.data(), 0, rows, columns, nullptr);
    return tensor;
  }

  ggml_tensor* Linear(ggml_type type, ggml_tensor* input, int width) {
    const auto columns = static_cast<int>(input->ne[0]);
    const float deviation = 1 / std::sqrt(static_cast<float>(columns));
    return ggml_mul_mat(context_, Input(type, columns, width, deviation), input);
  }

  ggml_tensor* Normalized(ggml_tensor* input) {
    return ggml_mul(context_, ggml_rms_norm(context_, input, 1e-5F),
                    Input(GGML_TYPE_F32, kWidth, 1, 1));
  }

  ggml_tensor* Heads(ggml_type type, ggml_tensor* input) {
    return ggml_reshape_3d(context_, Linear(type, input, kWidth), kHeadWidth, kHeads, tokens_);
  }

  ggml_tensor* Rotated(ggml_tensor* heads) {
    return ggml_permute(context_, ggml_rope(context_, heads, positions_, kHeadWidth, 0), 0, 2, 1,
                        3);
  }

  ggml_tensor* Attention(ggml_tensor* input) {
    ggml_tensor* queries = Rotated(Heads(GGML_TYPE_Q4_0, input));
    ggml_tensor* keys = Rotated(Heads(GGML_TYPE_Q4_0, input));
    ggml_tensor* values =
        ggml_cont(context_, ggml_permute(context_, Heads(GGML_TYPE_Q8_0, input), 1, 2, 0, 3));
    ggml_tensor* weights = ggml_soft_max_ext(context_, ggml_mul_mat(context_, keys, queries),
                                             nullptr, 1 / std::sqrt(float{kHeadWidth}), 0);
    ggml_tensor* mixed =
        ggml_permute(context_, ggml_mul_mat(context_, values, weights), 0, 2, 1, 3);
    return Linear(GGML_TYPE_Q4_0, ggml_cont_2d(context_, mixed, kWidth, tokens_), kWidth);
  }

  ggml_tensor* FeedForward(ggml_tensor* input) {
    ggml_tensor* gate = Linear(GGML_TYPE_Q4_K, input, kHiddenWidth);
    ggml_tensor* up = Linear(GGML_TYPE_Q4_K, input, kHiddenWidth);
    return Linear(GGML_TYPE_Q6_K, ggml_swiglu_split(context_, gate, up), kWidth);
  }

  const int tokens_;
  ggml_context* const context_ = ggml_init({.mem_size = 1 << 20, .no_alloc = true});
  ggml_tensor* const positions_ = ggml_new_tensor_1d(context_, GGML_TYPE_I32, tokens_);
  std::mt19937 random_{static_cast<unsigned>(tokens_)};
  std::vector<std::pair<ggml_tensor*, std::vector<char>>> contents_;
};

}  // namespace

int main(int count, char** arguments) {
  ggml_backend_t backend = ggml_backend_vk_init(0);
  for (int at = 1; at < count; ++at) {
    const auto tokens = static_cast<int>(std::strtol(arguments[at], nullptr, 10));
    std::printf("%d tokens: checksum %zx\n", tokens, Block(tokens).Checksum(backend));
  }
}
