#include "report/report.h"

#include <cstdio>

namespace hostcore {

void report_launch(const Launch& /*launch*/, LaunchResult& result) {
  if (result.printed.empty()) return;
  std::fwrite(result.printed.data(), 1, result.printed.size(), stdout);
  std::fflush(stdout);
}

}  // namespace hostcore
