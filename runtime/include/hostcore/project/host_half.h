#pragma once

#include "hostcore/half.h"

// For host code that names the kernels' type, mostly in a sizeof. Much other host code has a `half`
// of its own, so a project's build adds this only to a file that turns out to lack one.
using half = hostcore::Half;
