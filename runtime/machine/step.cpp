#include "machine/step.h"

namespace hostcore {

Step Step::of(const DeferredCall& call) {
  Step step{.call = &call, .is_fused = call.loop->fusion != simd::Fusion::None};
  for (std::size_t k = 0; k < step.windows.size(); ++k) {
    if (k != kDst && !step.reads(k)) continue;
    const std::size_t given = k == kDst ? 0 : k + 1;
    step.windows[k] = {call.starts[given],
                       step.is_one_block(k) ? kBlockBytes : call.lanes * step.lane_bytes(k),
                       call.pitches[given] * kBlockBytes, call.rows};
  }
  return step;
}

Step Step::part(std::uint32_t row, std::uint32_t lane, std::uint32_t rows,
                std::uint32_t lanes) const {
  Step part = *this;
  for (std::size_t k = 0; k < windows.size(); ++k) {
    if (k != kDst && !reads(k)) continue;
    Window& window = part.windows[k];
    window = {window.begin + row * window.pitch, window.length, rows > 1 ? window.pitch : 0, rows};
    if (is_one_block(k)) continue;
    window.begin += lane * lane_bytes(k);
    window.length = lanes * lane_bytes(k);
  }
  return part;
}

Step Step::part(std::size_t operand, const Window& bytes) const {
  const Window& whole = windows[operand];
  const std::uint32_t size = lane_bytes(operand);
  const auto offset = static_cast<std::uint32_t>(bytes.begin - whole.begin);
  const std::uint32_t row = whole.pitch == 0 ? 0 : offset / whole.pitch;
  Step found = part(row, (offset - row * whole.pitch) / size, bytes.rows, bytes.length / size);
  for (std::size_t k = 0; whole.is_dense() && k < windows.size(); ++k) {
    if (k == kDst || reads(k)) found.windows[k].pitch = bytes.pitch / size * lane_bytes(k);
  }
  return found;
}

}  // namespace hostcore
