// One turn of work on one entry: a check, or a stretch of its reduction.
#pragma once

#include "reducer/batch/run/schedule.h"
#include "reducer/input/parser_client.h"
#include "reducer/reduction/reduce.h"

namespace clshrink::batch {

// Holds the processes of one job slot from turn to turn.
class Bench {
 public:
  explicit Bench(std::filesystem::path batch_folder) : batch_folder_(std::move(batch_folder)) {}

  // Returns what is known afterwards. Nothing is thrown: an error becomes the record's trouble or outage.
  Record take_turn(const Turn& turn, const Entry& entry, Record record, const Stops& stops);

 private:
  void aim_at(const Entry& entry, const std::stop_token& stop);
  void check(const Turn& turn, const Entry& entry, Record& record, const std::stop_token& stop);
  void reduce(const Entry& entry, Record& record, const Stops& stops);

  // These throw UnusableTarget if the target does not answer, and BadInput if the job's settings fail on any kernel.
  void vet(const Job& job, const oracle::Verdict& verdict, const std::stop_token& stop);
  void build_empty_kernel(const Job& job, const std::stop_token& stop);

  std::filesystem::path batch_folder_;
  PassesProcess passes_;
  std::optional<oracle::Oracle> oracle_;
  oracle::Target target_;  // of oracle_
  bool is_healthy_ = false;
};

}  // namespace clshrink::batch
