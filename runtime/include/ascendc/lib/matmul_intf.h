#pragma once

#include <initializer_list>

#include "hostcore/detail/matmul.h"
#include "kernel_operator.h"
#include "lib/matmul_callbacks.h"
#include "lib/matmul_types.h"

// The Matmul API: C = A x B + bias. The order of calls is REGIST_MATMUL_OBJ, the Set calls, either
// IterateAll or Iterate and GetTensorC for each block, and End.
//
// On the NPU a vector core sends each call to its cube core as a message. Here the call runs on the
// core that makes it, through the same instructions as a hand-written cube kernel.
namespace hostcore::detail {

constexpr const MatmulConfig& options_of(const MatmulConfig& config) { return config; }
constexpr const MatmulConfig& options_of(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

template <class A, class B, class C, class Bias, const auto& kConfig, class Callbacks,
          template <HOSTCORE_POLICY_PARAMETERS> class Policy, bool kOnCubeCore>
class MatmulObject {
  template <class T>
  using InGm = AscendC::GlobalTensor<T>;
  template <class T>
  using InLocal = AscendC::LocalTensor<T>;
  using Out = typename C::T;
  static constexpr MatmulConfig kOptions = options_of(kConfig);
  static constexpr bool kHasConstantTiling = requires { kConfig.cfg; };

  static constexpr bool is_dense(CubeFormat format) {
    return format == CubeFormat::ND || format == CubeFormat::NZ || format == CubeFormat::VECTOR;
  }
  static constexpr const char* lacked_option() {
    if (!std::is_same_v<Policy<kConfig, void, A, B, C, Bias>,
                        AscendC::Impl::Detail::MatmulPolicy<kConfig, void, A, B, C, Bias>>)
      return "Matmul with a policy other than MatmulPolicy";
    if (kOptions.intraBlockPartSum) return "Matmul with intraBlockPartSum";
    if (kOptions.isPartialOutput) return "Matmul with isPartialOutput";
    if (kOptions.enableMixDualMaster) return "Matmul with enableMixDualMaster";
    if (kOptions.isEnableChannelSplit) return "Matmul with isEnableChannelSplit";
    if (kOptions.bmmOutMode != BatchOutMode::SINGLE_BATCH) return "Matmul with a bmmOutMode";
    if (!kCubeMultiplies<typename A::T, typename B::T>) return "Matmul of these types of A and B";
    if (!is_dense(A::format) || !is_dense(B::format) ||
        !(is_dense(C::format) || C::format == CubeFormat::ND_ALIGN)) {
      return "Matmul in formats other than ND, NZ, VECTOR, and for C ND_ALIGN";
    }
    return nullptr;
  }

 public:
  static constexpr bool kIsOnCubeCore = kOnCubeCore;

  MatmulObject() {
    state_.on_cube_core = kOnCubeCore;
    state_.lacked_option = lacked_option();
    state_.callbacks = callbacks_of(Callbacks());
    job().loads_whole_tiles = kOptions.doMultiDataLoad;
    job().takes_long_rows = kOptions.intrinsicsCheck;
    if (A::ibShare && B::ibShare)
      state_.guessed_rule = "each vector core gets its own product when A and B are both IBSHARE";
    if constexpr (kHasConstantTiling) Init(&kConfig);
  }

  // The tiling is copied. Null leaves it to a later Init.
  void Init(const TCubeTiling* tiling, AscendC::TPipe* /*pipe*/ = nullptr) {
    if (tiling == nullptr) return;
    // Kernels point into their tiling data at any alignment.
    __builtin_memcpy(static_cast<void*>(&job().tiling), static_cast<const void*>(tiling),
                     sizeof(TCubeTiling));
    job().has_tiling = true;
    job().c_pitch = 0;
    if constexpr (kHasConstantTiling) impose_constants(job().tiling);
    if (kOptions.iterateOrder != IterateOrder::UNDEF)
      job().tiling.iterateOrder = static_cast<std::int32_t>(kOptions.iterateOrder);
    if (kOptions.basicM != 0 &&
        (kOptions.basicM != static_cast<std::uint32_t>(job().tiling.baseM) ||
         kOptions.basicN != static_cast<std::uint32_t>(job().tiling.baseN)))
      state_.guessed_rule = "the tiling's base block counts where the MatmulConfig gives another";
  }

  void SetTensorA(const InGm<typename A::T>& tensor, bool isTransposeA = false) {
    set<A>(job().a, tensor.place(), isTransposeA);
  }
  void SetTensorA(const InLocal<typename A::T>& tensor, bool isTransposeA = false) {
    set<A>(job().a, tensor.place(), isTransposeA);
  }
  void SetTensorB(const InGm<typename B::T>& tensor, bool isTransposeB = false) {
    set<B>(job().b, tensor.place(), isTransposeB);
  }
  void SetTensorB(const InLocal<typename B::T>& tensor, bool isTransposeB = false) {
    set<B>(job().b, tensor.place(), isTransposeB);
  }
  void SetTensorA(typename A::T /*scalar*/, HOSTCORE_SITE) { lack("SetTensorA of a scalar", site); }
  void SetTensorB(typename B::T /*scalar*/, HOSTCORE_SITE) { lack("SetTensorB of a scalar", site); }
  void SetBias(const InGm<typename Bias::T>& tensor) { set_bias(tensor.place()); }
  void SetBias(const InLocal<typename Bias::T>& tensor) { set_bias(tensor.place()); }
  void DisableBias() { job().bias.is_set = false; }
  void ClearBias() { DisableBias(); }

  void SetTail(int tailM = -1, int tailN = -1, int tailK = -1) {
    require(kOptions.enableSetTail || kOnCubeCore, "Matmul's SetTail without enableSetTail");
    TCubeTiling& tiling = job().tiling;
    if (tailM != -1) tiling.singleCoreM = tailM;
    if (tailN != -1) tiling.singleCoreN = tailN;
    if (tailK != -1) tiling.singleCoreK = tailK;
  }
  void SetSingleShape(int singleM, int singleN, int singleK) { SetTail(singleM, singleN, singleK); }

  void SetOrgShape(int orgM, int orgN, int orgK) { SetOrgShape(orgM, orgN, orgK, orgK); }
  void SetOrgShape(int orgM, int orgN, int orgKa, int orgKb, int orgKc = 0) {
    require(kOptions.enableSetOrgShape || kOnCubeCore,
            "Matmul's SetOrgShape without enableSetOrgShape");
    MatmulJob& next = state_.next;
    next.tiling.M = orgM;
    next.tiling.N = orgN;
    next.tiling.Ka = orgKa;
    next.tiling.Kb = orgKb;
    next.c_pitch = orgKc;
  }

  // A scale is a float's bits in the low half of the word.
  void SetQuantScalar(std::uint64_t quantScalar) {
    state_.scale = Conversion::Scale::Scalar;
    state_.scale_word = quantScalar;
  }
  void SetQuantVector(const InGm<std::uint64_t>& quantTensor) { set_scales(quantTensor.place()); }
  void SetQuantVector(const InLocal<std::uint64_t>& quantTensor) {
    set_scales(quantTensor.place());
  }

  template <class T>
  void SetWorkspace(const InGm<T>& workspace) {
    state_.workspace = workspace.place();
  }
  template <class T>
  void SetWorkspace(const T* workspace, int /*size*/) {
    InGm<T> tensor;
    tensor.SetGlobalBuffer(workspace);
    SetWorkspace(tensor);
  }
  // The UB in which the unsplit chips change layouts, and so spoil. The others do not use it.
  void SetLocalWorkspace(const InLocal<std::uint8_t>& scratch) {
    state_.local_workspace = scratch.place();
  }
  // Picks which vector core's share of the cube core's buffers the object uses. Here every object
  // has them all while it computes, so no result depends on it.
  void SetSubBlockIdx(std::uint8_t index) { sub_block_ = index; }
  std::uint8_t GetSubBlockIdx() const { return sub_block_; }
  // For the IterateBatch that is given no counts.
  void SetBatchNum(std::int32_t batchA, std::int32_t batchB) {
    a_count_ = batchA;
    b_count_ = batchB;
  }
  // Rounds float operands to HF32 first. Ties go to even, or with transMode 1 away from zero.
  void SetHF32(bool enableHF32 = false, std::int32_t transMode = 0, HOSTCORE_SITE) {
    matmul_set_hf32(state_, enableHF32, transMode, site);
  }

  // The last two arguments of each callback.
  void SetUserDefInfo(std::uint64_t tilingPtr) { state_.callbacks.tiling_word = tilingPtr; }
  void SetSelfDefineData(std::uint64_t dataPtr) {
    require(kOptions.enableSetDefineData || kOnCubeCore ||
                std::is_same_v<Callbacks, AscendC::MatmulCallBackFunc<>>,
            "Matmul's SetSelfDefineData without enableSetDefineData");
    state_.callbacks.data_word = dataPtr;
  }

  template <class... Arguments>
  void SetAntiQuantScalar(const Arguments&...) {
    state_.lacked_option = "Matmul's SetAntiQuantScalar";
  }
  template <class... Arguments>
  void SetAntiQuantVector(const Arguments&...) {
    state_.lacked_option = "Matmul's SetAntiQuantVector";
  }
  HOSTCORE_LACKED_METHOD(void, SetSparseIndex)
  HOSTCORE_LACKED_METHOD(void, SetTensorAWithCopy)
  HOSTCORE_LACKED_METHOD(void, SetTensorBWithCopy)
  HOSTCORE_LACKED_METHOD(AscendC::MatrixOffset, GetOffsetC)
  HOSTCORE_LACKED_METHOD(void, AsyncGetTensorC)

  template <bool sync = true>
  bool Iterate(bool enPartialSum = false, HOSTCORE_SITE) {
    require_mode(ITERATE_MODE_NORMAL);
    require(kOptions.enableGetTensorC || kOnCubeCore, "Matmul's Iterate without enableGetTensorC");
    require(kOptions.scheduleType == ScheduleType::INNER_PRODUCT,
            "Matmul's Iterate with OUTER_PRODUCT");
    return matmul_iterate(state_, sync, enPartialSum, site);
  }
  template <bool sync = true, class T>
  bool Iterate(bool /*enPartialSum*/, const InLocal<T>& /*localCmatrix*/, HOSTCORE_SITE) {
    lack("Iterate into a tensor of the kernel's in CO1", site);
  }

  template <bool sync = true>
  void GetTensorC(const InGm<Out>& gm, std::uint8_t enAtomic = 0, bool enSequentialWrite = false,
                  HOSTCORE_SITE) {
    matmul_fetch(state_, output(gm.place(), enAtomic, enSequentialWrite), sync, site);
  }
  template <bool sync = true>
  void GetTensorC(const InLocal<Out>& local, std::uint8_t enAtomic = 0,
                  bool enSequentialWrite = false, HOSTCORE_SITE) {
    matmul_fetch(state_, output(local.place(), enAtomic, enSequentialWrite), sync, site);
  }
  template <bool sync = true>
  void GetTensorC(const InGm<Out>& gm, const InLocal<Out>& local, std::uint8_t enAtomic = 0,
                  bool enSequentialWrite = false, HOSTCORE_SITE) {
    matmul_fetch(state_, output(gm.place(), enAtomic, enSequentialWrite), false, site);
    matmul_fetch_again(state_, output(local.place(), 0, true), sync, site);
  }
  // The block on its own, in the memory given to SetWorkspace. On the NPU it lies there before this
  // call is made, so enSequentialWrite cannot change its layout.
  template <bool sync = true>
  InGm<Out> GetTensorC(std::uint8_t enAtomic = 0, bool /*enSequentialWrite*/ = false,
                       HOSTCORE_SITE) {
    return in_workspace(matmul_fetch_to_workspace(state_, output({}, enAtomic, true), site));
  }

  template <bool sync = true>
  void IterateAll(const InGm<Out>& gm, std::uint8_t enAtomic = 0, bool enSequentialWrite = false,
                  bool waitIterateAll = false, bool fakeMsg = false, HOSTCORE_SITE) {
    require_mode(ITERATE_MODE_ALL);
    may_wait_ |= waitIterateAll;
    if (!fakeMsg)
      matmul_iterate_all(state_, output(gm.place(), enAtomic, enSequentialWrite), sync, site);
  }
  template <bool sync = true>
  void IterateAll(const InLocal<Out>& local, std::uint8_t enAtomic = 0, HOSTCORE_SITE) {
    require_mode(ITERATE_MODE_ALL);
    matmul_iterate_all(state_, output(local.place(), enAtomic, false), sync, site);
  }

  // max(batchA, batchB) products of singleCoreM x singleCoreN. The smaller count is broadcast.
  template <bool sync = true, bool waitIterateBatch = false>
  void IterateBatch(const InGm<Out>& gm, std::uint32_t batchA, std::uint32_t batchB,
                    bool enSequentialWrite, std::uint32_t matrixStrideA = 0,
                    std::uint32_t matrixStrideB = 0, std::uint32_t matrixStrideC = 0,
                    bool enPartialSum = false, std::uint8_t enAtomic = 0, HOSTCORE_SITE) {
    begin_batch(ITERATE_MODE_BATCH, enPartialSum, waitIterateBatch, site);
    matmul_iterate_batch(state_,
                         batch(1, batchA, batchB, matrixStrideA, matrixStrideB, matrixStrideC),
                         output(gm.place(), enAtomic, enSequentialWrite), sync, site);
  }
  template <bool sync = true>
  void IterateBatch(const InLocal<Out>& local, std::uint32_t batchA, std::uint32_t batchB,
                    bool enSequentialWrite, std::uint32_t matrixStrideA = 0,
                    std::uint32_t matrixStrideB = 0, std::uint32_t matrixStrideC = 0,
                    bool enPartialSum = false, std::uint8_t enAtomic = 0, HOSTCORE_SITE) {
    begin_batch(ITERATE_MODE_BATCH, enPartialSum, false, site);
    matmul_iterate_batch(state_,
                         batch(1, batchA, batchB, matrixStrideA, matrixStrideB, matrixStrideC),
                         output(local.place(), enAtomic, enSequentialWrite), sync, site);
  }

  // The cube core's own form, which a bool in second place tells from those.
  template <bool sync = true, class Tensor, class Bool>
  requires(kOnCubeCore&& std::is_same_v<Bool, bool>) void IterateBatch(
      const Tensor& c, Bool enPartialSum, std::uint8_t enAtomic, bool enSequentialWrite,
      std::uint32_t matrixStrideA = 0, std::uint32_t matrixStrideB = 0,
      std::uint32_t matrixStrideC = 0, HOSTCORE_SITE) {
    if (a_count_ == 0) lack("IterateBatch with no counts and no SetBatchNum", site);
    IterateBatch(c, a_count_, b_count_, enSequentialWrite, matrixStrideA, matrixStrideB,
                 matrixStrideC, enPartialSum, enAtomic, site);
  }
  // batchLoop batches, into the memory given to SetWorkspace.
  template <bool sync = true, bool waitIterateBatch = false>
  void IterateNBatch(std::uint32_t batchLoop, std::uint32_t batchA, std::uint32_t batchB,
                     bool enSequentialWrite, std::uint32_t matrixStrideA = 0,
                     std::uint32_t matrixStrideB = 0, std::uint32_t matrixStrideC = 0,
                     bool enPartialSum = false, std::uint8_t enAtomic = 0, HOSTCORE_SITE) {
    if (!kOptions.isNBatch)
      fail(FaultId::Unsupported, site, "IterateNBatch needs a MatmulConfig with isNBatch");
    begin_batch(ITERATE_MODE_N_BATCH, enPartialSum, waitIterateBatch, site);
    matmul_iterate_batches(
        state_, batch(batchLoop, batchA, batchB, matrixStrideA, matrixStrideB, matrixStrideC),
        output({}, enAtomic, enSequentialWrite), sync, site);
  }
  // Each call gives the next of those batches.
  template <bool sync = true>
  InGm<Out> GetBatchTensorC(std::uint32_t batchA, std::uint32_t batchB,
                            bool enSequentialWrite = false, HOSTCORE_SITE) {
    return in_workspace(matmul_fetch_batch(state_, layout_of<C>(),
                                           batchA > batchB ? batchA : batchB,
                                           output({}, 0, enSequentialWrite), nullptr, site));
  }
  template <bool sync = true>
  void GetBatchTensorC(const InLocal<Out>& local, std::uint32_t batchA, std::uint32_t batchB,
                       bool enSequentialWrite = false, HOSTCORE_SITE) {
    matmul_fetch_batch(state_, layout_of<C>(), batchA > batchB ? batchA : batchB,
                       output({}, 0, enSequentialWrite), &local.place(), site);
  }

  // The older name of both.
  template <bool sync = true>
  InGm<Out> GetBatchC(std::uint32_t batchA, std::uint32_t batchB, bool enSequentialWrite = false,
                      HOSTCORE_SITE) {
    return GetBatchTensorC(batchA, batchB, enSequentialWrite, site);
  }
  template <bool sync = true>
  void GetBatchC(const InLocal<Out>& local, std::uint32_t batchA, std::uint32_t batchB,
                 bool enSequentialWrite = false, HOSTCORE_SITE) {
    GetBatchTensorC(local, batchA, batchB, enSequentialWrite, site);
  }
  void WaitIterateAll(HOSTCORE_SITE) {
    if (!may_wait_ && !kOnCubeCore)
      note_guess(site, "a wait returns though no waitIterateAll or waitIterateBatch was given");
    matmul_wait(state_, site);
  }
  void WaitIterateBatch(HOSTCORE_SITE) { WaitIterateAll(site); }
  void WaitGetTensorC(HOSTCORE_SITE) { matmul_wait(state_, site); }
  void End(HOSTCORE_SITE) { matmul_end(state_, site); }

 private:
  // The device leaves out the code of a call that the configuration turns off, with a result that
  // is not published.
  void require(bool is_enabled, const char* call) {
    if (!is_enabled) state_.lacked_option = call;
  }

  void require_mode(IterateMode mode) {
    require((kOptions.iterateMode & mode) != 0 || kOnCubeCore,
            "an Iterate call that Matmul's iterateMode rules out");
  }
  void begin_batch(IterateMode mode, bool adds, bool is_awaited, Site site) {
    if (adds) lack("enPartialSum in a batch", site);
    require_mode(mode);
    may_wait_ |= is_awaited;
  }
  void set_scales(const Place& place) {
    require(kOptions.enableQuantVector, "Matmul's SetQuantVector without enableQuantVector");
    state_.scale = Conversion::Scale::PerColumn;
    state_.scale_words = place;
  }
  void set_bias(const Place& place) {
    require(kOptions.enableSetBias, "Matmul's SetBias without enableSetBias");
    set<Bias>(job().bias, place, false);
  }

  // Any change to it makes the next Iterate begin again.
  MatmulJob& job() {
    state_.restarts = true;
    return state_.next;
  }

  InGm<Out> in_workspace(std::uint64_t offset) const {
    InGm<Out> workspace;
    workspace.SetGlobalBuffer(reinterpret_cast<Out*>(state_.workspace.global.address));
    return workspace[offset];
  }

  template <class Type>
  static constexpr BatchLayout layout_of() {
    return static_cast<BatchLayout>(Type::layout);
  }

  static MatmulBatch batch(std::uint32_t rounds, std::uint32_t a_count, std::uint32_t b_count,
                           std::uint32_t a_stride, std::uint32_t b_stride, std::uint32_t c_stride) {
    return {{layout_of<A>(), a_stride},
            {layout_of<B>(), b_stride},
            {layout_of<C>(), c_stride},
            a_count,
            b_count,
            rounds,
            A::layout != LayoutMode::NORMAL || kOptions.batchMode == BatchMode::BATCH_LESS_THAN_L1,
            kOptions.isBiasBatch};
  }

  static void impose_constants(TCubeTiling& tiling) {
    using T = TCubeTiling;
    for (const auto field : {&T::singleCoreM, &T::singleCoreN, &T::singleCoreK, &T::baseM,
                             &T::baseN, &T::baseK, &T::depthA1, &T::depthB1, &T::stepM, &T::stepN,
                             &T::stepKa, &T::stepKb, &T::dbL0A, &T::dbL0B, &T::dbL0C}) {
      if (kConfig.*field > 0) tiling.*field = kConfig.*field;
    }
  }

  template <class Type>
  static void set(MatmulMatrix& matrix, const Place& place, bool transposed) {
    matrix = {dtype_of<typename Type::T>, Type::format == CubeFormat::NZ, true, transposed, place};
  }

  static MatmulOutput output(const Place& place, std::uint8_t atomic, bool sequential) {
    return {place,  dtype_of<Out>, C::format == CubeFormat::NZ, C::format == CubeFormat::ND_ALIGN,
            atomic, sequential};
  }

  MatmulState state_;
  std::uint32_t a_count_ = 0;
  std::uint32_t b_count_ = 0;
  std::uint8_t sub_block_ = 0;
  bool may_wait_ = false;  // the cube core has been asked to say when it has finished
};

template <class T>
inline constexpr bool kIsMatmul = requires(T& candidate) {
  candidate.End();
};

// Objects, each followed by its tiling or not. Its type says whether the last is for the cube core.
template <class Object>
auto init_matmuls(Object& /*object*/) {
  return std::bool_constant<Object::kIsOnCubeCore>();
}

template <class Object, class Following, class... Rest>
auto init_matmuls(Object& object, Following&& following, Rest&&... rest) {
  if constexpr (kIsMatmul<Following>) {
    return init_matmuls(following, rest...);
  } else {
    object.Init(following);
    return init_matmuls(object, rest...);
  }
}

// Inlined, so that the mark lies in the kernel's own function.
template <class... Arguments>
[[gnu::always_inline]] inline bool register_matmuls(Site site, const AscendC::TPipe* /*pipe*/,
                                                    const void* /*for_messages*/,
                                                    Arguments&&... arguments) {
  constexpr bool kOnCubeCore = decltype(init_matmuls(arguments...))::value;
  mark_type<TypeMark::Matmul, 0, kOnCubeCore ? KernelType::CubeOnly : KernelType::Mix1To2>();
  init_matmuls(arguments...);
  return register_matmul(kOnCubeCore, (0 + ... + kIsMatmul<Arguments>), site);
}

}  // namespace hostcore::detail

namespace AscendC {

#define HOSTCORE_MATMUL(kOnCubeCore) \
  hc::MatmulObject<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, MM_CFG, MM_CB, POLICY, kOnCubeCore>
#define HOSTCORE_MATMUL_HEAD                                                    \
  template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE, \
            const auto& MM_CFG = CFG_NORM, class MM_CB = MatmulCallBackFunc<>,  \
            template <HOSTCORE_POLICY_PARAMETERS> class POLICY = Impl::Detail::MatmulPolicy>

// The cube core's own object, which kernels may also use directly.
HOSTCORE_MATMUL_HEAD using MatmulImpl = HOSTCORE_MATMUL(true);
#ifdef ASCENDC_CUBE_ONLY
HOSTCORE_MATMUL_HEAD using Matmul = HOSTCORE_MATMUL(true);
#else
HOSTCORE_MATMUL_HEAD using Matmul = HOSTCORE_MATMUL(false);
#endif

#undef HOSTCORE_MATMUL
#undef HOSTCORE_MATMUL_HEAD
#undef HOSTCORE_POLICY_PARAMETERS

}  // namespace AscendC

// The API's older home.
namespace matmul {
using namespace AscendC;
}  // namespace matmul

// (pipe, system workspace, object, tiling, ...).
#define REGIST_MATMUL_OBJ(...)                                                               \
  if (::hostcore::detail::register_matmuls(::hostcore::detail::Site::here(), __VA_ARGS__)) { \
    return;                                                                                  \
  }
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
