#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "exe_graph/runtime/infer_shape_context.h"
#include "exe_graph/runtime/tiling_context.h"
#include "hostcore/project/template_space.h"

// What a project's op_host sources register, as plain data. The vendor-named builders in register/
// fill it in, and the loader reads it.
namespace hostcore {
namespace project {

enum class Presence : std::uint8_t { Required, Optional, Dynamic };

// One number, as an output of each kind of dtype takes it. A double cannot hold every int64.
struct InitialValue {
  double real = 0;
  std::uint64_t integer = 0;
};

struct Parameter {
  AbiString name;
  Presence presence = Presence::Required;
  // Entry k of every parameter makes one allowed combination, unless a list stands alone.
  std::vector<ge::DataType> types;
  std::vector<ge::Format> formats;
  bool types_stand_alone = false;
  bool formats_stand_alone = false;
  AbiString type_follows;    // another parameter's name
  AbiString format_follows;  // likewise
  AbiString shape_follows;   // likewise
  bool is_value_dependent = false;
  enum class Scalar : std::uint8_t { No, One, List } scalar = Scalar::No;  // for aclnn
  bool shape_depends_on_compute = false;
  bool keeps_strides = false;      // the kernel gets a strided tensor as it lies
  bool has_initial_value = false;  // of an output
  InitialValue initial_value;
};

struct Attribute {
  enum Type : std::uint8_t { Int, Float, Bool, String, ListInt, ListFloat, ListBool, ListListInt };
  AbiString name;
  Type type = Int;
  bool is_optional = false;
  bool has_value = false;
  std::vector<std::int64_t> integers;  // Bool too
  std::vector<float> reals;
  AbiString text;
  std::vector<std::vector<std::int64_t>> lists;
};

struct Functions {
  ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
  ge::graphStatus (*parse)(gert::TilingParseContext*) = nullptr;
  std::shared_ptr<void> (*make_compile_info)() = nullptr;
  ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
  ge::graphStatus (*infer_type)(gert::InferDataTypeContext*) = nullptr;
};

// What AddConfig says for one chip. Its parameters replace those of the same name.
struct ChipConfig {
  AbiString chip;
  std::vector<Parameter> inputs;
  std::vector<Parameter> outputs;
  std::map<AbiString, AbiString> settings;
};

struct Definition {
  AbiString type;
  std::vector<Parameter> inputs;
  std::vector<Parameter> outputs;
  std::vector<Attribute> attributes;
  std::vector<ChipConfig> configs;
  Functions functions;
  bool runs_for_empty_outputs;
};

struct Package {
  std::vector<Definition (*)()> definitions;
  std::map<AbiString, Functions> functions;  // registered apart from the OpDef
  const detail::TilingStructs* structs = &detail::tiling_structs();
  detail::SavedTilings*& (*saved_tilings)() = detail::saved_tilings;
  const std::deque<TemplateSpace>* templates = &template_spaces();
  bool* mutes_logs = nullptr;  // of log/print.h, if the library has it
  // The last few places at which the running function named GRAPH_FAILED.
  mutable std::deque<std::pair<const char*, unsigned>> failure_sites;
};

// Each shared object has its own.
HOSTCORE_LOCAL inline Package& this_package() {
  static Package package;
  return package;
}

}  // namespace project
}  // namespace hostcore
