#pragma once

#include <optional>
#include <string_view>

#include "hostcore/profile.h"

namespace hostcore::timing {

// Every constant of the model for one chip. docs/timing-model.md names the sources in full:
//   [msKPP]     the micro-benchmark tables of MindStudio msKPP
//   [msOpProf]  a constant of MindStudio's profiler
//   [manual]    the Ascend C best-practices manual
//   [C1]..[C12], [M1]..[M5]  read from that published case, or fitted to it by `hostcore calibrate
//               --afresh`, which lists the fitted ones
//   [guess]     nothing is published
// Rates are bytes per nanosecond, which is GB/s. The defaults are those of A2; chip_timing.cpp has
// what differs.
struct ChipTiming {
  double cycle_ns = 0;
  // The whole chip's. [msOpProf, manual]
  double l2_bytes = 0;
  double gm_rate = 0;
  double l2_rate = 0;
  double doubt = 0;  // widens every range, on a chip with few measurements

  // One core's paths, in bytes per cycle.
  double gm_to_ub_bytes = 128;   // [M1, M2]
  double ub_to_gm_bytes = 122;   // [M1, M2]
  double gm_to_l1_bytes = 152;   // [msKPP]
  double l0c_to_gm_bytes = 114;  // [msKPP]
  double to_l0a_bytes = 256;     // [msKPP]
  double to_l0b_bytes = 128;     // [msKPP]
  double local_bytes = 256;      // UB to UB, and paths with no figure [msKPP]
  double table_bytes = 32;       // into the bias and Fixpipe tables [msKPP]

  // Copies overlap: the next one starts while the last one's data is on its way. [M2]
  double load_cycles = 193;          // from the request to the first byte [msKPP]
  double store_cycles = 193;         // from the last byte to the answer [M1, M2]
  double far_core_ns = 32.7;         // more for the core that is farthest from L2 [M2]
  double load_gap_cycles = 216;      // the least between two loads' starts [msKPP]
  double store_gap_cycles = 155;     // [msKPP]
  double fixpipe_gap_cycles = 85;    // likewise, out of L0C [msKPP]
  double off_line_efficiency = 0.7;  // of rows that start inside a GM line [manual]
  // Part of a line moves in pieces that are powers of two, one after another. [M2]
  double piece_cycles = 3.8;
  double crowded_load_piece = 1.59;  // times as much more, when very many cores run
  double crowded_store_piece = 3.54;
  double ragged_row_ns = 7.29;  // each row that is not whole, aligned blocks [C4, C5, C9]
  double nz_piece_ns = 1.03;    // ND to NZ moves rows in pieces of up to 256 bytes [msKPP]
  double line_turn_ns = 57.4;   // cores write a shared GM line one by one [C3, C7]
  double row_turn_ns = 3.5;     // each row of a strided store, for each core beside it [guess]

  // What a byte costs on top of the core's own rate, in nanoseconds: see price_of_a_byte.
  double miss_price = 0.00678;            // it comes from GM and not from L2 [msKPP, C1]
  double gm_load_price = 0.00342;         // more, when GM is fully used [C1]
  double gm_saturation_price = 0.000327;  // times use / (1 - use) [C7]
  double l2_load_price = 0.0011;          // likewise [M2, C5]
  double shared_port_price = 0;           // neighbouring cores share a path to L2 [M3]
  double in_flight_bytes = 6000;     // a shorter load waits as long as one of this size [C1, M3]
  double store_price_share = 0.295;  // a store does not wait for its data to arrive [C1]
  // A vector core that walks round more than this goes at GM's pace, whatever L2 holds. [M2, M3]
  double reach_bytes = 6.3 * (1 << 20);
  double gm_efficiency = 0.933;   // of the nominal rate [C7]
  double gm_write_weight = 1.59;  // a written byte takes GM this much longer [C8]
  double gm_row_bytes = 30.7;     // what starting a row costs GM [C7]

  // Before a vector instruction's first repeat, the largest of these that applies.
  double vector_start_cycles = 25;  // after waiting for another pipe [C1, C2]
  double vector_count_cycles = 23;  // the count form sets and restores the mask [M1]
  double vector_drain_cycles = 20;  // after a barrier, or an instruction it depends on [guess]
  double vector_least_cycles = 4;   // [msKPP]
  double vector_cycles = 10;        // from the last repeat to its result [C1, C2]
  double mmad_cycles = 33;          // from an Mmad's last product to its result [M1]
  double fractal_load_cycles = 14;  // likewise, into L0 [M1]
  double flag_cycles = 12;          // from a set to the end of its wait [C1]
  double cross_core_ns = 250;       // a barrier or flag between cores [guess]

  // Inside a vector function or a SIMT function of the 950.
  double register_cycles = 0.5;  // two loads, an Add and a store take a repeat's two cycles [M3]
  double thread_access_cycles = 0.25;  // one thread's load or store [guess]

  // The scalar unit's time for one call.
  double count_call_cycles = 23;       // [M1]
  double repeat_call_cycles = 10;      // [guess]
  double list_call_cycles = 80;        // TransDataTo5HD hands over 32 addresses [guess]
  double copy_call_cycles = 12;        // [M1, M2]
  double cube_call_cycles = 3;         // Mmad and LoadData [M1]
  double queue_call_cycles = 43.3;     // [C2]
  double init_buffer_cycles = 79.4;    // [C2]
  double operation_cycles = 0.55;      // of the kernel's own C++, as written; two go at once [M1]
  double float_cycles = 3.5;           // more [M3]
  double division_cycles = 13;         // more [M3]
  double ub_load_cycles = 22;          // [M3]
  double ub_store_cycles = 10;         // [M3]
  double gm_scalar_cycles = 6;         // when the scalar unit's cache has the line [M1]
  double gm_scalar_miss_cycles = 170;  // more, when it does not [M1]

  // The Matmul API's own scalar work, and its messages from a vector core to the cube core.
  double matmul_step_cycles = 200;   // for each step along K [guess]
  double matmul_block_cycles = 400;  // for each block of C [guess]
  double matmul_message_ns = 700;    // each request, and each answer that is waited for [guess]
  double matmul_connect_ns = 8380;   // before the first request [C11, M5]
  // A cube's loads go at GM's pace the first time that any core touches the bytes, and for its own
  // first MiB. [C10, C12]
  double cube_cold_bytes = 1 << 20;
  double cube_cold_price = 0.0151;

  double launch_ns = 315;        // before the first block, and after the last [M4]
  double block_start_ns = 258;   // [M4, C4, C5]
  double dispatch_ns = 39.2;     // between the starts of two blocks [M4, C7]
  double least_fetch_ns = 140;   // of the kernel's code, which the first blocks all wait for [M4]
  double call_fetch_ns = 26.2;   // more, for each API call in its text [C2, C3, C4]
  double first_touch_ns = 98.8;  // each tensor, in a core's first block: a TLB miss [C2, C4]
  double cube_launch_ns = 1970;  // more, when the cube is used [msModeling, C12]

  double ns(double cycles) const { return cycles * cycle_ns; }
  double reachable_gm_rate() const { return gm_rate * gm_efficiency; }
};

// Nothing for a chip with no data. A custom chip has its base's.
std::optional<ChipTiming> timing_of(const Chip& chip, const Calibration* calibration = nullptr);

// The built-in value of one of timing_constants(), on a chip that has timing data.
HOSTCORE_API double constant_of(const Chip& chip, std::string_view name);

// What HOSTCORE_CALIBRATION names, or null. Read once. Throws InputError.
const Calibration* calibration_from_environment();

}  // namespace hostcore::timing
