#pragma once

#include <unistd.h>

#include <cstdio>

namespace hostcore::tools {

// While it lives, whatever is printed to standard output goes to standard error. That keeps the
// printf of a user's kernel or tiling function out of our JSON and tensors.
class StandardOutputDiversion {
 public:
  StandardOutputDiversion() : saved_(::dup(STDOUT_FILENO)) { point_at(STDERR_FILENO); }
  StandardOutputDiversion(const StandardOutputDiversion&) = delete;
  StandardOutputDiversion& operator=(const StandardOutputDiversion&) = delete;
  ~StandardOutputDiversion() {
    point_at(saved_);
    ::close(saved_);
  }

 private:
  static void point_at(int descriptor) {
    std::fflush(stdout);
    ::dup2(descriptor, STDOUT_FILENO);
  }

  int saved_;
};

}  // namespace hostcore::tools
