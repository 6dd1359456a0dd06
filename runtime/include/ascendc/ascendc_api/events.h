#pragma once

#include "ascendc_api/dialect.h"
#include "hostcore/detail/instruction.h"

enum pipe_t : uint8_t {
  PIPE_S,
  PIPE_V,
  PIPE_M,
  PIPE_MTE1,
  PIPE_MTE2,
  PIPE_MTE3,
  PIPE_ALL,
  PIPE_FIX = 10
};

enum event_t : int32_t {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7
};

// X(from, to) for each event, in the enum's order.
// clang-format off
#define HOSTCORE_HARD_EVENTS(X)                                                     \
  X(MTE2, MTE1) X(MTE1, MTE2) X(MTE1, M) X(M, MTE1) X(MTE2, V) X(V, MTE2)           \
  X(MTE3, V) X(V, MTE3) X(M, V) X(V, M) X(V, V) X(MTE3, MTE1)                       \
  X(MTE1, MTE3) X(MTE1, V) X(MTE2, M) X(M, MTE2) X(V, MTE1) X(M, FIX)               \
  X(FIX, M) X(MTE3, MTE2) X(MTE2, MTE3) X(S, V) X(V, S) X(S, MTE2)                  \
  X(MTE2, S) X(S, MTE3) X(MTE3, S) X(MTE2, FIX) X(FIX, MTE2) X(FIX, S)              \
  X(M, S) X(FIX, MTE3) X(MTE1, FIX) X(FIX, MTE1) X(FIX, FIX)
// clang-format on

namespace AscendC {

using ::EVENT_ID0, ::EVENT_ID1, ::EVENT_ID2, ::EVENT_ID3, ::EVENT_ID4, ::EVENT_ID5, ::EVENT_ID6,
    ::EVENT_ID7;
using ::event_t, ::pipe_t;
using ::PIPE_S, ::PIPE_V, ::PIPE_M, ::PIPE_MTE1, ::PIPE_MTE2, ::PIPE_MTE3, ::PIPE_ALL, ::PIPE_FIX;

using TEventID = int8_t;

// In X_Y, pipe Y waits for pipe X.
#define HOSTCORE_NAME_EVENT(from, to) from##_##to,
enum class HardEvent : uint8_t { HOSTCORE_HARD_EVENTS(HOSTCORE_NAME_EVENT) MAX };
#undef HOSTCORE_NAME_EVENT

}  // namespace AscendC

namespace hostcore::detail {

struct EventPipes {
  Pipe from;
  Pipe to;
};

constexpr EventPipes pipes_of(AscendC::HardEvent event) {
#define HOSTCORE_EVENT_PIPES(from, to) {Pipe{PIPE_##from}, Pipe{PIPE_##to}},
  constexpr EventPipes kPipes[] = {HOSTCORE_HARD_EVENTS(HOSTCORE_EVENT_PIPES)};
#undef HOSTCORE_EVENT_PIPES
  return kPipes[static_cast<int>(event)];
}

}  // namespace hostcore::detail
