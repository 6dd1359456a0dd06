#pragma once

#include "../../../kernels/elementwise/tiles.h"

// `data` is an ElementwiseTilingData, which the build generates from the one in op_host.
__aicore__ inline hostcore::kernels::ElementwiseTiling ReadTiling(GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  return {{data.smallCoreDataNum, data.bigCoreDataNum, data.finalBigTileNum, data.finalSmallTileNum,
           data.tileDataNum, data.smallTailDataNum, data.bigTailDataNum, data.tailBlockNum},
          data.totalLength,
          data.buffers,
          static_cast<hostcore::Tail>(data.tail),
          data.scratchBytes};
}
