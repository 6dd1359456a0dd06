#pragma once

#include <exception>
#include <new>
#include <string>

#include "hostcore/acl_launch.h"

namespace hostcore::acl {

struct Error {
  aclError code = ACL_SUCCESS;
  std::string text;
};

// Runs the body of a C entry point, which throws an Error to fail.
template <class Body>
aclError guarded(const char* api, Body body) noexcept {
  try {
    body();
    return ACL_SUCCESS;
  } catch (const Error& error) {
    return fail(error.code, std::string(api) + ": " + error.text);
  } catch (const std::bad_alloc&) {
    return fail(ACL_ERROR_BAD_ALLOC, "out of memory");
  } catch (const std::exception& error) {
    return fail(ACL_ERROR_INTERNAL_ERROR, std::string(api) + ": " + error.what());
  }
}

template <class T>
T& output(T* pointer) {
  if (pointer == nullptr)
    throw Error{ACL_ERROR_INVALID_PARAM, "the pointer for the result is null"};
  return *pointer;
}

inline void throw_if_failed(Error error) {
  if (error.code != ACL_SUCCESS) throw error;
}

}  // namespace hostcore::acl
