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

#include "cli/command.h"
#include "reports/known_failures.h"
#include "reports/report.h"

namespace pipecheck::cli {

class Judging {
 public:
  // Adds --json, --junit, --html, --known-failures, --write-known-failures, --strict and --require.
  explicit Judging(CLI::App& parser);
  Judging(const Judging&) = delete;
  Judging& operator=(const Judging&) = delete;

  // Checks those options, and throws if one is wrong. The report has the suite's version, the
  // command, the date and the policy; its subject is the program, if there is one.
  reports::Report Begin(const Invocation& invocation);

  // Judges the report, prints it, writes the files, and returns the exit code.
  int Finish(reports::Report report) const;
  // The same for a report that already has its duration.
  int Publish(const reports::Report& report, bool stdout_taken = false) const;

  const std::string& html() const { return html_; }
  // Whether a file was asked for that can't hold a comparison.
  bool NeedsOneReport() const { return !(json_ + junit_ + write_known_failures_).empty(); }

 private:
  std::string json_;
  std::string junit_;
  std::string html_;
  std::string known_failures_;
  std::string write_known_failures_;
  reports::Policy policy_;
  std::chrono::steady_clock::time_point start_;
};

// Every rule and case of every command.
reports::Ids AllIds();

}  // namespace pipecheck::cli
