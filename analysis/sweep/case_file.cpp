#include "sweep/case_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "hostcore/input_error.h"
#include "operator/formats.h"
#include "tensors/element.h"
#include "tensors/tensor_file.h"
#include "text/json_file.h"

namespace hostcore::tools {
namespace {

using Json = nlohmann::json;

// A field holds one value, or a list that has one for each variant of the case. `depth` is how
// deeply one value nests: 0 for a dtype, and 1 for a shape.
Json variants_of(const Json& field, int depth) {
  const bool is_list = field.is_array() && (depth == 0 || (!field.empty() && field[0].is_array()));
  return is_list ? field : Json::array({field});
}

constexpr std::pair<const char*, int> kVaryingFields[] = {
    {"type", 0},        {"shape", 1},           {"typical_shape", 1},
    {"value_range", 1}, {"data_distribute", 0}, {"format", 0},
    {"ori_shape", 1}};

std::size_t count_variants(const Json& description) {
  std::size_t count = 1;
  for (const char* side : {"input_desc", "output_desc"}) {
    for (const Json& tensor : description.value(side, Json::array())) {
      for (const auto& [key, depth] : kVaryingFields) {
        if (tensor.contains(key)) count = std::max(count, variants_of(tensor[key], depth).size());
      }
    }
  }
  return count;
}

// The tensor's description with one value in each field.
Json pick_variant(Json tensor, std::size_t variant, std::size_t count) {
  for (const auto& [key, depth] : kVaryingFields) {
    if (!tensor.contains(key)) continue;
    const Json all = variants_of(tensor[key], depth);
    const bool is_one =
        !all.empty() && std::count(all.begin(), all.end(), all[0]) == std::ssize(all);
    if (!is_one && all.size() != count)
      throw InputError(
          fmt::format("a {} lists {} values, where other fields list {}", key, all.size(), count));
    tensor[key] = all[is_one ? 0 : variant];
  }
  return tensor;
}

// Negative lengths mark a dynamic shape, which comes with a typical one.
ShapePattern shape_of(const Json& tensor) {
  const auto is_dynamic = [](const Json& length) { return length.is_number() && length < 0; };
  const Json& shape = tensor.at("shape");
  return ShapePattern::of(parse_shape(
      (std::any_of(shape.begin(), shape.end(), is_dynamic) ? tensor.at("typical_shape") : shape)
          .dump()));
}

Tensor given_value(const Json& value, const TensorSpec& spec, const std::filesystem::path& folder) {
  if (value.is_string())
    return read_tensor(folder / value.get<std::string>(), {spec.type, spec.shape});
  std::vector<Json> numbers;
  const auto flatten = [&](const auto& self, const Json& item) -> void {
    if (!item.is_array())
      return numbers.push_back(item.is_boolean() ? Json(item == true ? 1 : 0) : item);
    for (const Json& inner : item) self(self, inner);
  };
  flatten(flatten, value);
  if (numbers.size() != spec.elements())
    throw InputError(fmt::format("a value has {} numbers for {}", numbers.size(), to_string(spec)));
  Tensor tensor = allocate_tensor(spec);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const bool is_wide_integer =
        bits_of(spec.type) == 64 && !is_float(spec.type) && numbers[i].is_number_integer();
    store_bits(spec.type, tensor.data, i,
               is_wide_integer ? numbers[i].get<std::uint64_t>()
                               : bits_nearest(spec.type, numbers[i].get<double>()));
  }
  return tensor;
}

class CaseReader {
 public:
  CaseReader(const std::string& path, const Operator& op, const Case& given)
      : folder_(std::filesystem::path(path).parent_path()),
        signature_(op.signature()),
        given_(given) {}

  void add(const Json& description, const std::string& name) {
    if (description.contains("fuzz_impl"))
      throw InputError("hostcore lacks fuzz_impl; a sweep with no --cases draws shapes itself");
    const std::size_t count = count_variants(description);
    for (std::size_t variant = 0; variant < count; ++variant) {
      Case& one = list.cases.emplace_back(given_);
      one.name = count == 1 ? name : fmt::format("{}_{}", name, variant + 1);
      for (const Json& input : description.at("input_desc"))
        add_input(one, pick_variant(input, variant, count));
      one.is_expected_to_fail = description.value("expect", "success") == "failed";
      if (const std::string function = description.value("calc_expect_func_file", "");
          !function.empty())
        one.expect_function = folder_ / function;
      std::size_t outputs = 0;
      for (const Json& output : description.value("output_desc", Json::array())) {
        const Json tensor = pick_variant(output, variant, count);
        add_format(one, tensor, signature_.outputs, outputs++);
        if (given_.output_shapes.empty()) one.output_shapes.push_back(shape_of(tensor));
        if (!one.output_type && tensor.contains("type"))
          one.output_type = parse_dtype(tensor["type"].get<std::string>());
      }
      for (const Json& attribute : description.value("attr", Json::array())) {
        const Json& value = attribute.at("value");
        if (!value.is_null())
          one.attributes.try_emplace(attribute.at("name").get<std::string>(),
                                     value.is_string() ? value.get<std::string>() : value.dump());
      }
      if (const Json limits = description.value("error_threshold", Json()); !limits.is_null()) {
        one.criterion = {.kind = Criterion::Kind::Tolerance,
                         .rtol = limits.at(0).get<double>(),
                         .atol = limits.at(0).get<double>(),
                         .allowed_fraction = limits.at(1).get<double>()};
      }
    }
  }

  CaseList list;

 private:
  static void add_format(Case& one, const Json& tensor, const std::vector<std::string>& names,
                         std::size_t index) {
    std::string format = tensor.value("format", "UNDEFINED");
    if (format == "UNDEFINED" || format == "RESERVED" || index >= names.size()) return;
    if (project::is_blocked(project::parse_format(format)) && tensor.contains("ori_shape"))
      format += ":" + to_string(parse_shape(tensor["ori_shape"].dump()));
    one.formats.try_emplace(names[index], format);
  }

  void add_input(Case& one, const Json& tensor) {
    const std::size_t index = one.shapes.size();
    const std::string name = signature_.inputs.at(std::min(index, signature_.inputs.size() - 1));
    if (tensor.at("type") == "UNDEFINED") {
      one.shapes.push_back({.is_absent = true});
      one.types.push_back(DType::Float32);
      return;
    }
    one.shapes.push_back(shape_of(tensor));
    one.types.push_back(parse_dtype(tensor["type"].get<std::string>()));
    if (tensor.contains("value_range") && !given_.values.ranges.contains(""))
      one.values.ranges.try_emplace(name, tensor["value_range"].at(0).get<double>(),
                                    tensor["value_range"].at(1).get<double>());
    if (tensor.contains("value"))
      one.fixed_inputs[index] = given_value(
          tensor["value"], {one.types.back(), one.shapes.back().at({}).value()}, folder_);
    one.values.distributions[index] =
        parse_distribution(tensor.value("data_distribute", "uniform"));
    add_format(one, tensor, signature_.inputs, index);
  }

  const std::filesystem::path folder_;
  const Signature signature_;
  const Case& given_;
};

}  // namespace

CaseList read_case_file(const std::string& path, const Operator& op, const Case& given) {
  if (!given.shapes.empty() || !given.types.empty())
    throw InputError("a case list gives the shapes and dtypes, so leave out --shape and --dtype");
  const Json file = read_json_file(path);
  CaseReader reader(path, op, given);
  int number = 0;
  for (const Json& description : file.is_array() ? file : Json::array({file})) {
    std::string name = fmt::format("case_{}", ++number);
    try {
      name = description.value("case_name", name);
      reader.add(description, name);
    } catch (const std::exception& error) {
      throw InputError(fmt::format("{}, in {}: {}", path, name, without_json_prefix(error.what())));
    }
  }
  if (reader.list.cases.empty()) throw InputError(path + " has no cases");
  reader.list.keys = op.hints(given.choice).keys;
  return std::move(reader.list);
}

std::string listed_call_json(const Operator& op, const Case& one, const Problem& problem,
                             const Plan& plan) {
  const Signature signature = op.signature();
  nlohmann::ordered_json call{
      {"function", one.expect_function},
      {"tensors", nlohmann::ordered_json::array()},
      {"attributes", nlohmann::ordered_json::parse(op.attributes_json(problem))}};
  const auto add = [&](const std::string& name, const TensorSpec& spec) {
    const std::string format = one.formats.contains(name) ? one.formats.at(name) : "ND";
    call["tensors"].push_back({{"name", name},
                               {"shape", spec.shape},
                               {"dtype", name_of(spec.type)},
                               {"format", format.substr(0, format.find(':'))}});
  };
  for (std::size_t i = 0; i < problem.inputs.size(); ++i)
    add(tensor_name(signature.inputs, i), problem.inputs[i].value_or(TensorSpec()));
  for (std::size_t i = 0; i < plan.outputs.size(); ++i)
    add(tensor_name(signature.outputs, i), plan.outputs[i]);
  return call.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace hostcore::tools
