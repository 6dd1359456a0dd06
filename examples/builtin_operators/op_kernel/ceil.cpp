#include "../../../kernels/ceil/ceil_kernel.h"
#include "read_tiling.h"

// The entry has the name of a C library function, which the build keeps it from replacing.
extern "C" __global__ __aicore__ void ceil(GM_ADDR x, GM_ADDR y, GM_ADDR /*workspace*/,
                                           GM_ADDR tiling) {
  using namespace hostcore::kernels;
  const ElementwiseTiling plan = ReadTiling(tiling);
  AscendC::TPipe pipe;
  KernelCeil<DTYPE_X> kernel(pipe, x, y, plan);
  TileLoop<DTYPE_X, KernelCeil<DTYPE_X>>(kernel, plan).Run();
}
