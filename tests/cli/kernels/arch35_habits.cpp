// Kernels in the manner of production operators for the 950. It fails if a result is wrong.
// With an argument, its blocks have too many threads (1) or too little dynamic UB (2).
#include <cmath>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "kernel_operator.h"
#include "simt_api/asc_simt.h"

using namespace AscendC;
using namespace AscendC::MicroAPI;

constexpr uint32_t kCount = 200;
constexpr uint32_t kLanes = VECTOR_REG_WIDTH / sizeof(float);

template <typename T>
class Softmax {
 public:
  __aicore__ inline void Process(GM_ADDR x, GM_ADDR y, TPipe* pipe) {
    GlobalTensor<T> xGm, yGm;
    xGm.SetGlobalBuffer((__gm__ T*)x);
    yGm.SetGlobalBuffer((__gm__ T*)y);
    pipe->InitBuffer(row, 256 * sizeof(T));
    pipe->InitBuffer(exps, 256 * sizeof(float));
    const DataCopyExtParams whole{1, kCount * sizeof(T), 0, 0, 0};
    const MutexID id = AllocMutexID();
    Mutex::Lock<PIPE_MTE2>(id);
    DataCopyPad<T, PaddingMode::Normal>(row.Get<T>(), xGm, whole, {});
    Mutex::Unlock<PIPE_MTE2>(id);
    Mutex::Lock<PIPE_V>(id);
    Compute((__local_mem__ T*)row.Get<T>().GetPhyAddr(),
            (__local_mem__ float*)exps.Get<float>().GetPhyAddr());
    Mutex::Unlock<PIPE_V>(id);
    Mutex::Lock<PIPE_MTE3>(id);
    DataCopyPad(yGm, row.Get<T>(), whole);
    Mutex::Unlock<PIPE_MTE3>(id);
    ReleaseMutexID(id);
  }

 private:
  static constexpr MicroAPI::CastTrait kUp{RegLayout::ZERO, MicroAPI::SatMode::UNKNOWN,
                                           MaskMergeMode::ZEROING, RoundMode::UNKNOWN};

  __aicore__ inline void Fetch(RegTensor<float>& wide, __local_mem__ T* from, MaskReg& mask) {
    RegTensor<T> narrow;
    MicroAPI::DataCopy<T, LoadDist::DIST_UNPACK_B16>(narrow, from);
    Cast<float, T, kUp>(wide, narrow, mask);
  }

  __aicore__ inline void Compute(__local_mem__ T* values, __local_mem__ float* scratch) {
    const uint16_t passes = CeilDivision(kCount, kLanes);
    __VEC_SCOPE__ {
      RegTensor<float> x, largest, sum;
      MaskReg all = CreateMask<float, MaskPattern::ALL>();
      Duplicate<float, MaskMergeMode::ZEROING, float>(largest, -INFINITY, all);
      Duplicate(sum, 0);
      uint32_t left = kCount;
      for (uint16_t i = 0; i < passes; i++) {
        MaskReg mask = UpdateMask<float>(left);
        Fetch(x, values + i * kLanes, mask);
        Max<float, MaskMergeMode::MERGING, RegTensor<float>>(largest, largest, x, mask);
      }
      ReduceMax(largest, largest, all);
      Duplicate<float, HighLowPart::LOWEST, MaskMergeMode::ZEROING>(largest, largest, all);
      left = kCount;
      for (uint16_t i = 0; i < passes; i++) {
        MaskReg mask = UpdateMask<float>(left);
        Fetch(x, values + i * kLanes, mask);
        FusedExpSub(x, x, largest, mask);
        Add(sum, sum, x, all);
        DataCopy(scratch, x, CreateAddrReg<float>(i, kLanes), mask);
      }
      LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();

      // The rest is in the compiler's built-ins.
      vector_bool every = pset_b32(PAT_ALL);
      vector_f32 total, share;
      RegTensor<T> result;
      vcadd(total, sum, every, MODE_ZEROING);
      vdup(total, total, every, POS_LOWEST, MODE_ZEROING);
      left = kCount;
      for (uint16_t i = 0; i < passes; i++) {
        vector_bool mask = plt_b32(left, POST_UPDATE);
        vlds(share, scratch, kLanes, NORM, POST_UPDATE);
        vdiv(share, share, total, mask, MODE_ZEROING);
        vcvt(result, share, mask, ROUND_R, RS_DISABLE, PART_EVEN);
        vsts(result, values, i * kLanes, PK_B32, mask);
      }
    }
  }

  TBuf<TPosition::VECCALC> row, exps;
};

__global__ __aicore__ void softmax(GM_ADDR x, GM_ADDR y) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  TPipe pipe;
  Softmax<half>().Process(x, y, &pipe);
}

extern __ubuf__ int32_t same_bytes[];

// Each thread takes its mirror's number by way of the dynamic UB, and its neighbour's by a static
// array.
template <uint32_t kThreads>
__global__ __launch_bounds__(kThreads) void mirror(int32_t* out) {
  extern __ubuf__ uint8_t bytes[];
  alignas(32) __ubuf__ uint32_t sevenths[128];
  uint32_t magic, shift;
  GetUintDivMagicAndShift(magic, shift, 7U);
  reinterpret_cast<__ubuf__ int32_t*>(bytes)[threadIdx.x] = threadIdx.x;
  sevenths[threadIdx.x] = Simt::UintDiv(threadIdx.x, magic, shift);
  asc_syncthreads();
  out[threadIdx.x] = 100 * same_bytes[blockDim.x - 1 - threadIdx.x] + sevenths[threadIdx.x ^ 1];
}

__simt_vf__ __aicore__ LAUNCH_BOUND(2048) inline void Count(__gm__ int32_t* out) {
  Simt::AtomicAdd(out, 1);
}

__global__ __aicore__ void count(GM_ADDR out) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  cce::async_invoke<Count>(cce::dim3{2048}, (__gm__ int32_t*)out);
}

int main(int argc, char** argv) {
  const int mistake = argc > 1 ? std::atoi(argv[1]) : 0;
  aclInit(nullptr);
  aclrtSetDevice(0);
  void *in, *out;
  aclrtMalloc(&in, 512, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc(&out, 512, ACL_MEM_MALLOC_HUGE_FIRST);
  std::vector<half> x(256);
  std::vector<int32_t> numbers(128);
  double sum = 0;
  for (uint32_t i = 0; i < kCount; ++i) sum += std::exp(float(x[i] = i % 9 * 0.5F - 7));
  aclrtMemcpy(in, 512, x.data(), 512, ACL_MEMCPY_HOST_TO_DEVICE);
  bool is_right = true;

  softmax<<<1, nullptr, nullptr>>>((uint8_t*)in, (uint8_t*)out);
  aclrtSynchronizeDevice();
  aclrtMemcpy(x.data(), 512, out, 2 * kCount, ACL_MEMCPY_DEVICE_TO_HOST);
  for (uint32_t i = 0; i < kCount; ++i)
    is_right &= std::abs(float(x[i]) * sum / std::exp(i % 9 * 0.5 - 7) - 1) < 1e-3;

  const uint32_t threads = mistake == 1 ? 128 : 64;
  mirror<64><<<1, threads, mistake == 2 ? 128 : 512, nullptr>>>((int32_t*)out);
  count<<<1, 4096, nullptr>>>((uint8_t*)out);
  aclrtSynchronizeDevice();
  aclrtMemcpy(numbers.data(), 512, out, 4 * threads, ACL_MEMCPY_DEVICE_TO_HOST);
  for (uint32_t i = 0; i < threads; ++i)
    is_right &= numbers[i] == int32_t(100 * (threads - 1 - i) + (i ^ 1) / 7 + (i == 0 ? 2048 : 0));
  aclrtFree(in);
  aclrtFree(out);
  return is_right ? 0 : 1;
}
