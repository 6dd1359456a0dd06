#include "operators/case_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "hostcore/input_error.h"
#include "tensors/tensor_file.h"
#include "text/json_file.h"

namespace hostcore::tools {
namespace {

namespace fs = std::filesystem;

// The tensor files under a folder, by their paths from it.
std::vector<fs::path> tensor_files(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && format_named_by(entry.path()) &&
        !entry.path().filename().string().starts_with('.'))
      files.push_back(entry.path().lexically_relative(folder));
  }
  std::ranges::sort(files);
  return files;
}

// The first of these stems that a file has, in the first of these folders that has one.
std::optional<fs::path> find_file(std::initializer_list<fs::path> folders,
                                  const std::vector<std::string>& stems) {
  for (const fs::path& folder : folders) {
    std::error_code absent;
    for (const std::string& stem : stems) {
      std::vector<fs::path> found;
      for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
        if (entry.path().stem() == stem && format_named_by(entry.path())) found.push_back(entry);
      }
      if (found.size() > 1)
        throw InputError(fmt::format("both {} and {} are there; remove the stale one",
                                     found[0].string(), found[1].string()));
      if (!found.empty()) return found[0];
    }
  }
  return std::nullopt;
}

// Fills in the pair's name and spec from its expected file.
void identify(FilePair& pair) {
  const std::string stem = pair.name = pair.expected.stem();
  for (const std::string_view prefix : {"golden_", "output_", "input_"}) {
    if (stem.starts_with(prefix)) pair.name = stem.substr(prefix.size());
  }
  const std::optional<CaseDescription> description = describe_case(pair.expected.parent_path());
  if (!description) return;
  if ((stem == "golden" || stem == "output") && description->outputs.size() == 1)
    pair.name = description->outputs[0].name;
  for (const auto& output : description->outputs) {
    if (output.name == pair.name && !stem.starts_with("input_"))
      pair.spec = {output.spec.type, output.result_shape};
  }
  for (const auto& input : description->inputs) {
    if (input && input->name == pair.name && !pair.spec) pair.spec = input->spec;
  }
}

}  // namespace

std::optional<CaseDescription> describe_case(const fs::path& folder) {
  fs::path file = folder / "input/tiling.json";
  if (!exists(file)) file = folder / "../input/tiling.json";
  if (!exists(file)) return std::nullopt;
  const nlohmann::json json = read_json_file(file);
  const auto named = [](const nlohmann::json& tensor) {
    return CaseDescription::Named{
        tensor.at("name").get<std::string>(),
        {parse_dtype(tensor.at("dtype").get<std::string>()),
         parse_shape(tensor.at("shape").dump())},
        parse_shape(tensor.value("resultShape", tensor.at("shape")).dump())};
  };
  try {
    if (json.at("version") != 1)
      throw InputError("it is of a later version than this hostcore reads");
    CaseDescription description{.chip = json.at("chip").get<std::string>()};
    for (const auto& input : json.at("inputs"))
      description.inputs.push_back(input.is_null() ? std::nullopt : std::optional(named(input)));
    for (const auto& output : json.at("outputs")) description.outputs.push_back(named(output));
    if (json.contains("attributes")) json["attributes"].get_to(description.attributes);
    if (json.contains("formats")) json["formats"].get_to(description.formats);
    return description;
  } catch (const std::exception& error) {
    throw InputError(fmt::format("{}: {}", file.string(), without_json_prefix(error.what())));
  }
}

std::optional<fs::path> find_input(const fs::path& folder, const std::string& name) {
  return find_file({folder / "input", folder}, {"input_" + name, name});
}

std::vector<FilePair> pair_files(const fs::path& actual, const fs::path& expected) {
  const bool is_one_folder = equivalent(actual, expected);
  std::vector<FilePair> pairs;
  for (const fs::path& file : tensor_files(expected)) {
    FilePair pair{.expected = expected / file};
    identify(pair);
    const std::string stem = file.stem();
    const bool is_golden = stem == "golden" || stem.starts_with("golden_");
    std::vector<std::string> stems;
    if (is_golden) stems = {"output_" + pair.name, pair.name, "output"};
    if (stem != "golden" && is_golden) stems.pop_back();
    if (is_one_folder) std::erase(stems, stem);
    if (!is_one_folder) stems.push_back(stem);
    const fs::path beside = actual / file.parent_path();
    const bool is_nested = std::distance(file.begin(), file.end()) > 2;
    const std::optional<fs::path> partner =
        !is_golden && !is_one_folder && exists(actual / file) ? actual / file
        : is_nested || !is_golden                             ? find_file({beside}, stems)
                                  : find_file({beside, actual / "output", actual}, stems);
    const bool is_result =
        !stem.starts_with("input_") && file.parent_path().filename() != "input" &&
        !find_file({pair.expected.parent_path()}, {"golden", "golden_" + pair.name});
    if (!partner && !is_golden && (is_one_folder || !is_result)) continue;
    pair.actual = partner.value_or("");
    pairs.push_back(std::move(pair));
  }
  return pairs;
}

}  // namespace hostcore::tools
