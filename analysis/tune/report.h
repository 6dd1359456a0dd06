#pragma once

#include <span>
#include <string>
#include <vector>

#include "tune/search.h"

// A search's result in each of its forms.
namespace hostcore::tools {

// The best `rows` candidates, why others failed, and the winner.
std::string to_table(const SearchResult& result, std::size_t rows);
std::string to_json(const SearchResult& result);
std::string to_csv(const SearchResult& result);
// One page that needs no other file and runs no script.
std::string to_html(const SearchResult& result);

// Searches of one operator on several shapes, side by side. There must be at least one.
std::string to_table(std::span<const SearchResult> results);
std::string to_json(std::span<const SearchResult> results);
std::string to_csv(std::span<const SearchResult> results);
std::string to_html(std::span<const SearchResult> results);

// The part of the page that explains one launch.
std::string to_html(const Profile& profile);

// The rest is what the forms share.

// C++ that defines the plan's tiling struct and blockDim.
std::string to_initializer(const Plan& plan);
// "float16 (8, 2048), float16 (8, 2048)", and "add of ... on Ascend910B1".
std::string inputs_of(const SearchResult& result);
std::string title_of(const SearchResult& result);
// What the ranking rests on, and what "=" means.
std::string basis_of(const SearchResult& result);
// "180 candidates: 162 verified, 18 does-not-fit".
std::string tally_of(const SearchResult& result);
// Those that any candidate sets, the common ones first.
std::vector<std::string> settings_of(const SearchResult& result);

// The header, and then a row for each ranked candidate. A candidate with no place ends in its
// reason.
using Table = std::vector<std::vector<std::string>>;
Table table_of(const SearchResult& result);
// The header, and then a row for each shape.
Table table_of(std::span<const SearchResult> results);
// Right-aligned, but for the last column.
std::string align(const Table& table);
// The share of the untuned time that the winner saves; nothing if the untuned tiling failed.
std::optional<double> gain_of(const SearchResult& result);

}  // namespace hostcore::tools
