#include "runtime/observers/check/bench.h"

// Each kernel makes one mistake when `bad`, and is its legal twin otherwise.
namespace hostcore::testing {
namespace {

using namespace AscendC;
using enum FaultId;
using enum Severity;

struct Twins {
  const char* name;
  FaultId id;
  Severity severity;
  std::uint32_t cores;
  void (*kernel)(Bench& k, bool bad);
  CheckOptions options = {};
};

using InQueue = TQue<TPosition::VECIN, 1>;

void wait_for_flag(Bench& k, bool invalidates) {
  for (int tries = 0; tries < 100000; ++tries) {
    if (invalidates) k.flush(k.flags);
    if (k.flags.GetValue(0) != 0) return;
  }
}

// `writer` stores z and then a flag; the other core reads z once it has seen the flag.
void hand_over(Bench& k, std::uint32_t writer, bool finishes_first, bool polls) {
  if (k.core == writer) {
    k.load();
    DataCopy(k.z, k.a, 64);
    if (finishes_first) k.order<HardEvent::MTE3_S>();
    k.flags.SetValue(0, 1);
    return k.flush(k.flags);
  }
  if (polls) {
    wait_for_flag(k, true);
  } else {
    k.flush(k.flags);
    k.flags.GetValue(0);
  }
  DataCopy(k.b, k.z, 64);
}

// clang-format off
const Twins kTwins[] = {
  {"StorePastTheAllocation", GmBounds, Error, 1, [](Bench& k, bool bad) {
     k.load();
     DataCopy(k.z[bad ? 64 : 0], k.a, kCount);
   }},
  {"StoreIntoPadding", GmBounds, Warning, 1, [](Bench& k, bool bad) {
     k.load();
     DataCopy(k.z[kCount - (bad ? 5 : 8)], k.a, 8);
   }},
  {"ReadPastTheDeclaredSize", GmBounds, Warning, 1, [](Bench& k, bool bad) {
     k.x.SetGlobalBuffer(k.x.GetPhyAddr(), bad ? 32 : 60);
     DataCopy(k.a, k.x, 64);
   }},
  {"LanePastTheBuffer", LocalBounds, Warning, 1, [](Bench& k, bool bad) {
     Duplicate(k.a[kCount - 8], 1.0F, bad ? 9 : 8, 1, 1, 8);
   }},
  {"MoreThanUbHolds", Capacity, Warning, 1, [](Bench& k, bool bad) {
     make_local<float>(k.pipe, bad ? 48 * 1024 : 1024);
   }},
  {"TopOfUb", Capacity, Warning, 1, [](Bench& k, bool bad) {
     const auto top = make_local<std::uint8_t>(k.pipe, 180 * 1024);
     Duplicate(top[(bad ? 176 : 175) * 1024].ReinterpretCast<float>(), 0.0F, 8);
     k.load();
     Select(k.b, k.a.ReinterpretCast<std::uint8_t>(), k.a, 0.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
   }},
  {"UnalignedOperand", Alignment, Error, 1, [](Bench& k, bool bad) {
     DataCopy(k.a[bad ? 3 : 8], k.x[3], 8);
   }},
  {"CountRoundedDown", CopyLength, Error, 1, [](Bench& k, bool bad) {
     bad ? DataCopy(k.a, k.x, 13) : DataCopyPad(k.a, k.x, {1, 52, 0, 0, 0}, {});
   }},
  {"WrappedRepeatCount", ParameterRange, Error, 1, [](Bench& k, bool bad) {
     Duplicate(k.a, 1.0F, 64, bad ? 256 : 255, 1, 0);
   }},
  {"OverlongMask", ParameterRange, Error, 1, [](Bench& k, bool bad) {
     Duplicate(k.a, 1.0F, bad ? 128 : 64, 1, 1, 8);
   }},
  {"ShiftedInPlace", Overlap, Error, 1, [](Bench& k, bool bad) {
     k.load();
     Adds(k.a[bad ? 8 : 0], k.a, 1.0F, 128);
   }},
  {"InPlaceWithRevisitingStrides", Overlap, Error, 1, [](Bench& k, bool bad) {
     k.load();
     const std::uint8_t stride = bad ? 4 : 8;
     Adds(k.a, k.a, 1.0F, 64, 3, {1, 1, stride, stride});
   }},
  {"ShortScratch", Scratch, Error, 1, [](Bench& k, bool bad) {
     k.load();
     Ceil(k.b.ReinterpretCast<half>(), k.a.ReinterpretCast<half>(),
          make_local<std::uint8_t>(k.pipe, bad ? 32 : 4096), 128);
   }},
  {"GarbageInTheOutput", UndefinedData, Error, 1, [](Bench& k, bool bad) {
     DataCopy(k.a, k.x, 64);
     k.drain();
     Muls(k.b, k.a, 0.0F, 128);
     k.drain();
     DataCopy(k.z, k.b, bad ? 128 : 64);
   }},
  {"GarbageInAScalar", UndefinedData, Error, 1, [](Bench& k, bool bad) {
     Duplicate(k.a, 1.0F, 13);
     Cast(k.b.ReinterpretCast<half>(), k.a, RoundMode::CAST_NONE, 64);
     k.b.ReinterpretCast<half>().GetValue(bad ? 13 : 12);
   }},
  {"ScalarLoopOverARoundedTile", UndefinedData, Warning, 1, [](Bench& k, bool bad) {
     DataCopy(k.a, k.x[kCount - (bad ? 5 : 8)], 8);
     for (int i = 0; i < 8; ++i) k.b.SetValue(i, k.a.GetValue(i));
   }},
  {"WordOfBitsPastTheLastLane", UndefinedData, Warning, 1, [](Bench& k, bool bad) {
     Duplicate(k.a, 1.0F, bad ? 13 : 64);
     CompareScalar(k.b.ReinterpretCast<std::uint8_t>(), k.a, 0.0F, CMPMODE::GT, 64);
     k.b.ReinterpretCast<std::uint64_t>().GetValue(0);
   }},
  {"LoadThroughAVeccalcQueue", PipeRace, Warning, 1, [](Bench& k, bool bad) {
     TQue<TPosition::VECCALC, 1> queue;
     k.pipe.InitBuffer(queue, 1, 256);
     LocalTensor<float> tile = queue.AllocTensor<float>();
     DataCopy(tile, k.x, 64);
     queue.EnQue(tile);
     tile = queue.DeQue<float>();
     if (!bad) k.order<HardEvent::MTE2_V>();
     Abs(k.a, tile, 64);
     queue.FreeTensor(tile);
   }},
  {"NoScalarBetweenLoadAndStore", PipeRace, Error, 1, [](Bench& k, bool bad) {
     for (const int start : {0, 8}) {
       DataCopy(k.a, k.x[start], 8);
       if (!bad) k.a(0) += 1;
       DataCopy(k.z[start], k.a, 8);
       if (!bad) k.a(0) = 0;
     }
   }},
  {"ElementOfAnUnfinishedLoad", PipeRace, Error, 1, [](Bench& k, bool bad) {
     DataCopy(k.a, k.x, 8);
     if (!bad) k.order<HardEvent::MTE2_S>();
     k.b(0) = k.a(0);
   }, {.auto_sync = false}},
  {"UnspecifiedPaddingStored", UndefinedData, Error, 1, [](Bench& k, bool bad) {
     DataCopyPad(k.a, k.x, {1, 20, 0, 0, 0}, {!bad, 0, 3, 0.0F});
     k.drain();
     DataCopy(k.z, k.a, 8);
   }},
  {"LastTilesDataInAFreshTensor", UndefinedData, Error, 1, [](Bench& k, bool bad) {
     InQueue queue;
     k.pipe.InitBuffer(queue, 1, 256);
     for (const std::uint32_t count : {64, 32}) {
       LocalTensor<float> tile = queue.AllocTensor<float>();
       DataCopy(tile, k.x, count);
       k.drain();
       DataCopy(k.z, tile, bad ? 64 : count);
       k.drain();
       queue.FreeTensor(tile);
     }
   }},
  {"AtomicsOntoGarbage", UndefinedData, Error, 4, [](Bench& k, bool bad) {
     k.load();
     SetAtomicAdd<float>();
     DataCopy(bad ? k.fresh : k.z, k.a, kCount);
     SetAtomicNone();
   }},
  {"BarrierWorkspaceNotZeroed", UndefinedData, Error, 3, [](Bench& k, bool bad) {
     SyncAll(bad ? k.x.ReinterpretCast<std::int32_t>() : k.flags, k.b.ReinterpretCast<std::int32_t>());
   }},
  {"SelectOverAPaddedTail", UndefinedData, Error, 1, [](Bench& k, bool bad) {
     const auto bits = make_local<std::uint8_t>(k.pipe, 32);
     Duplicate(k.a, 1.0F, 13);
     CompareScalar(bits, k.a, 0.0F, CMPMODE::GT, 64);
     Select(k.b, bits, k.a, 0.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
     k.b.GetValue(bad ? 16 : 12);
   }},
  {"RawStoresDefine", UndefinedData, Error, 1, [](Bench& k, bool bad) {
     if (!bad) k.a(1) = k.b.GetPhyAddr()[5] = 0;
     k.a.GetValue(1);
     k.b.GetValue(5);
   }},
  {"TailNeverStored", UnwrittenOutput, Note, 1, [](Bench& k, bool bad) {
     k.load();
     DataCopy(k.fresh, k.a, bad ? kCount - 16 : kCount);
   }},
  {"UseAfterFree", BufferProtocol, Warning, 1, [](Bench& k, bool bad) {
     InQueue queue;
     k.pipe.InitBuffer(queue, 1, 256);
     LocalTensor<float> tile = queue.AllocTensor<float>();
     if (bad) queue.FreeTensor(tile);
     Duplicate(tile, 1.0F, 64);
     if (!bad) queue.FreeTensor(tile);
   }},
  {"WrongQueue", BufferProtocol, Warning, 1, [](Bench& k, bool bad) {
     InQueue queues[2];
     for (InQueue& queue : queues) k.pipe.InitBuffer(queue, 1, 256);
     queues[bad ? 1 : 0].FreeTensor(queues[0].AllocTensor<float>());
   }},
  {"EnQueWhenFull", BufferProtocol, Error, 1, [](Bench& k, bool bad) {
     InQueue queue;
     k.pipe.InitBuffer(queue, 2, 256);
     for (int i = 0; i < 2; ++i) {
       queue.EnQue(queue.AllocTensor<float>());
       if (!bad) queue.FreeTensor(queue.DeQue<float>());
     }
   }},
  {"NineTensorsHeld", BufferProtocol, Error, 1, [](Bench& k, bool bad) {
     InQueue queue;
     k.pipe.InitBuffer(queue, 9, 32);
     std::vector<LocalTensor<float>> held(bad ? 9 : 8);
     for (auto& tensor : held) tensor = queue.AllocTensor<float>();
     for (auto& tensor : held) queue.FreeTensor(tensor);
   }},
  {"LeftInItsQueue", BufferProtocol, Warning, 1, [](Bench& k, bool bad) {
     InQueue queue;
     k.pipe.InitBuffer(queue, 1, 256);
     LocalTensor<float> tile = queue.AllocTensor<float>();
     if (bad) queue.EnQue(tile);
   }},
  {"ComputeBeforeTheLoadEnds", PipeRace, Error, 48, [](Bench& k, bool bad) {
     DataCopy(k.a, k.x, 64);
     bad ? PipeBarrier<PIPE_MTE2>() : k.order<HardEvent::MTE2_V>();
     Abs(k.b, k.a, 64);
   }},
  {"FlagSetBeforeTheLoad", PipeRace, Error, 1, [](Bench& k, bool bad) {
     if (bad) SetFlag<HardEvent::MTE2_V>(0);
     DataCopy(k.a, k.x, 64);
     if (!bad) SetFlag<HardEvent::MTE2_V>(0);
     WaitFlag<HardEvent::MTE2_V>(0);
     Abs(k.b, k.a, 64);
   }},
  {"VecinStraightToGm", PipeRace, Error, 1, [](Bench& k, bool bad) {
     InQueue queue;
     k.pipe.InitBuffer(queue, 1, 256);
     LocalTensor<float> tile = queue.AllocTensor<float>();
     DataCopy(tile, k.x, 64);
     queue.EnQue(tile);
     tile = queue.DeQue<float>();
     if (!bad) k.order<HardEvent::V_MTE3>();  // by way of V
     DataCopy(k.z, tile, 64);
     queue.FreeTensor(tile);
   }},
  {"InterleavedStrides", PipeRace, Error, 1, [](Bench& k, bool bad) {
     DataCopy(k.a, k.x, DataCopyParams{8, 1, 0, 1});
     Duplicate(k.a[bad ? 16 : 8], 1.0F, 64, 1, 2, 8);
   }},
  {"OverlappingStores", PipeRace, Error, 1, [](Bench& k, bool bad) {
     k.load();
     DataCopy(k.z, k.a, 16);
     if (!bad) PipeBarrier<PIPE_MTE3>();
     DataCopy(k.z[13], k.a, 16);
   }},
  {"ReadBackThroughGm", PipeRace, Error, 1, [](Bench& k, bool bad) {
     k.load();
     DataCopy(k.z, k.a, 16);
     if (!bad) k.order<HardEvent::MTE3_MTE2>();
     DataCopy(k.b, k.z, 16);
   }},
  {"CompilersSyncOrdersOtherPipesToo", PipeRace, Error, 1, [](Bench& k, bool bad) {
     DataCopy(k.a, k.x, 64);
     Adds(k.b, k.a, bad ? 1.0F : k.a.GetValue(0), 64);
   }},
  {"VectorAfterVectorWithoutAutoSync", PipeRace, Error, 1, [](Bench& k, bool bad) {
     Duplicate(k.a, 1.0F, 64);
     if (!bad) PipeBarrier<PIPE_V>();
     Abs(k.b, k.a, 64);
   }, {.auto_sync = false}},
  {"ScalarAfterVectorWithoutAutoSync", PipeRace, Error, 1, [](Bench& k, bool bad) {
     Duplicate(k.a, 1.0F, 64);
     if (!bad) k.order<HardEvent::V_S>();
     k.a.GetValue(0);
   }, {.auto_sync = false}},
  {"TailOverTheNextCoresShare", CoreRace, Error, 8, [](Bench& k, bool bad) {
     k.load();
     bad ? DataCopy(k.z[13 * k.core], k.a, 16) : DataCopyPad(k.z[13 * k.core], k.a, {1, 52, 0, 0, 0});
   }},
  {"EqualValuesFromTwoCores", CoreRace, Warning, 2, [](Bench& k, bool bad) {
     k.load();
     if (bad || k.core == 0) DataCopy(k.z, k.a, 16);
   }},
  {"ExchangeWithoutBarrier", CoreRace, Error, 4, [](Bench& k, bool bad) {
     k.load();
     DataCopy(k.z[8 * k.core], k.a, 8);
     bad ? k.drain() : SyncAll();
     DataCopy(k.b, k.z, 32);
   }},
  {"AtomicsBeforeTheClear", CoreRace, Error, 4, [](Bench& k, bool bad) {
     k.load();
     if (k.core == 0) DataCopy(k.z, k.a, 8);
     bad ? k.drain() : SyncAll();
     SetAtomicAdd<float>();
     DataCopy(k.z, k.a, 8);
     SetAtomicNone();
   }},
  {"CrossCoreFlagOnTheWrongPipe", CoreRace, Error, 4, [](Bench& k, bool bad) {
     k.load();
     DataCopy(k.z[8 * k.core], k.a, 8);
     bad ? CrossCoreSetFlag<0, PIPE_V>(1) : CrossCoreSetFlag<0, PIPE_MTE3>(1);
     CrossCoreWaitFlag(1);
     DataCopy(k.b, k.z[8 * (k.core ^ 1)], 8);
   }},
  {"StoreAfterIBSet", CoreRace, Error, 2, [](Bench& k, bool bad) {
     k.load();
     const auto ub = k.b.ReinterpretCast<std::int32_t>();
     if (k.core == 1 && !bad) DataCopy(k.z, k.a, 8);
     k.core == 1 ? IBSet(k.flags, ub, 1, 0) : IBWait(k.flags, ub, 1, 0);
     if (k.core == 1 && bad) DataCopy(k.z, k.a, 8);
     if (k.core == 0) DataCopy(k.a, k.z, 8);
   }},
  {"FlagBeforeTheDataFromCore0", CoreRace, Error, 2, [](Bench& k, bool bad) { hand_over(k, 0, !bad, true); }},
  {"FlagBeforeTheDataFromCore1", CoreRace, Error, 2, [](Bench& k, bool bad) { hand_over(k, 1, !bad, true); }},
  {"FlagReadOnceFromCore0", CoreRace, Error, 2, [](Bench& k, bool bad) { hand_over(k, 0, true, !bad); }},
  {"FlagReadOnceFromCore1", CoreRace, Error, 2, [](Bench& k, bool bad) { hand_over(k, 1, true, !bad); }},
  {"BarrierByDmaPolling", CoreRace, Error, 8, [](Bench& k, bool bad) {
     const auto ub = k.b.ReinterpretCast<std::int32_t>();
     k.load();
     DataCopy(k.z[8 * k.core], k.a, 8);
     Duplicate(ub, 1, 8);
     k.drain();
     DataCopy(k.flags[8 * k.core], ub, 8);
     for (std::uint32_t other = 0; other < (bad ? 7U : 8U); other += ub.GetValue(0)) {
       k.drain();
       DataCopy(ub, k.flags[8 * other], 8);
     }
     DataCopy(k.a, k.z, 64);
   }},
  {"TwoCoresInOneLine", ScalarCache, Error, 2, [](Bench& k, bool bad) {
     k.z.SetValue(k.core * (bad ? 15 : 16), 1.0F);
   }},
  {"ScalarTailAfterDma", ScalarCache, Error, 1, [](Bench& k, bool bad) {
     k.load();
     DataCopy(k.z, k.a, bad ? 8 : 16);
     k.z.SetValue(bad ? 8 : 16, 1.0F);
   }},
  {"NoCleanBeforeTheBarrier", ScalarCache, Error, 2, [](Bench& k, bool bad) {
     if (k.core == 0) k.z.SetValue(0, 1.0F);
     if (!bad) k.flush(k.z);
     SyncAll();
     k.z.GetValue(0);
   }},
  {"NoInvalidateAfterTheBarrier", ScalarCache, Error, 2, [](Bench& k, bool bad) {
     k.load();
     k.z.GetValue(0);
     SyncAll();
     if (k.core == 0) DataCopy(k.z, k.a, 8);
     SyncAll();
     if (!bad) k.flush(k.z);
     k.z.GetValue(0);
   }},
  {"DoubleSet", Events, Error, 1, [](Bench&, bool bad) {
     SetFlag<HardEvent::V_MTE2>(0);
     SetFlag<HardEvent::V_MTE2>(bad ? 0 : 1);
     WaitFlag<HardEvent::V_MTE2>(0);
     WaitFlag<HardEvent::V_MTE2>(bad ? 0 : 1);
   }},
  {"SetNeverConsumed", Events, Error, 1, [](Bench&, bool bad) {
     SetFlag<HardEvent::V_MTE2>(0);
     if (!bad) WaitFlag<HardEvent::V_MTE2>(0);
   }},
  {"LiteralIdOfAQueue", Events, Warning, 1, [](Bench& k, bool bad) {
     InQueue queue;
     k.pipe.InitBuffer(queue, 1, 256);
     queue.EnQue(queue.AllocTensor<float>());
     SetFlag<HardEvent::MTE2_V>(bad ? 0 : 5);
     WaitFlag<HardEvent::MTE2_V>(bad ? 0 : 5);
     queue.FreeTensor(queue.DeQue<float>());
   }},
  {"ScalarBarrier", Events, Error, 1, [](Bench&, bool bad) { pipe_barrier(bad ? PIPE_S : PIPE_V); }},
  {"SeventeenSetsPending", Events, Error, 2, [](Bench&, bool bad) {
     for (int round = 0; round < 3; ++round) {
       for (int i = 0; i < (bad ? 17 : 16); ++i) CrossCoreSetFlag<1, PIPE_MTE3>(0);
       for (int i = 0; i < (bad ? 17 : 16); ++i) CrossCoreWaitFlag(0);
       SyncAll();
     }
   }},
  {"SkippedBarrier", Deadlock, Error, 3, [](Bench& k, bool bad) {
     if (!bad || k.core != 1) SyncAll();
   }},
  {"BarrierOverMoreBlocksThanCores", Deadlock, Error, 49, [](Bench&, bool bad) {
     if (bad) SyncAll();
   }},
  {"AtomicModeLeftOn", LeftoverState, Warning, 1, [](Bench&, bool bad) {
     SetAtomicAdd<float>();
     if (!bad) SetAtomicNone();
   }},
  {"MaskLeftSet", LeftoverState, Warning, 1, [](Bench&, bool bad) {
     SetVectorMask<float>(13);
     if (!bad) ResetMask();
   }},
  {"WrappedOffset", GmBounds, Error, 1, [](Bench& k, bool bad) {
     DataCopy(k.a, k.x[k.core - (bad ? 8 : 0)], 8);
   }},
  {"MasksCombinedOverARoundedCount", UndefinedData, Error, 1, [](Bench& k, bool bad) {
     DataCopy(k.a, k.x, 104);
     k.drain();
     const auto mask = k.b.ReinterpretCast<std::uint16_t>();
     CompareScalar(mask.ReinterpretCast<std::uint8_t>(), k.a, 0.0F, CMPMODE::GT, 128);
     Not(mask, mask, 8);
     And(mask, mask, mask, 8);
     k.drain();
     mask.ReinterpretCast<std::uint8_t>().GetValue(bad ? 13 : 12);
   }},
  {"ClearedByMultiplyingByZero", UndefinedData, Error, 1, [](Bench& k, bool bad) {
     const auto whole = k.a.ReinterpretCast<std::int32_t>();
     bad ? Muls(k.a, k.a, 0.0F, 8) : Muls(whole, whole, 0, 8);
     k.a.GetValue(0);
   }},
  {"RepeatedFillerInASum", UndefinedData, Error, 1, [](Bench& k, bool bad) {
     DataCopyPad(k.a, k.x, DataCopyExtParams{1, 400, 0, 0, 0}, DataCopyPadExtParams<float>{});
     k.drain();
     Abs(k.a, k.a, 104);
     bad ? ReduceSum(k.b, k.a, k.b, 104) : ReduceMax(k.b, k.a, k.b, 104);
     k.b.GetValue(0);
   }},
  {"ScratchQueueTrustedToKeepItsContents", UndefinedData, Warning, 1, [](Bench& k, bool bad) {
     InQueue scratch;
     k.pipe.InitBuffer(scratch, 1, 32);
     for (int round = 0; round < 2; ++round) {
       LocalTensor<float> ones = scratch.AllocTensor<float>();
       if (round == 0 || !bad) Duplicate(ones, 1.0F, 8);
       ones.GetValue(0);
       scratch.FreeTensor(ones);
     }
   }},
  {"RowOverTheLastRowsRoundedTail", PipeRace, Warning, 1, [](Bench& k, bool bad) {
     k.load();
     for (std::uint32_t row = 0; row < 2; ++row) {
       DataCopy(k.z[row * 13], k.a, 16);
       if (!bad) PipeBarrier<PIPE_MTE3>();
     }
   }},
  {"ReferencesIntoOneLine", ScalarCache, Error, 2, [](Bench& k, bool bad) {
     k.z(k.core * (bad ? 1 : 16)) = k.x(0);
   }},
  {"EveryCoreStoresTheSameScalars", CoreRace, Warning, 2, [](Bench& k, bool bad) {
     for (std::uint32_t i = 0; i < 4; ++i) k.flags.SetValue(i + (bad ? 0 : k.core * 16), 7);
   }},
  {"TypeTheChipLacks", Unsupported, Error, 1, [](Bench& k, bool bad) {
     k.load();
     const auto whole = k.a.ReinterpretCast<std::int32_t>();
     bad ? Div(whole, whole, whole, 8) : Div(k.a, k.a, k.a, 8);
   }},
  {"Overflow", Numerics, Note, 1, [](Bench& k, bool bad) {
     Duplicate(k.a, bad ? 100.0F : -__builtin_inff(), 64);
     Muls(k.a, k.a, 1e37F, 64);
   }},
  {"LargeIntegerToFloat", Numerics, Note, 1, [](Bench& k, bool bad) {
     Duplicate(k.a.ReinterpretCast<std::int32_t>(), (1 << 24) + (bad ? 1 : 0), 8);
     Cast(k.b, k.a.ReinterpretCast<std::int32_t>(), RoundMode::CAST_RINT, 8);
   }},
  {"TieRoundedAway", Numerics, Note, 1, [](Bench& k, bool bad) {
     Duplicate(k.a, bad ? 2.5F : 3.5F, 8);
     Cast(k.b.ReinterpretCast<std::int32_t>(), k.a, RoundMode::CAST_ROUND, 8);
   }},
  {"ResultOverwrittenUnread", DeadStore, Warning, 1, [](Bench& k, bool bad) {
     k.load();
     bad ? Abs(k.b, k.a, 64) : Duplicate(k.b, 0.0F, 64);
     Sqrt(k.b, k.a, 64);
   }, {.dead_stores = true}},
};
// clang-format on

LaunchResult run(const Twins& twins, bool bad) {
  return run_checked(
      Buffers(), [&](Bench& k) { twins.kernel(k, bad); }, twins.cores, twins.options);
}

TEST(Twins, EachMistakeIsReportedUnderItsIdAndSeverity) {
  for (const Twins& twins : kTwins) {
    const LaunchResult result = run(twins, true);
    const bool found = std::ranges::any_of(result.findings, [&](const Fault& fault) {
      return fault.id == twins.id && fault.severity == twins.severity &&
             (fault.file.find("tests/") != std::string::npos || fault.id == UnwrittenOutput);
    });
    EXPECT_TRUE(found) << twins.name << "\n" << text_of(result);
    EXPECT_EQ(result.ok(), twins.severity != Error) << twins.name << "\n" << text_of(result);
  }
}

TEST(Twins, EachLegalTwinIsSilent) {
  for (const Twins& twins : kTwins) EXPECT_EQ(text_of(run(twins, false)), "") << twins.name;
}

}  // namespace
}  // namespace hostcore::testing
