#pragma once

#include <deque>
#include <string>

#include "graph/operator.h"
#include "register/op_param_def.h"

namespace optiling {
using TilingKernelFunc = ge::graphStatus (*)(gert::TilingContext*);
}

namespace hostcore {
namespace project {

// Builders in the order in which they were first named.
template <class Builder>
class Builders {
 public:
  Builder& named(const char* name) {
    for (Builder& builder : builders_) {
      if (builder.data.name == name) return builder;
    }
    builders_.emplace_back(name);
    return builders_.back();
  }

  std::vector<decltype(Builder::data)> data() const {
    std::vector<decltype(Builder::data)> all;
    for (const Builder& builder : builders_) all.push_back(builder.data);
    return all;
  }

 private:
  std::deque<Builder> builders_;
};

}  // namespace project
}  // namespace hostcore

namespace ops {

class OpAICoreConfig {
 public:
  OpAICoreConfig() = default;
  explicit OpAICoreConfig(const char* /*chip*/) {}

  OpParamDef& Input(const char* name) { return inputs_.named(name); }
  OpParamDef& Output(const char* name) { return outputs_.named(name); }
  // "opFile.value" and "opInterface.value" name the kernel's file and entry.
  OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value) {
    settings_[key] = value;
    return *this;
  }

  // These concern graph compilation only.
  OpAICoreConfig& DynamicCompileStaticFlag(bool) { return *this; }
  OpAICoreConfig& DynamicFormatFlag(bool) { return *this; }
  OpAICoreConfig& DynamicRankSupportFlag(bool) { return *this; }
  OpAICoreConfig& DynamicShapeSupportFlag(bool) { return *this; }
  OpAICoreConfig& NeedCheckSupportFlag(bool) { return *this; }
  OpAICoreConfig& PrecisionReduceFlag(bool) { return *this; }

  hostcore::project::ChipConfig data_for(const char* chip) const {
    return {chip, inputs_.data(), outputs_.data(), settings_};
  }

 private:
  hostcore::project::Builders<OpParamDef> inputs_;
  hostcore::project::Builders<OpParamDef> outputs_;
  std::map<hostcore::AbiString, hostcore::AbiString> settings_;
};

class OpAICoreDef {
 public:
  using CheckFunction = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);

  OpAICoreDef& SetTiling(optiling::TilingKernelFunc function) {
    tiling = function;
    return *this;
  }
  OpAICoreDef& AddConfig(const char* chip, const OpAICoreConfig& config = {}) {
    configs.push_back(config.data_for(chip));
    return *this;
  }
  OpAICoreDef& LaunchWithZeroEleOutputTensors(bool launches) {
    runs_for_empty_outputs = launches;
    return *this;
  }

  // These concern graph compilation only.
  OpAICoreDef& SetCheckSupport(CheckFunction) { return *this; }
  OpAICoreDef& SetOpSelectFormat(CheckFunction) { return *this; }
  OpAICoreDef& SetOpSupportInfo(CheckFunction) { return *this; }
  OpAICoreDef& SetOpSpecInfo(CheckFunction) { return *this; }
  OpAICoreDef& SetParamGeneralize(CheckFunction) { return *this; }

  // Ours.
  optiling::TilingKernelFunc tiling = nullptr;
  std::vector<hostcore::project::ChipConfig> configs;
  bool runs_for_empty_outputs = false;
};

enum class FormatCheckOption { DEFAULT, STRICT };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };

enum class HcclServerType : std::uint32_t { AICPU, AICORE, CCU, MAX };

// Names the attributes that hold an operator's communication groups. Only HCCL would read them, and
// a kernel stops at its first HCCL call.
class OpMC2Def {
 public:
  OpMC2Def& HcclGroup(const char* /*attribute*/) { return *this; }
  OpMC2Def& HcclGroup(std::initializer_list<const char*> /*attributes*/) { return *this; }
  void HcclServerType(ops::HcclServerType /*type*/, const char* /*soc*/ = nullptr) {}
};

class OpDef {
 public:
  explicit OpDef(const char* type) : type_(type) {}

  OpParamDef& Input(const char* name) { return inputs_.named(name); }
  OpParamDef& Output(const char* name) { return outputs_.named(name); }
  OpAttrDef& Attr(const char* name) { return attributes_.named(name); }
  OpAICoreDef& AICore() { return core_; }
  static OpMC2Def& MC2() {
    static OpMC2Def stateless;
    return stateless;
  }

  OpDef& SetInferShape(ge::graphStatus (*function)(gert::InferShapeContext*)) {
    functions_.infer_shape = function;
    return *this;
  }
  OpDef& SetInferDataType(ge::graphStatus (*function)(gert::InferDataTypeContext*)) {
    functions_.infer_type = function;
    return *this;
  }

  // These concern graph compilation and documentation only.
  OpDef& SetInferShapeRange(ge::graphStatus (*)(gert::InferShapeRangeContext*)) { return *this; }
  OpDef& FormatMatchMode(FormatCheckOption) { return *this; }
  OpDef& EnableFallBack() { return *this; }
  OpDef& Comment(CommentSection, const char*) { return *this; }

  hostcore::project::Definition hostcore_definition() const {
    hostcore::project::Functions functions = functions_;
    functions.tiling = core_.tiling;
    return {type_,
            inputs_.data(),
            outputs_.data(),
            attributes_.data(),
            core_.configs,
            functions,
            core_.runs_for_empty_outputs};
  }

 private:
  hostcore::AbiString type_;
  hostcore::project::Builders<OpParamDef> inputs_;
  hostcore::project::Builders<OpParamDef> outputs_;
  hostcore::project::Builders<OpAttrDef> attributes_;
  OpAICoreDef core_;
  hostcore::project::Functions functions_;
};

}  // namespace ops
