#pragma once

#include <memory>

#include "operator/kernel_launch.h"
#include "operators/operator.h"
#include "project/constants.h"
#include "project/kernel_build.h"

namespace hostcore::tools {

// Where an operator project's host code and kernels come from: its sources, which are built on
// demand, or the output of `hostcore build`. What it gives stays loaded for as long as it lives.
// Every member throws InputError, and may be called from several threads.
class ProjectCode {
 public:
  virtual ~ProjectCode() = default;

  // The chip to run on, given the one that was asked for, if any.
  virtual const Chip& chip(const Chip* wanted) const = 0;
  virtual const project::HostOperator& host(const Macros& macros, const Chip& chip) const = 0;
  // The one for the options that it was opened with, which describes the operator.
  virtual const project::HostOperator& first_host() const = 0;
  // Whether defining the macro can make a difference.
  virtual bool mentions(const std::string& macro, const project::HostOperator& host,
                        const Chip& chip) const = 0;
  virtual ConstantUse constant(const std::string& /*name*/, const Chip& /*chip*/) const {
    return {};
  }
  virtual const project::KernelExport& kernel(const project::HostOperator& host,
                                              const KernelVariant& variant) const = 0;
  virtual SearchHints hints(const project::HostOperator& host,
                            const KernelVariant& variant) const = 0;
};

// `name` is "FOLDER" or "FOLDER:OpName".
std::unique_ptr<ProjectCode> open_project_code(const std::string& name, const Progress& progress,
                                               const BuildOptions& build);

}  // namespace hostcore::tools
