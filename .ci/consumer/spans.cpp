// The calls that take a span, whose layout in GCC 10's library is not the one that hostcore has.
#include <hostcore/ceil_tiling.h>
#include <hostcore/check.h>

#include <vector>

int main() {
  const std::vector<hostcore::Fault> findings = {
      {hostcore::FaultId::GmBounds, hostcore::Severity::Error, "an overrun"}};
  const std::vector<hostcore::LaunchSummary> launches = {{"a kernel"}};
  const std::vector<hostcore::ScratchFactor> calls = {{2, 0}};
  const std::string json = hostcore::report_json(findings, launches);
  const bool is_right = json.find("an overrun") != std::string::npos &&
                        json.find("a kernel") != std::string::npos &&
                        hostcore::report_sarif(findings).find("gm-bounds") != std::string::npos &&
                        hostcore::elements_per_call(4096, 2, calls) == 4096 / 2 / 2;
  return is_right ? 0 : 1;
}
