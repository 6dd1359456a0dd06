#include "../../../kernels/add/add_kernel.h"
#include "read_tiling.h"

extern "C" __global__ __aicore__ void add(GM_ADDR x, GM_ADDR y, GM_ADDR z, GM_ADDR /*workspace*/,
                                          GM_ADDR tiling) {
  using namespace hostcore::kernels;
  const ElementwiseTiling plan = ReadTiling(tiling);
  AscendC::TPipe pipe;
  KernelAdd<DTYPE_X> kernel(pipe, x, y, z, plan);
  TileLoop<DTYPE_X, KernelAdd<DTYPE_X>>(kernel, plan).Run();
}
