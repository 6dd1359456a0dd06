#pragma once

#include "hostcore/project/library_math.h"
#include "kernel_operator.h"
