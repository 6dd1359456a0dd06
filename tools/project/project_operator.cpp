#include "hostcore/input_error.h"
#include "operators/operator.h"

namespace hostcore::tools {

std::unique_ptr<Operator> load_project_operator(const std::string& /*folder*/,
                                                const Progress& /*progress*/) {
  throw InputError("operator projects are not implemented");
}

}  // namespace hostcore::tools
