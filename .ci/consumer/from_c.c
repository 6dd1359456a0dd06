#include <acl/acl.h>
#include <hostcore/c_api.h>

int main(void) {
  float values[3] = {0.5F, 1, -2};
  if (aclInit(NULL) != ACL_SUCCESS) return 1;
  if (hostcore_add(HOSTCORE_FLOAT32, values, values, values, 3, NULL) != HOSTCORE_OK) return 1;
  return values[0] == 1 && values[1] == 2 && values[2] == -4 ? aclFinalize() : 1;
}
