#include "calibration/msprof.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.h"
#include "hostcore/input_error.h"
#include "operators/timed_run.h"
#include "tensors/input_file.h"
#include "tune/evaluation.h"

namespace hostcore::tools::calibration {
namespace {

using Row = std::vector<std::string>;

// Only letters and digits, in lower case. That also drops a byte order mark.
std::string plain(std::string_view text) {
  std::string result;
  for (const unsigned char letter : text) {
    if (std::isalnum(letter) != 0) result += static_cast<char>(std::tolower(letter));
  }
  return result;
}

// Quotes only group: msprof doubles them round shapes, and no cell needs one.
std::vector<Row> split_cells(std::string_view text, char separator) {
  std::vector<Row> rows(1, Row(1));
  bool is_quoted = false;
  for (const char letter : text) {
    if (letter == '"') {
      is_quoted = !is_quoted;
    } else if (!is_quoted && letter == separator) {
      rows.back().emplace_back();
    } else if (!is_quoted && letter == '\n') {
      rows.emplace_back(1);
    } else if (std::isspace(static_cast<unsigned char>(letter)) == 0) {
      rows.back().back() += letter;
    }
  }
  return rows;
}

struct Launches {
  std::vector<double> us;
  std::string block_dim;
};

class Reader {
 public:
  explicit Reader(const Operator& op) : op_(op) {}

  void read(const std::string& path) {
    constexpr std::uint64_t kMostBytes = 1 << 30;
    const InputFile file(path);
    if (file.size() > kMostBytes) throw InputError(path + " has more than 1 GiB");
    const std::string text = file.head(file.size());
    // A spreadsheet may have saved it with semicolons or tabs.
    const std::string_view header = std::string_view(text).substr(0, text.find('\n'));
    const char separator = std::ranges::max(std::string_view(",;\t"), {}, [&](char letter) {
      return std::ranges::count(header, letter);
    });
    const std::vector<Row> rows = split_cells(text, separator);
    const auto find = [&](std::string_view title) -> std::size_t {
      return std::ranges::find(rows[0], plain(title), plain) - rows[0].begin();
    };
    const auto column = [&](std::string_view title) {
      if (find(title) != rows[0].size()) return find(title);
      throw InputError(fmt::format(
          "the first line of {} has no column '{}'; give an op_summary file from msprof", path,
          title));
    };
    const std::size_t type = column("OP Type");
    const std::size_t duration = column("Task Duration(us)");
    const std::size_t shapes = column("Input Shapes");
    const std::size_t types = column("Input Data Types");
    const std::size_t blocks = std::min(find("Block Dim"), find("Block Num"));
    for (std::size_t i = 1; i < rows.size(); ++i) {
      const Row& row = rows[i];
      if (row.size() <= type || row[type].empty()) continue;
      seen_.insert(row[type]);
      if (plain(row[type]) != plain(op_.name())) continue;
      if (row.size() != rows[0].size()) {
        throw InputError(fmt::format("row {} of {} has {} cells, but its header has {}", i + 1,
                                     path, row.size(), rows[0].size()));
      }
      const double us = to_number<double>(row[duration]).value_or(0);
      if (!(us > 0 && us < 1e9)) {
        throw InputError(fmt::format(
            "row {} of {}: the task duration '{}' is not a number of microseconds, such as 12.5",
            i + 1, path, row[duration]));
      }
      Launches& launches = found_[{row[shapes], row[types]}];
      launches.us.push_back(us);
      if (blocks < row.size()) launches.block_dim = row[blocks];
    }
  }

  MeasuredCase finish(const Problem& extras, const Choice& choice) const {
    if (found_.empty()) {
      throw InputError(
          fmt::format("no row's OP Type is {}; there are {}", op_.name(),
                      seen_.empty() ? "no rows" : fmt::format("{}", fmt::join(seen_, ", "))));
    }
    MeasuredCase result{.name = "msprof", .problem = op_.name(), .is_sweep = false};
    for (const auto& [inputs, launches] : found_) {
      const Problem problem = problem_of(inputs.first, inputs.second, extras);
      const Plan plan = op_.plan(problem, choice);
      const std::string setup = inputs.first + " " + inputs.second;
      if (!launches.block_dim.empty() && launches.block_dim != std::to_string(plan.block_dim)) {
        throw InputError(fmt::format(
            "{} was measured with {} blocks, but its tiling for {} has {}; give the --chip and the "
            "tiling options of the measurement",
            setup, launches.block_dim, plan.chip->name, plan.block_dim));
      }
      result.chip = plan.chip->name;
      const auto run = [&op = op_, problem, plan](const RunOptions& options) {
        return run_for_time(op, problem, plan, options);
      };
      result.points.push_back({setup, spread_of(launches.us).median, run});
    }
    std::ranges::stable_sort(result.points, {}, &MeasuredPoint::measured_us);
    for (std::size_t i = 2; i + 1 < result.points.size(); i += 4)
      result.points[i].is_held_out = true;
    return result;
  }

 private:
  // Inputs are separated by semicolons, and an absent one has no type.
  Problem problem_of(const std::string& shapes, const std::string& types, Problem problem) const {
    const Row each_shape = split_cells(shapes, ';')[0];
    const Row each_type = split_cells(types, ';')[0];
    if (each_shape.size() != each_type.size() || shapes == "N/A") {
      throw InputError(fmt::format(
          "the shapes '{}' do not go with the types '{}'; msprof records them from level 1 up",
          shapes, types));
    }
    for (std::size_t i = 0; i < each_type.size(); ++i) {
      std::optional<TensorSpec>& input = problem.inputs.emplace_back();
      if (each_type[i].empty() || plain(each_type[i]).ends_with("undefined")) continue;
      input = {parse_dtype(each_type[i]),
               each_shape[i].empty() ? Shape() : parse_shape(each_shape[i])};
    }
    problem.accepts_guessed_shapes = true;
    return problem;
  }

  const Operator& op_;
  std::set<std::string> seen_;
  std::map<std::pair<std::string, std::string>, Launches> found_;  // by shapes and types
};

}  // namespace

MeasuredCase read_msprof(std::span<const std::string> paths, const Operator& op,
                         const Problem& extras, const Choice& choice) {
  Reader reader(op);
  for (const std::string& path : paths) reader.read(path);
  return reader.finish(extras, choice);
}

}  // namespace hostcore::tools::calibration
