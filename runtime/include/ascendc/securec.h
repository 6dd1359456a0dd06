#pragma once

// The bounds-checked C calls that host code takes from the vendor's toolkit. A copy that does not
// fit writes nothing and returns nonzero.

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstring>

using errno_t = int;
#ifndef EOK
#define EOK 0
#endif

inline errno_t memmove_s(void* to, std::size_t room, const void* from, std::size_t bytes) {
  if (to == nullptr || from == nullptr) return EINVAL;
  if (bytes > room) return ERANGE;
  std::memmove(to, from, bytes);
  return EOK;
}

inline errno_t memcpy_s(void* to, std::size_t room, const void* from, std::size_t bytes) {
  return memmove_s(to, room, from, bytes);
}

inline errno_t memset_s(void* to, std::size_t room, int value, std::size_t bytes) {
  if (to == nullptr) return EINVAL;
  std::memset(to, value, bytes < room ? bytes : room);
  return bytes > room ? ERANGE : EOK;
}

inline errno_t strcpy_s(char* to, std::size_t room, const char* from) {
  return from == nullptr ? EINVAL : memmove_s(to, room, from, std::strlen(from) + 1);
}

// Copies at most `most` characters, and always ends the text.
inline errno_t strncpy_s(char* to, std::size_t room, const char* from, std::size_t most) {
  if (to == nullptr || from == nullptr) return EINVAL;
  const std::size_t length = strnlen(from, most);
  if (length >= room) return ERANGE;
  std::memmove(to, from, length);
  to[length] = '\0';
  return EOK;
}

// These three give the length written, or -1 when the text does not fit.
inline int vsnprintf_s(char* to, std::size_t room, std::size_t most, const char* format,
                       std::va_list arguments) {
  if (most < room) room = most + 1;
  const int length = std::vsnprintf(to, room, format, arguments);
  return length >= 0 && static_cast<std::size_t>(length) < room ? length : -1;
}

inline int snprintf_s(char* to, std::size_t room, std::size_t most, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf_s(to, room, most, format, arguments);
  va_end(arguments);
  return length;
}

inline int sprintf_s(char* to, std::size_t room, const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf_s(to, room, room, format, arguments);
  va_end(arguments);
  return length;
}
