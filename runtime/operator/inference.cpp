// HostOperator::resolve: the types and shapes of a call.

#include <algorithm>
#include <set>

#include "base/message.h"
#include "hostcore/input_error.h"
#include "operator/guard.h"
#include "operator/host_operator.h"

namespace hostcore::project {
namespace {

constexpr std::int64_t kMostElements = std::int64_t{1} << 40;

// Every tensor of the call, with the place of its declaration in a Combination.
template <class Visit>
void for_each_operand(OperatorCall& call, const Visit& visit) {
  std::size_t place = 0;
  for (CallTensors* side : {&call.inputs, &call.outputs}) {
    for (std::vector<CallTensor>& declared : *side) {
      for (CallTensor& operand : declared) visit(operand, place);
      ++place;
    }
  }
}

// Keeps the combinations for which `suits` holds of every tensor, unless that leaves none.
template <class Suits>
bool narrow(std::vector<Combination>& combinations, OperatorCall& call, const Suits& suits) {
  std::vector<Combination> kept;
  for (const Combination& combination : combinations) {
    bool all = true;
    for_each_operand(call, [&](const CallTensor& operand, std::size_t place) {
      all = all && suits(operand, combination, place);
    });
    if (all) kept.push_back(combination);
  }
  if (kept.empty()) return false;
  combinations = std::move(kept);
  return true;
}

std::string spell_types(const std::vector<ge::DataType>& types, std::size_t inputs) {
  const auto spell = [](ge::DataType type) {
    return type == ge::DT_UNDEFINED ? "-" : name_of(type);
  };
  const auto split = types.begin() + static_cast<std::ptrdiff_t>(inputs);
  return message("({} -> {})", listed(std::span(types.begin(), split), spell),
                 listed(std::span(split, types.end()), spell));
}

[[noreturn]] void refuse_types(const std::string& op, OperatorCall& call,
                               const std::vector<Combination>& allowed) {
  constexpr std::size_t kMostShown = 16;
  std::vector<ge::DataType> given(call.inputs.size() + call.outputs.size(), ge::DT_UNDEFINED);
  for_each_operand(call, [&](const CallTensor& operand, std::size_t place) {
    if (given[place] != ge::DT_UNDEFINED && given[place] != operand.type)
      reject("the tensors of a dynamic list of {} differ in dtype", op);
    given[place] = operand.type;
  });
  std::set<std::string> shown;
  for (const Combination& one : allowed) {
    if (shown.size() < kMostShown) shown.insert(spell_types(one.types, call.inputs.size()));
  }
  reject("{} does not take {}; its OpDef allows {}{}", op, spell_types(given, call.inputs.size()),
         listed(shown), shown.size() == kMostShown ? ", ..." : "");
}

bool is_concrete(const Dims& shape) {
  std::int64_t count = 1;
  return std::ranges::all_of(shape, [&](std::int64_t length) {
    return length >= 0 && !__builtin_mul_overflow(count, length, &count) && count <= kMostElements;
  });
}

Dims dims_of(const gert::Shape& shape) { return {&shape[0], &shape[0] + shape.GetDimNum()}; }

}  // namespace

void HostOperator::resolve(OperatorCall& call) const {
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    if (call.inputs[i].empty() && definition_.inputs[i].presence == Presence::Required)
      reject("{} needs its input {}", definition_.type, definition_.inputs[i].name);
  }
  for (const Attribute& attribute : call.attributes) {
    if (!attribute.has_value && !attribute.is_optional)
      reject("{} needs the attribute {}, which has no default", definition_.type, attribute.name);
  }
  choose_combination(call);
  infer_shapes(call);
}

void HostOperator::choose_combination(OperatorCall& call) const {
  std::vector<Combination> left = combinations(*call.chip);
  const auto has_type = [](const CallTensor& operand, const Combination& one, std::size_t place) {
    return operand.type == ge::DT_UNDEFINED || operand.type == one.types[place];
  };
  if (!narrow(left, call, has_type)) refuse_types(definition_.type, call, left);
  // ND is also what a tensor has when nobody said, so the others choose first.
  for (const bool is_nd : {false, true}) {
    for_each_operand(call, [&](const CallTensor& operand, std::size_t place) {
      const auto differs = [&](const Combination& one) {
        return one.formats[place] != operand.format;
      };
      if ((operand.format == ge::FORMAT_ND) == is_nd && !std::ranges::all_of(left, differs))
        std::erase_if(left, differs);
    });
  }

  // The OpDef outranks InferDataType, which is often the template's copy of the first input's type.
  if (left.size() > 1 && definition_.functions.infer_type != nullptr) {
    CallNode view(definition_.type, call);
    gert::InferDataTypeContext context(view.node);
    run_guarded(definition_.type + "'s InferDataType",
                [&] { definition_.functions.infer_type(&context); });
    narrow(left, call, [&](const CallTensor&, const Combination& one, std::size_t place) {
      if (place < call.inputs.size()) return true;
      const ge::DataType inferred =
          view.node.outputs.at(place - call.inputs.size(), 0)->GetDataType();
      return inferred == ge::DT_UNDEFINED || inferred == one.types[place];
    });
  }
  call.combination = left.front();
  for_each_operand(call, [&](CallTensor& operand, std::size_t place) {
    operand.type = call.combination.types[place];
    operand.format = call.combination.formats[place];
  });
}

void HostOperator::infer_shapes(OperatorCall& call) const {
  const auto shape_of_input = [&](std::size_t declared, std::size_t instance) {
    const bool exists = declared < call.inputs.size() && instance < call.inputs[declared].size();
    return exists ? call.inputs[declared][instance].shape : std::nullopt;
  };
  bool is_open = false;
  for (std::size_t i = 0; i < call.outputs.size(); ++i) {
    const std::size_t leader = overwritten_input(i).value_or(
        std::ranges::find(definition_.inputs, definition_.outputs[i].shape_follows,
                          &Parameter::name) -
        definition_.inputs.begin());
    for (std::size_t k = 0; k < call.outputs[i].size(); ++k) {
      std::optional<Dims>& shape = call.outputs[i][k].shape;
      if (!shape) shape = shape_of_input(leader, k);
      is_open = is_open || !shape;
    }
  }
  if (!is_open) return;

  const std::string what = definition_.type + "'s InferShape";
  const char* const remedy = "; give the outputs' shapes with --out-shape";
  CallNode view(definition_.type, call);
  gert::InferShapeContext context(view.node);
  if (const auto infer = definition_.functions.infer_shape) {
    ge::graphStatus status = ge::GRAPH_SUCCESS;
    try {
      run_guarded(what, [&] {
        if (package_->mutes_logs != nullptr) *package_->mutes_logs = call.mutes_logs;
        status = infer(&context);
      });
    } catch (const InputError& error) {
      reject("{}{}", error.what(), remedy);
    }
    // aclnn never calls InferShape, so some lack their return statement and give any other number.
    if (status == ge::GRAPH_FAILED || status == ge::GRAPH_PARAM_INVALID ||
        status == ge::PARAM_INVALID)
      reject("{} refuses these inputs{}", what, remedy);
  }

  std::size_t index = 0;
  for (std::size_t i = 0; i < call.outputs.size(); ++i) {
    const std::string& name = definition_.outputs[i].name;
    // Such a shape is only room for the result, and too little of it is a fault.
    const bool is_bound = definition_.outputs[i].shape_depends_on_compute;
    for (std::size_t k = 0; k < call.outputs[i].size(); ++k, ++index) {
      std::optional<Dims>& shape = call.outputs[i][k].shape;
      if (shape) continue;
      if (context.output_was_asked_for[index]) {
        shape = dims_of(view.node.outputs.tensors[index].GetOriginShape());
      } else if ((shape = shape_of_input(0, k))) {
        call.outputs[i][k].is_guess = !is_bound;
      } else {
        reject("{} infers no shape for {}{}", definition_.type, name, remedy);
      }
      if (!is_concrete(*shape)) reject("{} gives {} ({}){}", what, name, listed(*shape), remedy);
      call.outputs[i][k].copies_first_shape = !is_bound && shape == shape_of_input(0, k);
    }
  }
}

}  // namespace hostcore::project
