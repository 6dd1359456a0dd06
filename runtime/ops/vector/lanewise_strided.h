#pragma once

#include "hostcore/detail/lanewise.h"
#include "machine/core.h"

namespace hostcore {

// The shortcut for a repeat form whose repeats each take their first `lanes` lanes, but lie any
// distance apart, as when a kernel works on the rows of a tile. It returns false, with nothing
// done, for anything that needs the general way, faults included.
bool run_strided_shortcut(Core& core, const detail::Lanewise& in, const simd::LaneLoop& loop,
                          std::uint32_t repeats, std::uint32_t lanes);

}  // namespace hostcore
