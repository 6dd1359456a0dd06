#pragma once

#include "hostcore/chip.h"

namespace hostcore::timing {

// Every constant of the model for one chip. docs/timing-model.md names the sources in full:
//   [msKPP]     fitted to the micro-benchmark tables of MindStudio msKPP
//   [msOpProf]  a constant of MindStudio's profiler
//   [manual]    the Ascend C best-practices manual
//   [C1]..[C12] fitted to that calibration case
//   [guess]     nothing is published
// Rates are bytes per nanosecond, which is GB/s. Defaults hold for the whole 910B family.
struct ChipTiming {
  double cycle_ns;
  double l2_bytes;
  // The whole chip's, then one core's. [msOpProf]
  double gm_rate;
  double l2_rate;
  double gm_to_ub_rate;
  double ub_to_gm_rate;
  double gm_to_l1_rate;
  double l0c_to_gm_rate;
  double to_l0a_rate;
  double to_l0b_rate;

  double load_cycles = 208;            // to start any copy from GM [msKPP]
  double store_cycles = 220;           // [C1, C2]
  double fixpipe_ns = 46;              // the least that a copy out of L0C takes [msKPP]
  double local_bytes_per_cycle = 256;  // UB to UB, and paths with no figure [msKPP]
  double table_bytes_per_cycle = 32;   // into the bias and Fixpipe tables [msKPP]
  double off_line_efficiency = 0.7;    // of rows that start inside a GM line [manual]
  double ragged_row_ns = 24;           // each row that is not whole blocks [C4, C5]
  double shifted_row_ns = 17;          // each that is, but starts inside a block [C9]
  double nz_piece_ns = 1.03;           // ND to NZ moves rows in pieces of up to 256 bytes [msKPP]
  double nz_warm_up_bytes = 1 << 20;   // a cube's first ND to NZ loads are slower... [C12]
  double nz_warm_up_ns_per_byte = 0.012;  // ...by this, the pace of loads that miss L2 [msKPP]
  double line_turn_ns = 75;               // cores write a shared GM line one by one [C3, C7]

  // What a byte costs on top of the core's own rate, in nanoseconds: see price_of_a_byte.
  double miss_price = 0.0045;        // it comes from GM and not from L2 [msKPP, C1]
  double gm_load_price = 0.007;      // more, when GM is fully used [C1]
  double l2_load_price = 0.001;      // likewise [C5, C6]
  double saturation_price = 0.0003;  // times use / (1 - use) [C7]
  double store_price_share = 0.3;    // a store does not wait for its data to arrive [C1]
  double gm_write_weight = 1.45;     // a written byte takes GM this much longer [C8]
  double gm_row_bytes = 20;          // what starting a row costs GM [C7]

  double vector_start_cycles = 35;  // after waiting for another pipe [C1, C2]
  double vector_drain_cycles = 20;  // after a barrier, or an instruction it depends on [guess]
  double vector_least_cycles = 4;   // [msKPP]
  double mmad_start_cycles = 21;    // when the pipe was idle [msKPP]
  double mmad_fixed_cycles = 2;     // [msKPP]
  double flag_cycles = 12;          // from a set to the end of its wait [C1]
  double call_cycles = 20;          // of the scalar unit, for each API call [C2]
  double init_buffer_cycles = 60;   // [C2]
  double ub_scalar_cycles = 16;     // GetValue or SetValue [guess]
  double cross_core_ns = 250;       // a barrier or flag between cores [guess]

  double launch_ns = 880;        // the task's time beyond its slowest core's [C1, C2]
  double cube_launch_ns = 3000;  // more, when the cube is used [msModeling]
  double dispatch_ns = 25;       // between the starts of two blocks [C4]
  double block_start_ns = 450;   // [C4, C5, C7]
  double first_touch_ns = 260;   // each tensor, in a core's first block: a TLB miss [C2, C3]
};

// Null for a chip with no data. A custom chip has its base's.
const ChipTiming* timing_of(const Chip& chip);

}  // namespace hostcore::timing
