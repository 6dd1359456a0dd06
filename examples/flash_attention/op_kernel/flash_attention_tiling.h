#pragma once

#include <cstdint>

// A block takes 64 queries of one head at a time, past 64 keys at a time.
constexpr uint32_t kTile = 64;
constexpr uint32_t kMostWidth = 128;

// What a block's cube core and its two vector cores hand each other through the workspace: a tile
// of scores, the weights made from them, and the values summed with those weights.
constexpr uint32_t kScoresOffset = 0;
constexpr uint32_t kWeightsOffset = kTile * kTile * 4;
constexpr uint32_t kSumsOffset = kWeightsOffset + kTile * kTile * 2;
constexpr uint32_t kBlockWorkspaceBytes = kSumsOffset + kTile * kMostWidth * 4;

// The flags that say each of them is ready.
constexpr uint16_t kScoresReady = 0;
constexpr uint16_t kWeightsReady = 1;
constexpr uint16_t kSumsReady = 2;

struct FlashAttentionTiling {
  uint32_t heads;
  uint32_t queries;
  uint32_t keys;
  uint32_t width;
  float scale;
};
