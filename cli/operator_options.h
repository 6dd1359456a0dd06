#pragma once

#include <initializer_list>

#include "cli/command.h"
#include "operators/operator.h"

// The options that several commands share. Each group has its declaration and its reader.
namespace hostcore::tools {

std::vector<Option> join(std::initializer_list<std::vector<Option>> groups);

// An option's NAME=VALUE items.
std::map<std::string, std::string> read_pairs(const Arguments& arguments,
                                              const std::string& option);

// -I, -D, --cce-auto-sync, --lenient; read as `hostcore cc` spells them.
std::vector<Option> build_options();
std::vector<std::string> read_build_flags(const Arguments& arguments);

// OP and those. A project's build reports its progress on standard error.
std::vector<Option> operator_options();
std::unique_ptr<Operator> read_operator(const Arguments& arguments);

// --shape, --dtype, --out-dtype, --out-shape, --attr.
std::vector<Option> problem_options();
Problem read_problem(const Operator& op, const Arguments& arguments);
// All but the inputs, for when files give those.
void read_problem_extras(Problem& problem, const Arguments& arguments);

// --chip, --cores, --ub, --tile, --buffers, --tail, --scratch, --set, --define, --debug, --tiling,
// --tiling-key.
std::vector<Option> tiling_options();
Choice read_choice(const Arguments& arguments);

// The same with --tuned, whose file settles what the other options leave open.
std::vector<Option> tuned_tiling_options();
Choice read_tuned_choice(const Operator& op, const Problem& problem, const Arguments& arguments);

// --mode, --threads.
std::vector<Option> run_options();
RunOptions read_run_options(const Arguments& arguments);

}  // namespace hostcore::tools
