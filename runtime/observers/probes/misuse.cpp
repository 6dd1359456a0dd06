#include "observers/probes/misuse.h"

#include "base/raise.h"

namespace hostcore::probes {
namespace {

std::string describe(const Dependent& use) {
  return use.api != nullptr ? message("{}'s {}", use.api, use.what) : use.what;
}

Fault fault_of(const Wrap& wrap, const Dependent& use) {
  const Point& origin = *wrap.origin;
  const bool is_cut = origin.action == Action::Cut;
  const bool is_field = is_cut && origin.has(kIntoField) && origin.result_bits() < 32;
  const char* advice =
      wrap.wanted < 0 && !is_cut && !origin.has(kSigned)
          ? "compare before you subtract, or use a signed type"
      : is_field ? "split the work, or use a form with wider fields such as DataCopyExtParams"
      : is_cut   ? "keep it in a wider type"
                 : "make one operand 64 bits wide before the operation";
  return make_fault(
      is_field ? FaultId::ParameterRange : FaultId::IntegerWrap, site_of(origin),
      message("{} {} to {} bits, and {} depends on it", wrap.wanted, is_cut ? "is cut" : "wraps",
              origin.result_bits(), describe(use)),
      {message("it becomes {}, which is used at {}", wrap.got, to_string(site_of(use.point))),
       advice});
}

// Shifting 64 bits by 64 may well give the NPU the 0 that the kernel counts on.
void report_overshift(Probes& probes, const Point& origin, const Dependent& use) {
  if (!probes.reported_points.insert(&origin).second) return;
  const bool is_narrow = origin.bits < 64;
  Fault fault =
      make_fault(FaultId::IntegerWrap, site_of(origin),
                 message("a value of {0} bits is shifted by {0} or more, and {1} depends on it",
                         origin.bits, describe(use)),
                 {message("C++ leaves the result undefined, and it is used at {}",
                          to_string(site_of(use.point))),
                  is_narrow ? "shift a 64-bit constant, such as 1ULL" : "treat a full word apart"});
  if (!is_narrow) fault.severity = Severity::Warning;
  probes.core->complain({kWrapApi.data(), "shift", site_of(origin)}, fault);
}

}  // namespace

void report_unset(Probes& probes, Mark mark, const Dependent& use) {
  const Point& origin = point_of(mark);
  if (is_overshift(mark)) return report_overshift(probes, origin, use);
  const std::string_view name = origin.name();
  // However many lines read one variable, one assignment is missing.
  const bool is_new = name.empty() ? probes.reported_points.insert(&origin).second
                                   : probes.reported_names.insert(name).second;
  if (!is_new) return;
  const Site site = site_of(use.point);
  probes.core->complain(
      {kUnsetApi.data(), name.empty() ? "unset" : origin.name(), site},
      make_fault(FaultId::UndefinedData, site,
                 message("{} depends on {}, which nothing has set", describe(use),
                         name.empty() ? "a variable" : name),
                 {"on the NPU it holds whatever the stack held; here the kernel goes on with 0",
                  "give it a value on every path, or where it is declared"}));
}

void report_wrap(Probes& probes, const Wrap& wrap, const Dependent& use) {
  if (!probes.reported_points.insert(wrap.origin).second) return;
  probes.core->complain({kWrapApi.data(), "wrap", site_of(*wrap.origin)}, fault_of(wrap, use));
}

void report_index(Probes& probes, const Point& point, std::int64_t index) {
  const std::string_view name = point.name();
  Fault fault = make_fault(
      FaultId::LocalBounds, site_of(point),
      message("the kernel {} element {} of {}, which has {}", point.has(kData) ? "reads" : "writes",
              index, name.empty() ? "an array" : name, point.bytes),
      {"on the NPU that is whatever lies beside the array"});
  if (!point.has(kData)) throw KernelFault{std::move(fault)};
  fault.severity = Severity::Warning;
  if (probes.reported_points.insert(&point).second)
    probes.core->complain({kIndexApi.data(), "index", site_of(point)}, fault);
}

void check_loop_test(Probes& probes, const Point& point, Integer first, Mark first_mark,
                     Integer second, Mark second_mark) {
  const Wrap* first_wrap = probes.marks.wrap_of(first_mark);
  const Wrap* second_wrap = probes.marks.wrap_of(second_mark);
  const Wrap* wrap = second_wrap != nullptr ? second_wrap : first_wrap;
  if (wrap == nullptr || wrap->is_settled || (first_wrap != nullptr && first_wrap->is_settled))
    return;
  __extension__ using Wide = __int128;
  const auto value_of = [&](Integer value, const Wrap* with) -> Wide {
    if (with != nullptr) return with->exact;
    return point.has(kSigned) ? Wide{value.as_signed()} : Wide{value.as_unsigned()};
  };
  const int slack = point.action == Action::NotAbove ? 1 : 0;
  const bool goes_on = value_of(first, nullptr) < value_of(second, nullptr) + slack;
  const bool should = value_of(first, first_wrap) < value_of(second, second_wrap) + slack;
  // Counting down until an unsigned number wraps is an idiom.
  if (goes_on == should || (!goes_on && wrap->exact < 0)) return;
  const Dependent use{point, "the end of a loop"};
  if (goes_on && wrap == first_wrap && wrap->exact > 0 && wrap->origin->result_bits() < 32) {
    Fault fault = fault_of(*wrap, use);
    fault.notes.insert(fault.notes.begin(),
                       "the counter cannot reach its bound, so the loop never ends");
    throw KernelFault{std::move(fault)};
  }
  report_wrap(probes, *wrap, use);
}

}  // namespace hostcore::probes
