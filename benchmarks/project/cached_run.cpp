// A whole `hostcore run` of a cached project, beside that of the built-in with the same kernel.

#include <cstdlib>

#include "compiler/process.h"
#include "support/versus.h"

namespace hostcore::tools {
namespace {

void cached_run(benchmark::State& state) {
  const ScratchFolder folder;
  setenv("HOSTCORE_CACHE", (folder / "cache").c_str(), 1);
  write_build_file(folder / "x.bin", std::string(1320, '\0'));
  const auto run = [&](const std::string& op) {
    const ProcessResult result =
        run_process({HOSTCORE_COMMAND, "run", op, "--in", folder / "x.bin", "--dtype", "float16",
                     "--shape", "660", "--out", folder / "y.bin"});
    if (result.status != 0) state.SkipWithError(result.output.c_str());
  };
  const std::string project = HOSTCORE_EXAMPLES "/builtin_operators:Ceil";
  run(project);
  bench::versus(
      state, [&] { run(project); }, [&] { run("ceil"); });
}
BENCHMARK(cached_run)->UseManualTime()->Iterations(30)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace hostcore::tools
