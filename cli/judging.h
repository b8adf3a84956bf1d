// The options and the output of every command that gives a verdict.
//
//   auto judging = std::make_shared<Judging>(*parser);
//   ...
//   reports::Report report = judging->Begin(invocation);
//   report.rules = ...; report.cases = ...; report.outcomes = ...;
//   return judging->Finish(std::move(report));
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/outputs.h"
#include "reports/known_failures.h"
#include "reports/verdict/report.h"

namespace pipecheck::cli {

class Judging {
 public:
  // Adds the options that write reports, and those that say what fails a run.
  explicit Judging(CLI::App& parser);
  Judging(const Judging&) = delete;
  Judging& operator=(const Judging&) = delete;

  // The command's own files are added here, before Begin.
  Outputs& outputs() { return outputs_; }

  // Opens the outputs and checks the options, and throws if one is wrong. The report has the
  // suite's version, the command, the date and the policy; its subject is the program, if there is
  // one.
  reports::Report Begin(const Invocation& invocation);

  // For a command that runs a program, once it has checked all its other arguments.
  void BeforeRunning(const Invocation& invocation);

  // Judges the report, prints it, writes the files, and returns the exit code.
  int Finish(reports::Report report) const;
  // The same for a report that already has its duration.
  int Publish(const reports::Report& report) const;

  const std::string& html() const { return html_; }
  // Whether a file was asked for that can't hold a comparison.
  bool NeedsOneReport() const { return !(json_ + junit_ + badge_ + write_known_failures_).empty(); }
  bool has_known_failures() const { return !known_failures_.empty(); }

 private:
  std::vector<reports::GivenOption> GivenOptions() const;
  void SaveFiles(const reports::Report& report) const;

  const CLI::App& parser_;
  Outputs outputs_;
  std::string json_;
  std::string badge_;
  std::string junit_;
  std::string html_;
  std::string known_failures_;
  std::string write_known_failures_;
  reports::Policy policy_;
  std::chrono::steady_clock::time_point start_;
};

// Adds --claim, whose values come out as names of features.
void AddClaimOption(CLI::App& parser, std::vector<std::string>& claims);
bool WantsColour(int descriptor);

// Every rule and case of every command.
reports::Ids AllIds();

}  // namespace pipecheck::cli
