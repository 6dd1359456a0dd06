#include "machine/local_memory.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "base/raise.h"
#include "machine/core.h"

namespace hostcore {

Buffer detail::no_buffer;

namespace {

constexpr std::size_t kPageBytes = 4096;

// Brings the fields that dense instructions test in line with the others.
void refresh_limits(Buffer& buffer) {
  buffer.loadable = buffer.storable = 0;
  if (buffer.view_bytes != 0) {
    buffer.readable = buffer.view_bytes;
    buffer.writable = buffer.plainly_writable = 0;
    return;
  }
  buffer.read_base = buffer.storage;
  buffer.readable = buffer.writable = buffer.memory == Memory::UB ? buffer.settled : 0;
  buffer.plainly_writable = buffer.may_alias ? 0 : buffer.writable;
}

void fill(Buffer& buffer, const std::uint8_t* view, std::uint32_t from, std::uint32_t to) {
  if (from < to) std::memcpy(buffer.storage + from, view + from, to - from);
}

void clear_up_to(Buffer& buffer, std::uint64_t end) {
  if (end <= buffer.settled) return;
  std::memset(buffer.storage + buffer.settled, 0, end - buffer.settled);
  buffer.settled = static_cast<std::uint32_t>(end);
  refresh_limits(buffer);
}

void leave_buffer(Local place, std::uint64_t bytes, const OperandName& name) {
  Core& core = Core::current(name.site);
  const Buffer& buffer = *place.buffer;
  const std::int64_t capacity = capacity_of(buffer.memory, core.chip());
  const std::int64_t start = static_cast<std::int32_t>(place.offset);
  const std::int64_t end = start + static_cast<std::int64_t>(std::min(bytes, UINT64_MAX / 4));
  const bool is_in_memory = buffer.address + start >= 0 && buffer.address + end <= capacity;
  if (is_in_memory) {
    core.memory.flatten();
    if (!core.observed()) return;
  }
  const char* memory = name_of(buffer.memory);
  std::vector<std::string> notes{message("it covers bytes [{}, {}); {} holds {}", start, end,
                                         describe(buffer), buffer.declared_bytes)};
  if (start >= 0 && end <= buffer.declared_bytes) {
    notes.push_back(
        message("that buffer starts at address {}; make the buffers smaller", buffer.address));
    raise(FaultId::Capacity, name.site,
          message("{}'s {} overflows {}: {} bytes are needed, and it holds {}", name.api, name.role,
                  memory, buffer.address + buffer.declared_bytes, capacity),
          notes);
  }
  if (core.registers.counter_mode)
    notes.emplace_back("counter mode is on, so a mask counts elements; SetMaskNorm ends it");
  notes.push_back(is_in_memory ? message("the NPU goes on, with whatever lies there in {}", memory)
                               : message("that is outside {}, which holds {}", memory, capacity));
  Fault fault = make_fault(
      FaultId::LocalBounds, name.site,
      start < 0 ? message("{}'s {} starts {} bytes before its buffer", name.api, name.role, -start)
                : message("{}'s {} reaches {} bytes past the end of its buffer", name.api,
                          name.role, end - buffer.declared_bytes),
      notes);
  if (!is_in_memory) throw KernelFault{std::move(fault)};
  core.complain({name.api, name.role, name.site, &buffer}, fault);
}

}  // namespace

std::string describe(const Buffer& buffer) {
  return message("the {} buffer from {}", name_of(buffer.position), to_string(buffer.site));
}

void LocalMemory::reset(const Chip& chip, ViewGate& gate, Views views) {
  chip_ = &chip;
  gate_ = &gate;
  views_allowed_ = views;
  may_defer_ = true;
  if (flat_) by_place_.clear();
  flat_ = reuse_expected_ = false;
  cleared_arenas_ = 0;
  open_to_scalars_.clear();
  lookahead.reset();
  views_.clear();
  unviewed_begin_ = unviewed_end_ = 0;
  buffers_.clear();
}

void LocalMemory::Arena::grow(std::uint32_t capacity) {
  // The spare page lets loops read whole vectors at the very end.
  data.reset(static_cast<std::uint8_t*>(
      std::aligned_alloc(kPageBytes, round_up(capacity, kPageBytes) + kPageBytes)));
  bytes = capacity;
  if (data == nullptr) throw std::bad_alloc();
}

inline std::uint8_t* LocalMemory::storage_of(Memory memory) {
  Arena& arena = arenas_[static_cast<int>(memory)];
  // get_imm gives addresses from UB's start for any memory, and they must not fall in another
  // arena.
  const std::uint32_t capacity = memory == Memory::UB ? std::max(chip_->ub_bytes, chip_->l1_bytes)
                                                      : capacity_of(memory, *chip_);
  if (arena.bytes < capacity || arena.data == nullptr) arena.grow(capacity);
  if (memory == Memory::UB) chain.place_ub(arena.data.get());
  return arena.data.get();
}

std::uint8_t* LocalMemory::arena(Memory memory) {
  expose();
  clear_between_buffers(memory);
  return storage_of(memory);
}

// Until memory is flat, buffers are disjoint and lie in the order they were added.
void LocalMemory::clear_between_buffers(Memory memory) {
  const unsigned bit = 1U << static_cast<int>(memory);
  if ((cleared_arenas_ & bit) != 0) return;
  cleared_arenas_ |= bit;
  std::uint8_t* storage = storage_of(memory);
  const std::uint32_t capacity = capacity_of(memory, *chip_);
  std::uint32_t done = 0;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    Buffer& buffer = buffers_[i];
    if (buffer.memory != memory || buffer.address > capacity) continue;
    if (buffer.address > done) std::memset(storage + done, 0, buffer.address - done);
    clear_up_to(buffer, buffer.bytes);
    done = std::max(done, buffer.address + buffer.bytes);
  }
  std::memset(storage + done, 0, capacity - done);
}

void LocalMemory::flatten() {
  if (flat_) return;
  chain.store_all();
  fill_all_views();
  flat_ = true;
  views_allowed_ = Views::None;
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    buffers_[i].may_alias = true;
    refresh_limits(buffers_[i]);
    clear_between_buffers(buffers_[i].memory);
  }
}

void LocalMemory::expose() {
  flatten();
  chain.store_all();
  may_defer_ = false;
}

Buffer& LocalMemory::add_buffer(Position position, Memory memory, std::uint32_t address,
                                std::uint32_t bytes, Site site) {
  if (reuse_expected_) flatten();
  Buffer* buffer = nullptr;
  if (flat_) {
    clear_between_buffers(memory);
    Buffer*& known = by_place_[{position, address, bytes}];
    // A queue's ring must survive, as pools that share memory keep their queues alive together.
    if (known == nullptr || known->queue != nullptr) known = &buffers_.add();
    buffer = known;
  } else {
    buffer = &buffers_.add();
  }
  const std::uint32_t capacity = capacity_of(memory, *chip_);
  const std::uint32_t inside = std::min(bytes, capacity - std::min(address, capacity));
  *buffer = {};
  buffer->storage = storage_of(memory) + address;
  buffer->settled = flat_ ? inside : 0;
  buffer->address = address;
  buffer->bytes = inside;
  buffer->declared_bytes = bytes;
  buffer->memory = memory;
  buffer->position = position;
  buffer->may_alias = flat_;
  buffer->site = site;
  refresh_limits(*buffer);
  return *buffer;
}

void LocalMemory::check_closely(Local place, std::uint64_t bytes, Memory memory,
                                const OperandName& name, std::uint32_t alignment) {
  const Buffer& buffer = *place.buffer;
  if (&buffer == &detail::no_buffer) {
    raise(FaultId::BufferProtocol, name.site,
          message("{}'s {} is a tensor with no memory", name.api, name.role),
          {"get it from AllocTensor, DeQue or Get, after InitBuffer"});
  }
  if (buffer.memory != memory) {
    raise(FaultId::BufferProtocol, name.site,
          message("{}'s {} must be in {}, but is in {}", name.api, name.role, name_of(memory),
                  name_of(buffer.memory)),
          {"it is " + describe(buffer)});
  }
  if (bytes == 0) return;
  if (alignment == 0) alignment = alignment_of(memory);
  const std::uint32_t address = buffer.address + place.offset;
  if (address % alignment != 0) {
    raise(FaultId::Alignment, name.site,
          message("{}'s {} starts {} bytes past a {}-byte boundary", name.api, name.role,
                  address % alignment, alignment),
          {message("it is at byte {} of {}, address {} in {}", place.offset, describe(buffer),
                   address, name_of(memory))});
  }
  if (!is_in_buffer(place, bytes)) leave_buffer(place, bytes, name);
}

const std::uint8_t* LocalMemory::read(Local place, std::uint64_t bytes) {
  if (bytes == 0) return place.buffer->storage;
  if (place.offset + bytes <= place.buffer->view_bytes)
    return place.buffer->read_base + place.offset;
  chain.before_read(storage_at(place), bytes);
  return bring_in(place, bytes);
}

std::uint8_t* LocalMemory::modify(Local place, std::uint64_t bytes) {
  chain.before_write(storage_at(place), bytes);
  return bring_in(place, bytes);
}

// Makes the arena hold the bytes, where a view or a promise of zeros stood for them.
std::uint8_t* LocalMemory::bring_in(Local place, std::uint64_t bytes) {
  Buffer& buffer = *place.buffer;
  if (bytes == 0) return buffer.storage;
  if (flat_) return storage_at(place);
  if (place.offset < buffer.older_bytes) end_view(buffer, 0);
  clear_up_to(buffer, place.offset + bytes);
  return buffer.storage + place.offset;
}

void LocalMemory::settle(Local place, std::uint64_t bytes) {
  Buffer& buffer = *place.buffer;
  if (buffer.view_bytes == 0 && buffer.memory == Memory::UB && buffer.address % kBlockBytes == 0 &&
      is_in_buffer(place, bytes)) {
    clear_up_to(buffer, place.offset + bytes);
  }
}

std::uint8_t* LocalMemory::claim(Local place, std::uint64_t bytes) {
  Buffer& buffer = *place.buffer;
  if (bytes == 0) return buffer.storage;
  if (flat_) return storage_at(place);
  const auto end = static_cast<std::uint32_t>(place.offset + bytes);
  if (place.offset < buffer.older_bytes) end_view(buffer, place.offset == 0 ? end : 0);
  clear_up_to(buffer, place.offset);
  if (end > buffer.settled) {
    buffer.settled = end;
    refresh_limits(buffer);
  }
  return buffer.storage + place.offset;
}

// A core's last tile is shorter than the others, and what it leaves uncovered is rarely read.
void LocalMemory::resize_view(Buffer& buffer, const std::uint8_t* gm, std::uint32_t bytes) {
  chain.before_overwrite(buffer.storage, bytes);
  if (buffer.view_bytes == 0) views_.push_back(&buffer);
  if (bytes < buffer.view_bytes) {
    fill(buffer, buffer.older_base, buffer.view_bytes, buffer.older_bytes);
    buffer.older_base = buffer.read_base;
    buffer.older_bytes = buffer.view_bytes;
  }
  buffer.view_bytes = bytes;
  move_view(buffer, gm);
  buffer.older_bytes = std::max(buffer.older_bytes, bytes);
  buffer.settled = std::max(buffer.settled, bytes);
  refresh_limits(buffer);
}

// The caller is about to overwrite the bytes below keep_from.
void LocalMemory::end_view(Buffer& buffer, std::uint32_t keep_from) {
  fill(buffer, buffer.read_base, keep_from, buffer.view_bytes);
  fill(buffer, buffer.older_base, std::max(keep_from, buffer.view_bytes), buffer.older_bytes);
  buffer.view_bytes = buffer.older_bytes = 0;
  refresh_limits(buffer);
  *std::ranges::find(views_, &buffer) = views_.back();
  views_.pop_back();
}

void LocalMemory::search_views(std::uintptr_t begin, std::uintptr_t end) {
  std::uintptr_t next_view = UINTPTR_MAX;
  const auto overlaps = [&](const std::uint8_t* base, std::uint32_t bytes) {
    const auto start = reinterpret_cast<std::uintptr_t>(base);
    if (start >= end) next_view = std::min(next_view, start);
    return start < end && begin < start + bytes;
  };
  for (std::size_t i = views_.size(); i-- > 0;) {
    Buffer& viewer = *views_[i];
    if (overlaps(viewer.read_base, viewer.view_bytes) ||
        (viewer.older_bytes != viewer.view_bytes &&
         overlaps(viewer.older_base, viewer.older_bytes))) {
      end_view(viewer, 0);
    }
  }
  unviewed_begin_ = begin;
  unviewed_end_ = next_view;
}

void LocalMemory::fill_all_views() {
  if (views_allowed_ != Views::None) chain.store_all();
  while (!views_.empty()) end_view(*views_.back(), 0);
  leave_gate();
}

void LocalMemory::limit_shortcuts(detail::Shortcuts shortcuts) {
  if (shortcuts == detail::Shortcuts::None) may_defer_ = false;
  if (views_allowed_ == Views::Any || flat_) return;
  if (shortcuts == detail::Shortcuts::Views) {
    views_allowed_ = Views::Gated;
  } else {
    // Another side of the kernel may be confined, and this one may store anywhere.
    close_gate(GmRange());
  }
}

bool LocalMemory::join_gate(const GmRange& range) {
  if (!is_viewer_ && (is_viewer_ = gate_->join())) return ViewGate::mark_viewed(range);
  fill_all_views();
  views_allowed_ = Views::None;
  return false;
}

void LocalMemory::leave_gate() {
  if (std::exchange(is_viewer_, false)) gate_->leave();
}

void LocalMemory::close_gate(const GmRange& range) {
  if (is_viewer_) fill_all_views();
  gate_->close();
  ViewGate::mark_released(range);
}

void LocalMemory::allow_scalars(Buffer& buffer) {
  if (!chain.is_empty()) return;
  if (may_defer_ && std::ranges::count(open_to_scalars_, &buffer) == 0)
    open_to_scalars_.push_back(&buffer);
  buffer.loadable = buffer.readable;
  buffer.storable = buffer.writable;
}

}  // namespace hostcore
