#include "machine/outsiders.h"

#include <atomic>

namespace hostcore {
namespace {

std::atomic<int> busy_streams = 0;
std::atomic<int> waits = 0;

}  // namespace

BusyStream::BusyStream() { ++busy_streams; }
BusyStream::~BusyStream() { --busy_streams; }

WaitForStream::WaitForStream() { ++waits; }
WaitForStream::~WaitForStream() { --waits; }

bool outsiders_may_write() { return busy_streams > waits; }

}  // namespace hostcore
