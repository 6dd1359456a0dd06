#pragma once

// Ascend C for the CPU. These headers only describe each call and forward it to the library.

#include "ascendc_api/arithmetic.h"
#include "ascendc_api/ceil.h"
#include "ascendc_api/constants.h"
#include "ascendc_api/cube.h"
#include "ascendc_api/data_copy.h"
#include "ascendc_api/dialect.h"
#include "ascendc_api/high_level.h"
#include "ascendc_api/identity.h"
#include "ascendc_api/intrinsics.h"
#include "ascendc_api/pipe.h"
#include "ascendc_api/print.h"
#include "ascendc_api/rearrange.h"
#include "ascendc_api/reduce.h"
#include "ascendc_api/scalar_math.h"
#include "ascendc_api/state.h"
#include "ascendc_api/sync.h"
#include "ascendc_api/system.h"
#include "ascendc_api/tensor.h"
#include "ascendc_api/tiling_macros.h"
#include "ascendc_api/traits.h"
