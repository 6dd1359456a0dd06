#include "observers/timing/layouts.h"

#include <algorithm>

namespace hostcore::timing {

void Layouts::add(const Core& core) {
  const auto& buffers = core.memory.buffers();
  for (std::size_t m = 0; m < kMemories.size(); ++m) {
    // In UB the stack is only borrowed; in the cube's memories it is where the Matmul API works.
    const Buffer* stack = core.pipe.stack[static_cast<int>(kMemories[m])];
    const auto is_laid_out = [&](const Buffer& buffer) {
      return buffer.memory == kMemories[m] && (&buffer != stack || buffer.memory != Memory::UB);
    };
    std::uint32_t used = 0;
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      if (is_laid_out(buffers[i])) used = std::max(used, buffers[i].address + buffers[i].bytes);
    }
    Fullest& fullest = fullest_[m];
    if (std::pair(used, fullest.slot) <= std::pair(fullest.bytes_used, core.slot())) continue;
    fullest = {used, core.slot()};
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      if (is_laid_out(buffers[i])) fullest.buffers.push_back({buffers[i], &buffers[i] == stack});
    }
  }
}

void Layouts::fill(const Chip& chip, SourceText& source, Profile& profile) const {
  for (std::size_t m = 0; m < kMemories.size(); ++m) {
    Layout layout{name_of(kMemories[m]), capacity_of(kMemories[m], chip), fullest_[m].bytes_used};
    for (const auto& [buffer, is_stack] : fullest_[m].buffers) {
      layout.regions.push_back({is_stack ? "left for Matmul" : source.buffer_name(buffer.site),
                                name_of(buffer.position), buffer.address, buffer.bytes,
                                buffer.site.file, buffer.site.line});
    }
    if (kMemories[m] == Memory::UB) {
      profile.ub_bytes = chip.ub_bytes;
      profile.ub_bytes_used = layout.bytes_used;
      profile.ub_layout = std::move(layout.regions);
    } else if (layout.bytes_used != 0) {
      profile.cube_layouts.push_back(std::move(layout));
    }
  }
}

}  // namespace hostcore::timing
