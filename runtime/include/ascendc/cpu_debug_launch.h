#pragma once

// `hostcore cc` rewrites <<<>>> in every source, with or without this header.

#include "tikicpulib.h"
