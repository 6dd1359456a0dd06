#pragma once

#include "sweep/search.h"

// Runs an operator on many cases, and says what failed and what never ran. `check` and `test` are
// both this; only `test` has a reference.
namespace hostcore::tools {

struct SweepRequest {
  Case given;  // what it leaves open is varied
  AllowedLengths allowed;
  std::string case_file;  // if set, its cases run, and nothing is varied
  std::string case_name;  // if set, only the case of that name among them
  bool only = false;      // if set, just `given` runs, and nothing is varied
  Judging judging;
  std::uint32_t threads = 0;  // 0 for every core
  bool measures_lines = true;
  bool shows_progress = false;
  // The command that reruns a case is these two with the case's options between them.
  std::string command_start;
  std::string command_end;
};

struct SweepReport {
  struct Mistake {
    Fault finding;  // as the smallest case shows it
    std::size_t cases = 0;
    std::string command;  // that reruns that case
  };
  struct Lines {
    std::string file;
    std::uint32_t first;
    std::uint32_t last;
  };

  std::vector<CaseOutcome> outcomes;  // one for each case
  std::vector<Mistake> mistakes;      // errors first
  std::size_t ran = 0;
  std::size_t failed = 0;
  std::map<std::uint64_t, std::size_t> cases_by_key;  // empty for a built-in
  std::vector<std::uint64_t> keys_never_run;
  std::optional<std::vector<Lines>> lines_never_run;  // of the kernel, if they could be measured
};

// The constructor finds the cases. Since that gives the same ones in any process, a caller may
// spread `run` over machines and bring the outcomes to `conclude`. All throw InputError.
class Sweep {
 public:
  // It borrows the operator.
  Sweep(const Operator& op, SweepRequest request);

  const Operator& op() const { return op_; }
  const CaseList& list() const { return list_; }
  std::string command_for(const Case& one) const;

  CaseOutcome run(std::size_t index) const;
  std::vector<CaseOutcome> run_all() const;
  // Shrinks each mistake to its smallest case, and measures which lines ran.
  SweepReport conclude(std::vector<CaseOutcome> outcomes) const;

 private:
  void for_each(const char* label, std::size_t count,
                const std::function<void(std::size_t)>& work) const;
  void find_mistakes(SweepReport& report) const;
  void find_lines_never_run(SweepReport& report) const;

  const Operator& op_;
  SweepRequest request_;
  CaseList list_;
};

// Each mistake, with how often it showed and the command for its smallest case.
std::vector<Fault> findings_of(const SweepReport& report);
// The counts, the keys and the lines that never ran. It leaves out the findings.
std::string summary_text(const Sweep& sweep, const SweepReport& report);
// The report of HOSTCORE_REPORT, with the keys and the lines added.
std::string sweep_json(const Sweep& sweep, const SweepReport& report);
// JUnit XML, with one test for each case.
std::string sweep_junit(const Sweep& sweep, const SweepReport& report);

}  // namespace hostcore::tools
