#include "acl/errors.h"

#include <utility>

namespace hostcore::acl {
namespace {
thread_local std::string recent_error;
thread_local std::string handed_out;
}  // namespace

aclError fail(aclError code, std::string text) {
  recent_error = std::move(text);
  return code;
}

}  // namespace hostcore::acl

const char* aclGetRecentErrMsg() {
  using namespace hostcore::acl;
  handed_out = std::exchange(recent_error, {});
  return handed_out.empty() ? nullptr : handed_out.c_str();
}
