#include <algorithm>
#include <tuple>

#include "base/message.h"
#include "observers/timing/launch_record.h"
#include "observers/timing/profile_output.h"

namespace hostcore::timing {
namespace {

constexpr double kLeastShare = 0.1;  // of the time; less is not worth a change
constexpr std::size_t kMostAdvice = 5;

struct Weighed {
  double share;
  Advice advice;
};

std::string explain(Loss loss, const SiteRecord& site) {
  const auto lost = static_cast<double>(site.lost_ps[static_cast<int>(loss)]);
  const double percent = 100 * lost / static_cast<double>(site.busy_ps);
  const std::uint64_t row_bytes = site.bytes / std::max<std::uint64_t>(site.rows, 1);
  switch (loss) {
    case Loss::SmallCopies:
      return message("copies of {} reach {:.0f}% of a core's bandwidth; move more with each {}",
                     bytes_text(site.bytes / site.calls), 100 - percent, site.name);
    case Loss::OffLine:
      return message(
          "{} starts inside a 512-byte GM line, which takes {:.0f}% of its time; make tiles and "
          "each core's share multiples of 512 bytes",
          site.name, percent);
    case Loss::ShortRows:
      return message("rows of {} waste {:.0f}% of {}'s time; make them multiples of 512 bytes",
                     bytes_text(row_bytes), percent, site.name);
    case Loss::RaggedRows:
      return message(
          "rows of {} are not whole, aligned 32-byte blocks, which takes {:.0f}% of {}'s time",
          bytes_text(row_bytes), percent, site.name);
    case Loss::ShortVectors:
      return message(
          "{} runs {} repeats at a time, so {:.0f}% of its time is start-up; give it more "
          "elements, "
          "or a high-level call more scratch",
          site.name, site.repeats / site.calls, percent);
    case Loss::BankConflicts:
      return message("UB bank conflicts take {:.0f}% of {}'s time; use an odd block stride",
                     percent, site.name);
    default:
      return message("{} calls of {} keep the scalar unit busy; use a copy or a vector instruction",
                     site.calls, site.name);
  }
}

double busy_share(const Profile& profile, Pipe pipe) {
  const auto use = std::ranges::find(profile.pipes, name_of(pipe), &PipeUse::pipe);
  return use == profile.pipes.end() ? 0 : use->busy_share;
}

void advise_on_lines(const LaunchRecord& launch, const Outcome& outcome, const Profile& profile,
                     std::vector<Weighed>& found) {
  for (const SiteRecord& site : launch.sites) {
    // Time lost on a pipe that mostly idles delays nothing.
    if (site.calls == 0 || busy_share(profile, site.pipe) < 0.3) continue;
    for (std::size_t loss = 0; loss < site.lost_ps.size(); ++loss) {
      const double share = static_cast<double>(site.lost_ps[loss]) / 1000 / outcome.core_ns;
      if (share < kLeastShare) continue;
      found.push_back(
          {share, {explain(static_cast<Loss>(loss), site), site.site.file, site.site.line}});
    }
  }
  const auto writer = std::ranges::max_element(launch.sites, {}, &SiteRecord::small_writes);
  if (outcome.queued_share >= kLeastShare && writer != launch.sites.end()) {
    found.push_back({outcome.queued_share,
                     {"cores take turns to write the same 512-byte GM line; use fewer cores, or "
                      "give each a line of its own",
                      writer->site.file, writer->site.line}});
  }
}

void advise_on_cores(const LaunchRecord& launch, const Outcome& outcome, const Profile& profile,
                     std::vector<Weighed>& found) {
  if (profile.bottleneck == "launch") {
    if (profile.block_dim == 1) return;
    found.push_back({0.5, {"starting the blocks takes longer than their work; try fewer"}});
    return;
  }
  double busiest = 0;
  for (const PipeUse& use : profile.pipes) busiest = std::max(busiest, use.busy_share);
  if (launch.single_buffer.line != 0) {
    found.push_back({1 - busiest,
                     {message("this queue has one buffer, so the busiest pipe waits {:.0f}% of the "
                              "time; try two",
                              100 * (1 - busiest)),
                      launch.single_buffer.file, launch.single_buffer.line}});
  }
  if (profile.block_dim < outcome.cores) {
    found.push_back({1 - static_cast<double>(profile.block_dim) / outcome.cores,
                     {message("it uses {} of {} cores", profile.block_dim, outcome.cores)}});
  }
  const double idle = 1 - profile.core_balance;
  found.push_back(
      {idle,
       {profile.rounds > 1
            ? message("{} blocks on {} cores take {} rounds, and cores idle {:.0f}% of the time; "
                      "launch a multiple of {}",
                      profile.block_dim, outcome.cores, profile.rounds, 100 * idle, outcome.cores)
            : message("the work is uneven: the mean core has {:.0f}% less than the slowest",
                      100 * idle)}});
}

}  // namespace

std::vector<Advice> advise(const LaunchRecord& launch, const Outcome& outcome,
                           const Profile& profile) {
  std::vector<Weighed> found;
  if (profile.bottleneck == "GM bandwidth") {
    found.push_back({1, {"GM is saturated, so only moving fewer bytes will help much"}});
  } else {
    advise_on_lines(launch, outcome, profile, found);
    advise_on_cores(launch, outcome, profile, found);
  }
  std::ranges::sort(found, [](const Weighed& a, const Weighed& b) {
    return std::tie(b.share, a.advice.line, a.advice.text) <
           std::tie(a.share, b.advice.line, b.advice.text);
  });
  std::vector<Advice> advice;
  for (Weighed& item : found) {
    if (item.share >= kLeastShare && advice.size() < kMostAdvice) {
      advice.push_back(std::move(item.advice));
    }
  }
  if (std::ranges::any_of(launch.tensors, [](const auto& each) { return !each.range->known; })) {
    advice.push_back(
        {"some GM is in no known buffer, so its copies are taken to be aligned and "
         "never repeated; allocate it with GmAlloc or aclrtMalloc"});
  }
  return advice;
}

}  // namespace hostcore::timing
