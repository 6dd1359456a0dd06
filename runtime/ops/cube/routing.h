#pragma once

#include "machine/core.h"

// Which core of a block does the cube's work, and how its pipes wait for each other.
namespace hostcore::cube {

// A vector core in a launch that has cube cores too.
bool is_beside_cube(const Core& core);

// This core runs the Matmul API in its cube core's stead, so it must fill its own L1 too.
void stand_in_for_cube(Core& core, std::int32_t objects);
// The cross-core flags, from 0, that would carry this core's Matmul messages on the NPU.
std::int32_t flags_of_matmul(Core& core);

// While one lives, a vector core runs the cube instructions of a Matmul callback itself.
class CallbackScope {
 public:
  explicit CallbackScope(Core& core);
  ~CallbackScope() { is_in_callback_ = false; }
  CallbackScope(const CallbackScope&) = delete;
  CallbackScope& operator=(const CallbackScope&) = delete;

 private:
  bool& is_in_callback_;
};

// `to` waits for all that `from` has been given so far.
void order(Core& core, Pipe from, Pipe to, Site site);

// Says when one pipe is done with a buffer that another will fill again. Its flag, like order's, is
// none of those that a kernel can name.
class ReuseFlag {
 public:
  explicit ReuseFlag(std::uint32_t number) : number_(number) {}

  // After `from`'s last use.
  void release(Core& core, Pipe from, Pipe to, Site site);
  // Before `to` writes. Does nothing unless the buffer was released.
  void acquire(Core& core, Site site);

 private:
  std::uint32_t number_;
  bool released_ = false;
  Pipe from_ = Pipe::S;
  Pipe to_ = Pipe::S;
};

}  // namespace hostcore::cube
