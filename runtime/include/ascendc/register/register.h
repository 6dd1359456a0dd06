#pragma once

// Plugins that map TensorFlow's, ONNX's and Caffe's operators to a project's own. Packages build
// them along with the rest. Only the graph compiler would load them, so they register nothing.

#include <initializer_list>
#include <string>
#include <vector>

#include "graph/operator.h"
#include "hostcore/detail/tiling_choice.h"

namespace google {
namespace protobuf {
class Message;
}
}  // namespace google

namespace domi {

using google::protobuf::Message;
using Status = ge::Status;
constexpr Status SUCCESS = ge::SUCCESS;
constexpr Status FAILED = ge::FAILED;
constexpr Status PARAM_INVALID = ge::PARAM_INVALID;

enum FrameworkType { CAFFE, MINDSPORE, TENSORFLOW = 3, ANDROID_NN, ONNX };
enum class ImplyType { BUILDIN, TVM, CUSTOM, AI_CPU, CCE, GELOCAL, HCCL };

inline Status AutoMappingFn(const Message*, ge::Operator&) { return FAILED; }
inline Status AutoMappingByOpFn(const ge::Operator&, ge::Operator&) { return FAILED; }

class OpRegistrationData {
 public:
  OpRegistrationData& OriginOpType(std::initializer_list<ge::AscendString>) { return *this; }
#define HOSTCORE_PLUGIN_SETTING(Name)        \
  template <class Setting>                   \
  OpRegistrationData& Name(const Setting&) { \
    return *this;                            \
  }
  HOSTCORE_PLUGIN_SETTING(FrameworkType)
  HOSTCORE_PLUGIN_SETTING(ImplyType)
  HOSTCORE_PLUGIN_SETTING(OriginOpType)
  HOSTCORE_PLUGIN_SETTING(ParseOpToGraphFn)
  HOSTCORE_PLUGIN_SETTING(ParseParamsByOperatorFn)
  HOSTCORE_PLUGIN_SETTING(ParseParamsFn)
#undef HOSTCORE_PLUGIN_SETTING
};

}  // namespace domi

#define REGISTER_CUSTOM_OP(name)                                                  \
  __attribute__((unused)) static const ::domi::OpRegistrationData HOSTCORE_PASTE( \
      hostcore_plugin_, __COUNTER__) = ::domi::OpRegistrationData()
