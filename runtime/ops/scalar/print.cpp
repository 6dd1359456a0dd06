#include "hostcore/detail/print.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/raise.h"
#include "ops/scalar/printed.h"

namespace hostcore {
namespace {

using detail::Message;
using detail::PrintArgument;
using Kind = PrintArgument::Kind;

// As on the device.
constexpr std::size_t kMostPrintedBytes = 1 << 20;

template <class T>
std::string c_format(const std::string& conversion, T value) {
  const int length = std::snprintf(nullptr, 0, conversion.c_str(), value);
  std::string text(static_cast<std::size_t>(std::max(length, 0)), '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

// `prefix` is the %, with any flags, width and precision.
std::string convert(const std::string& prefix, char letter, const PrintArgument& argument) {
  const bool wants_real = std::strchr("fFeEgGaA", letter) != nullptr;
  const auto as_signed = static_cast<long long>(argument.bits);
  if (argument.kind == Kind::Real) {
    return c_format(prefix + (wants_real ? letter : 'g'), std::bit_cast<double>(argument.bits));
  }
  if (argument.kind == Kind::Text && letter == 's') {
    const auto* text = std::bit_cast<const char*>(argument.bits);
    return c_format(prefix + 's', text != nullptr ? text : "(null)");
  }
  if (letter == 'p') return c_format(prefix + 'p', std::bit_cast<const void*>(argument.bits));
  if (letter == 'c') return c_format(prefix + 'c', static_cast<int>(as_signed));
  const bool is_signed = argument.kind == Kind::Signed;
  if (wants_real) {
    return c_format(prefix + letter, is_signed ? static_cast<double>(as_signed)
                                               : static_cast<double>(argument.bits));
  }
  if (std::strchr("uxXo", letter) == nullptr) {
    return c_format(prefix + (is_signed ? "lld" : "llu"), as_signed);
  }
  return c_format(prefix + "ll" + letter, argument.bytes < 8 ? as_signed & 0xFFFFFFFF : as_signed);
}

std::string format_printf(const Message& message) {
  constexpr long kWidestField = 4096;
  std::string text;
  std::size_t used = 0;
  const auto read_number = [&](const char*& at) -> std::string {
    char* end = nullptr;
    long number = std::strtol(at, &end, 10);
    if (*at == '*' && used < message.count) {
      number = static_cast<long>(message.arguments[used++].bits);
      ++at;
    } else if (*at >= '0' && *at <= '9') {
      at = end;
    } else {
      return "";
    }
    return std::to_string(std::clamp(number, -kWidestField, kWidestField));
  };
  for (const char* at = message.format; *at != '\0';) {
    const char* start = at++;
    if (*start != '%' || *at == '%') {
      text += *start;
      if (*start == '%') ++at;
      continue;
    }
    at += std::strspn(at, "-+ #0");
    std::string prefix(start, at);
    prefix += read_number(at);
    if (*at == '.') prefix.append(".").append(read_number(++at));
    at += std::strspn(at, "hlLjzt");
    if (*at != '\0' && std::strchr("diuxXocspfFeEgGaA", *at) != nullptr && used < message.count) {
      text += convert(prefix, *at++, message.arguments[used++]);
    } else {
      text.append(start, at);
    }
  }
  return text;
}

}  // namespace

bool has_room_to_print(const Core& core) { return core.printed.size() <= kMostPrintedBytes; }

void append_printed(Core& core, std::string_view text) {
  if (!has_room_to_print(core)) return;
  core.printed += text;
  if (has_room_to_print(core)) return;
  core.printed.resize(kMostPrintedBytes);
  core.printed +=
      message("\n[core {} printed over 1 MiB; the rest is dropped]\n", core.identity.block_index);
}

bool detail::inside_kernel() { return Core::current_or_null() != nullptr; }

int detail::print_message(const Message& message) {
  const std::string text = format_printf(message);
  append_printed(Core::current(Site::nowhere()), text);
  return static_cast<int>(text.size());
}

void detail::fail_assertion(const char* condition, const Message& explanation, Site site) {
  std::string text = message("Assertion `{}' failed", condition);
  std::string detail = format_printf(explanation);
  while (detail.ends_with('\n')) detail.pop_back();
  std::ranges::replace(detail, '\n', ' ');
  if (!detail.empty()) text.append(": ").append(detail);
  if (inside_kernel()) raise(FaultId::Assertion, site, "[ASSERT] " + text);
  std::fprintf(stderr, "%s: %s\n", to_string(site).c_str(), text.c_str());
  std::abort();
}

}  // namespace hostcore
