#pragma once

#include <array>
#include <initializer_list>
#include <span>

#include "elementwise/tiles.h"
#include "hostcore/elementwise.h"

namespace hostcore::kernels {

// The host's side of one Add or Ceil: checks the buffers, plans the tiling, and describes the
// launch.
class ElementwiseCall {
 public:
  using Planner = ElementwisePlan (*)(std::uint64_t, std::uint32_t, const TilingChoice&);
  struct Tensor {
    const char* name;
    const void* data;
  };

  // The output is the last of the tensors. Throws InputError.
  ElementwiseCall(const char* name, Planner planner, DType type,
                  std::initializer_list<Tensor> tensors, std::uint64_t count,
                  const TilingChoice& choice, const RunOptions& options);

  const Launch& launch() const { return launch_; }
  const ElementwiseTiling& tiling() const { return tiling_; }
  GM_ADDR address(std::size_t tensor) const {
    return static_cast<GM_ADDR>(const_cast<void*>(buffers_[tensor].data));
  }

  // Passes the result on, once the output is in the caller's buffer.
  LaunchResult finish(LaunchResult result) const;

 private:
  static constexpr std::size_t kMostTensors = 3;

  bool moves_data() const;
  void stage_with_padding();

  std::array<GmBuffer, kMostTensors> buffers_;
  std::array<GmPointer, kMostTensors> staged_;
  void* output_;
  std::uint64_t element_bytes_;
  Launch launch_;
  ElementwiseTiling tiling_;
};

}  // namespace hostcore::kernels
