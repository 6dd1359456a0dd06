#include "sweep/search.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <random>

#include "hostcore/input_error.h"
#include "tune/candidates.h"

namespace hostcore::tools {
namespace {

// Either side of a block, a repeat, 255 repeats, a block for each core, and a full UB.
std::vector<Shape> awkward_shapes() {
  return {{1},       {7},     {15},       {16},         {17},        {3, 11},   {63},
          {65},      {127},   {129},      {1, 660},     {767},       {768},     {769},
          {17, 33},  {1025},  {49, 48},   {2, 3, 5, 7}, {4, 9, 130}, {49, 129}, {16321},
          {8, 2048}, {32641}, {3, 33333}, {256, 1024},  {1000003}};
}

// M, N and K either side of a fractal and of a base block.
std::vector<Shape> awkward_products() {
  return {{1, 1, 1},     {3, 5, 7},      {15, 17, 16},    {16, 16, 16},
          {17, 15, 33},  {1, 257, 64},   {257, 1, 31},    {33, 47, 1},
          {64, 64, 513}, {129, 130, 65}, {128, 256, 128}, {300, 200, 150}};
}

template <class T>
void add_once(std::vector<T>& items, const T& item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(item);
}

std::vector<TilingChoice> tilings_of(const Operator& op, const TilingChoice& given) {
  std::vector<TilingChoice> all{{}, {.cores = 1}, {.cores = 7}};
  if (!is_built_in(op) || op.name() != "matmul") all.push_back({.cores = 3, .ub_bytes = 16384});
  for (const Tail tail : {Tail::Exact, Tail::Padded, Tail::StepBack}) {
    if (!is_built_in(op) || op.name() == "matmul") break;
    all.push_back({.buffers = 1, .tail = tail});
    all.push_back({.cores = 5, .tile_elements = 256, .buffers = 2, .tail = tail});
  }
  std::vector<TilingChoice> tilings;
  for (const TilingChoice& other : all) {
    TilingChoice tiling = given;
    for (const auto member : {&TilingChoice::cores, &TilingChoice::ub_bytes,
                              &TilingChoice::tile_elements, &TilingChoice::buffers}) {
      if (!(tiling.*member)) tiling.*member = other.*member;
    }
    if (!tiling.tail) tiling.tail = other.tail;
    add_once(tilings, tiling);
  }
  return tilings;
}

std::vector<std::vector<DType>> types_of(const Operator& op, const Case& given) {
  if (!given.types.empty()) return {given.types};
  std::vector<std::vector<DType>> types;
  for (std::vector<DType> row : op.signature().input_types) {
    const bool uniform = std::ranges::all_of(row, [&](DType type) { return type == row[0]; });
    if (uniform && !row.empty()) row.resize(1);
    // Shapes that leave out optional inputs leave out their dtypes.
    if (given.shapes.size() > 1 && row.size() > given.shapes.size())
      row.resize(given.shapes.size());
    add_once(types, row);
  }
  return types;
}

std::vector<Case> cases_of_built_in(const Operator& op, const Case& given) {
  std::vector<std::vector<ShapePattern>> shapes;
  for (const Shape& shape : op.name() == "matmul" ? awkward_products() : awkward_shapes())
    shapes.push_back({ShapePattern::of(shape)});
  if (!given.shapes.empty()) shapes = {given.shapes};
  std::vector<Case> cases;
  for (const auto& shape : shapes) {
    for (const auto& row : types_of(op, given)) {
      for (const TilingChoice& tiling : tilings_of(op, given.choice.common)) {
        Case& one = cases.emplace_back(given);
        one.shapes = shape;
        one.types = row;
        one.choice.common = tiling;
      }
    }
  }
  return cases;
}

// Calls the tiling function on thousands of drawn cases, which is cheap, and then picks for each
// tiling key and dtype a few dozen that differ in the ways that tend to matter.
//
// An ordinary case is of moderate size and has the default attributes, but for bools. Other values
// may mean nothing to the operator, so they serve only keys that no ordinary case reaches.
class KeySearch {
 public:
  KeySearch(const Operator& op, const Case& given, const AllowedLengths& allowed,
            const SearchHints& hints)
      : op_(op),
        given_(given),
        allowed_(allowed),
        hints_(hints),
        signature_(op.signature()),
        types_(types_of(op, given)),
        tilings_(tilings_of(op, given.choice.common)),
        numbers_(hints.lengths.begin(), hints.lengths.end()) {}

  void explore(const std::vector<Case>& layouts) {
    for (Case one : layouts) {
      for (const auto& row : types_) {
        for (const TilingChoice& tiling : tilings_) {
          one.types = row;
          one.choice.common = tiling;
          consider(one, false);
        }
      }
    }
    for (int i = 0; i < kOrdinaryDraws && stalls_ < kMostStalls; ++i) draw(layouts, false);
    const int most = hints_.keys.empty() ? kOrdinaryDraws / 2 : kFurtherDraws;
    for (int i = 0; i < most && stalls_ < kMostStalls && !has_every_key(); ++i) draw(layouts, true);
    for (const std::uint64_t key : std::set(keys_)) {
      if (!ordinary_keys_.contains(key)) widen(key);
    }
  }

  void choose(CaseList& list) {
    if (found_.empty()) throw InputError("no case can run; the first: " + first_refusal_);
    std::ranges::stable_sort(found_, {}, &Found::elements);
    std::set<std::string> seen;
    std::map<std::string, int> large_cases;
    for (const Found& found : found_) {
      const std::string group = fmt::format(
          "{} {}", found.key, std::ranges::find(types_, found.one.types) - types_.begin());
      if (found.elements > kOrdinaryElements && ++large_cases[group] > kMostLargeCases) continue;
      bool is_new = false;
      for (const std::string& trait : traits_of(found))
        is_new |= seen.insert(group + " " + trait).second;
      if (is_new) list.cases.push_back(found.one);
    }
    if (!first_crash_.empty()) list.notes.push_back(first_crash_);
  }

 private:
  static constexpr int kOrdinaryDraws = 2500;
  static constexpr int kFurtherDraws = 15'000;
  static constexpr int kWideningDraws = 800;  // for each key
  static constexpr int kMostStalls = 2;
  static constexpr int kMostLargeCases = 3;
  static constexpr std::uint64_t kOrdinaryElements = 1 << 20;  // of one tensor
  static constexpr std::uint64_t kOrdinaryRows = 1 << 12;
  static constexpr std::uint64_t kMostElements = 1 << 26;

  struct Found {
    Case one;
    std::uint64_t key;
    std::uint64_t elements;
  };

  bool has_every_key() const {
    return !hints_.keys.empty() && std::ranges::includes(keys_, hints_.keys);
  }

  // The standard distributions differ between libraries.
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }
  template <class Items>
  auto one_of(const Items& items) {
    return *std::next(std::begin(items), static_cast<std::ptrdiff_t>(below(std::size(items))));
  }

  std::int64_t draw_length(const std::string& name, bool is_unusual) {
    constexpr std::int64_t kShort[] = {1, 1, 2, 3, 5, 7, 8, 15, 16, 17, 33, 48, 49, 63, 65, 97};
    constexpr std::int64_t kLong[] = {127, 129, 660, 767, 769, 1025, 16321, 32641, 33333, 1000003};
    if (allowed_.contains(name)) return one_of(allowed_.at(name));
    const std::int64_t power = std::int64_t{1} << below(is_unusual ? 25 : 17);
    const std::int64_t nearby = static_cast<std::int64_t>(below(3)) - 1;
    switch (below(8)) {
      case 0:
        return one_of(kLong);
      case 1:
        return numbers_.empty() ? 1 : one_of(numbers_) + nearby;
      case 2:
        return power * static_cast<std::int64_t>(1 + below(5));
      case 3:
        return power + static_cast<std::int64_t>(below(power));
      case 4:
        return power;
      default:
        return one_of(kShort);
    }
  }

  // Half of the draws change one length of a case that was accepted, since a tiling function may
  // take few others.
  void draw(const std::vector<Case>& layouts, bool is_unusual) {
    const bool is_variation = !found_.empty() && below(2) == 0;
    Case one = is_variation ? found_[below(found_.size())].one : one_of(layouts);
    if (is_variation && !one.lengths.empty()) {
      const std::string name = one_of(one.lengths).first;
      one.lengths[name] = draw_length(name, is_unusual);
    } else {
      for (auto& [name, length] : one.lengths) length = draw_length(name, is_unusual);
    }
    one.types = one_of(types_);
    one.choice.common = below(2) == 0 ? tilings_[0] : one_of(tilings_);
    for (const SearchHints::Attribute& attribute : hints_.attributes) {
      if (given_.attributes.contains(attribute.name)) continue;
      if (attribute.is_switch || (is_unusual && below(3) == 0))
        one.attributes[attribute.name] = one_of(attribute.values);
    }
    for (std::size_t i = 1; given_.shapes.empty() && !is_variation && i < one.shapes.size(); ++i) {
      if (signature_.input_is_optional[i] && below(3) == 0) one.shapes[i] = {.is_absent = true};
    }
    consider(one, is_unusual);
  }

  // A key that took an unusual case to reach gets the same variety of shapes and dtypes as the
  // others, as far as they stay under it.
  void widen(std::uint64_t key) {
    std::vector<Case> starts;
    for (const Found& found : found_) {
      if (found.key == key) starts.push_back(found.one);
    }
    only_key_ = key;
    for (const auto& row : types_) {
      Case one = starts[0];
      one.types = row;
      consider(one, true);
    }
    for (int i = 0; i < kWideningDraws && stalls_ < kMostStalls; ++i) {
      const Case& start = starts[below(starts.size())];
      // Other ranks and optional inputs come from any case, and the rest from one of this key.
      Case one = below(2) == 0 ? start : found_[below(found_.size())].one;
      one.attributes = start.attributes;
      for (auto& [name, length] : one.lengths) {
        if (below(4) != 0) length = draw_length(name, false);
      }
      one.types = one_of(types_);
      one.choice.common = one_of(tilings_);
      consider(one, false);
    }
  }

  // The elements of the largest tensor, or more if its rows are many, since each costs calls.
  static std::uint64_t size_of(const TensorSpec& spec) {
    const std::uint64_t row = spec.shape.empty() ? 1 : std::max<std::int64_t>(spec.shape.back(), 1);
    return std::max(spec.elements(), spec.elements() / row * (kOrdinaryElements / kOrdinaryRows));
  }

  void consider(const Case& one, bool is_unusual) {
    const std::uint64_t most = one.lengths.empty() || one.lengths.size() == allowed_.size()
                                   ? UINT64_MAX
                               : is_unusual ? kMostElements
                                            : kOrdinaryElements;
    std::uint64_t elements = 0;
    std::string options;
    try {
      for (const auto& input : problem_of(op_, one).inputs)
        elements = std::max(elements, input ? size_of(*input) : 0);
      if (elements > most || !tried_.insert(options = options_of(one)).second) return;
      const Plan plan = plan_only(op_, one, hints_);
      for (const TensorSpec& output : plan.outputs) elements = std::max(elements, size_of(output));
      if (elements > most || (is_unusual && ordinary_keys_.contains(plan.tiling_key)) ||
          only_key_.value_or(plan.tiling_key) != plan.tiling_key)
        return;
      // Lengths that the user chose are all ordinary.
      found_.push_back({one, plan.tiling_key,
                        most == UINT64_MAX ? std::min(elements, kOrdinaryElements) : elements});
      keys_.insert(plan.tiling_key);
      if (!is_unusual) ordinary_keys_.insert(plan.tiling_key);
    } catch (const InputError& error) {
      const std::string cause = error.what();
      if (first_refusal_.empty()) first_refusal_ = cause;
      const auto says = [&](const char* words) { return cause.find(words) != std::string::npos; };
      stalls_ += says("does not return") ? 1 : 0;
      if (first_crash_.empty() && !is_unusual && !only_key_ &&
          (says("divides by zero") || says("crashes") || says("does not return")))
        first_crash_ = fmt::format("with {}, {}", options, cause);
    }
  }

  // A case is worth running if it has a trait that no smaller one of its key and dtypes had.
  std::vector<std::string> traits_of(const Found& found) const {
    const Case& one = found.one;
    const auto scale = [](std::uint64_t length, int bits) {
      return (std::bit_width(length - 1) + bits - 1) / bits;
    };
    const auto tiling = std::ranges::find(tilings_, one.choice.common) - tilings_.begin();
    std::vector<std::string> traits{fmt::format("tiling {} {}", tiling, scale(found.elements, 5))};
    std::string layout, together;
    for (const ShapePattern& pattern : one.shapes) layout += pattern.text() + ";";
    for (const auto& [name, value] : one.attributes)
      traits.push_back(fmt::format("{}={} {}", name, value, scale(found.elements, 7)));
    int long_axes = 0;
    for (const auto& [name, length] : one.lengths) {
      const int alignment = length % 64 == 0 ? 2 : length % 8 == 0 ? 1 : 0;
      traits.push_back(fmt::format("{} {} {}", name, scale(length, 3), alignment));
      if (allowed_.contains(name) ||
          (one.types == types_[0] && name == last_name(one) &&
           (hints_.lengths.contains(length) || hints_.lengths.contains(length - 1))))
        traits.push_back(fmt::format("{}={}", name, length));
      long_axes += length > 1 ? 1 : 0;
      if (length > 64) together += fmt::format("{} {} {} ", name, scale(length, 5), alignment != 0);
    }
    traits.push_back(fmt::format("{} {} {}", layout, long_axes, scale(found.elements, 7)));
    traits.push_back(fmt::format("{}{}", together, long_axes > 1));
    return traits;
  }

  static std::string last_name(const Case& one) {
    return one.shapes.empty() || one.shapes[0].axes.empty() ? "" : one.shapes[0].axes.back();
  }

  const Operator& op_;
  const Case& given_;
  const AllowedLengths& allowed_;
  const SearchHints& hints_;
  const Signature signature_;
  const std::vector<std::vector<DType>> types_;
  const std::vector<TilingChoice> tilings_;
  const std::vector<std::int64_t> numbers_;
  std::mt19937_64 random_{given_.values.seed};
  std::set<std::string> tried_;
  std::vector<Found> found_;
  std::set<std::uint64_t> keys_;
  std::set<std::uint64_t> ordinary_keys_;
  std::optional<std::uint64_t> only_key_;  // while that one is widened
  std::string first_refusal_;
  std::string first_crash_;
  int stalls_ = 0;  // of the tiling function, each of which takes seconds
};

std::string describe_layouts(const Operator& op, const std::vector<Case>& layouts) {
  const std::vector<std::string> names = op.signature().inputs;
  std::vector<std::string> shapes;
  for (const ShapePattern& pattern : layouts[0].shapes)
    shapes.push_back(fmt::format("{} ({})", tensor_name(names, shapes.size()), pattern.text()));
  std::set<std::size_t> ranks;
  for (const Case& layout : layouts) ranks.insert(layout.shapes[0].axes.size());
  return fmt::format("shapes taken to be {}, at rank {}; --shape names others",
                     fmt::join(shapes, ", "), fmt::join(ranks, ", "));
}

}  // namespace

CaseList search_cases(const Operator& op, const Case& given, const AllowedLengths& allowed,
                      const Judging& judging) {
  // Captured tiling bytes fit one problem only.
  if (given.choice.tiling_bytes) return {{given}};
  const SearchHints hints = op.hints(given.choice);
  CaseList list{.keys = hints.keys};
  Case start = given;
  for (const auto& [name, lengths] : allowed) start.lengths[name] = lengths.front();
  std::vector<Case> layouts;
  if (given.shapes.empty() && !is_built_in(op) && !op.signature().inputs.empty()) {
    layouts = find_layouts(op, start, hints, judging);
    list.notes.push_back(describe_layouts(op, layouts));
  } else {
    for (int which = 0; which < (hints.attributes.empty() ? 1 : kUsualLengths); ++which)
      layouts.push_back(with_usual_lengths(start, hints, which));
  }
  std::set<std::string> names;
  for (const ShapePattern& pattern : layouts[0].shapes) pattern.add_names_to(names);
  for (const auto& [name, lengths] : allowed) {
    if (!names.contains(name))
      throw InputError(fmt::format("no input's shape has the dimension {}", name));
  }
  if (is_built_in(op) && names.empty()) return {cases_of_built_in(op, given)};
  if (!given.shapes.empty() && names.empty())
    list.notes.emplace_back("the shapes were fixed; names, as in --shape M,N, let them vary");

  KeySearch search(op, given, allowed, hints);
  search.explore(layouts);
  search.choose(list);
  return list;
}

}  // namespace hostcore::tools
