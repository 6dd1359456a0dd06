#pragma once

#include "hostcore_npu/all.h"
