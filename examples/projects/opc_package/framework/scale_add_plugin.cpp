// Maps TensorFlow's operator of the same name to ScaleAdd.

#include "register/register.h"

namespace domi {

REGISTER_CUSTOM_OP("ScaleAdd")
    .FrameworkType(TENSORFLOW)
    .OriginOpType("ScaleAdd")
    .ParseParamsByOperatorFn(AutoMappingByOpFn);

}  // namespace domi
