#include "hostcore/input_error.h"
#include "operators/operator.h"

namespace hostcore::tools {

std::unique_ptr<Operator> make_matmul_operator() { throw InputError("matmul is not implemented"); }

}  // namespace hostcore::tools
