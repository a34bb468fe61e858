// Each declares its flags, and returns what to run. main.cpp has the table.
#pragma once

#include "reducer/cli/command_line.h"

namespace clshrink {

Action reduce_command(Flags& flags);
Action check_command(Flags& flags);
Action explain_command(Flags& flags);
Action report_command(Flags& flags);
Action devices_command(Flags& flags);
Action capture_command(Flags& flags);
Action batch_command(Flags& flags);

}  // namespace clshrink
