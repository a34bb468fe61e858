// Each declares its flags, and returns what to run. main.cpp has the table.
#pragma once

#include "reducer/cli/command_line.h"

namespace clshrink {

Action triage_command(CLI::App& command);
Action profile_command(CLI::App& command);
Action reduce_command(CLI::App& command);
Action fix_command(CLI::App& command);
Action check_command(CLI::App& command);
Action explain_command(CLI::App& command);
Action report_command(CLI::App& command);
Action devices_command(CLI::App& command);
Action capture_command(CLI::App& command);
Action batch_command(CLI::App& command);

}  // namespace clshrink
