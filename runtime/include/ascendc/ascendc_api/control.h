#pragma once

#include "ascendc_api/dialect.h"
#include "hostcore/detail/control.h"

namespace AscendC {

// Of the 950's CTRL register, bits 48, 50, 59 and 60 choose what overflow gives.
template <int8_t startBit, int8_t endBit>
void SetCtrlSpr(int64_t value, HOSTCORE_SITE) {
  hc::set_control_bits(startBit, endBit, &value, site);
}
template <int8_t startBit, int8_t endBit>
void ResetCtrlSpr(HOSTCORE_SITE) {
  hc::set_control_bits(startBit, endBit, nullptr, site);
}
template <int8_t startBit, int8_t endBit>
int64_t GetCtrlSpr(HOSTCORE_SITE) {
  return hc::control_bits(startBit, endBit, site);
}

}  // namespace AscendC
