#pragma once

#include "hostcore/detail/reduce.h"
#include "hostcore/shape_tilings.h"

// The softmax family. Null stands for a tensor that the kernel's form of the call does not have.
namespace hostcore::detail {

struct SoftmaxShape {
  Matrix data;
  std::uint32_t nz_rows = 0;  // in each strip of 16 columns; 0 for row-major
  bool is_basic_block = false;
};

struct Softmax {
  enum class Kind : std::uint8_t { Plain, Simple, Log, Flash, FlashV2 };
  // What the earlier columns of each row came to, and where their correction goes.
  struct Update {
    Local sum;
    Local max;
    Local correction;
    DType correction_type;
  };

  Kind kind;
  DType type;
  Local dst;
  Local src;
  const Local* scratch;
  SoftmaxShape shape;
  // Each row's sum and maximum, which SimpleSoftMax reads and the others write.
  DType statistic_type = type;
  const Local* sum = nullptr;
  const Local* max = nullptr;
  bool has_single_statistics = false;  // one element for each row, and not a whole block
  const Update* update = nullptr;
  const Local* packed_max = nullptr;  // the maxima again, one element for each row
};
HOSTCORE_API void softmax(const Softmax& softmax, Site site);

// With `only_sums`, dst receives a block for each row.
HOSTCORE_API void softmax_gradient(bool only_sums, DType type, Local dst, Local grad, Local src,
                                   const Local* scratch, SoftmaxShape shape, Site site);

// Fills with `value` each row of `result` whose maximum has the bits `marker`, and returns whether
// there was one. `max_step` is the elements from one maximum to the next.
HOSTCORE_API bool adjust_softmax(DType type, Local result, DType max_type, Local max,
                                 std::uint32_t max_step, std::uint32_t marker, float value,
                                 SoftmaxShape shape, Site site);

// The tiling of `m` rows of `k`, with as many rows at a time as the scratch holds as floats.
constexpr AscendC::tiling::SoftMaxTiling softmax_tiling(std::uint32_t m, std::uint32_t k,
                                                        std::uint32_t statistic_length,
                                                        std::uint32_t scratch_bytes) {
  if (m == 0 || k == 0) return {};
  const auto fitting =
      static_cast<std::uint32_t>(scratch_bytes / ((k + std::uint64_t{7}) / 8 * 32));
  const std::uint32_t split = fitting == 0 ? 1 : fitting < m ? fitting : m;
  const std::uint32_t tail = m % split;
  const std::uint32_t each = statistic_length;
  return {m,     k,    m * k,        m,         each, m * each, split,      k, split * k,
          split, each, split * each, m / split, tail, tail * k, tail * each};
}

}  // namespace hostcore::detail
