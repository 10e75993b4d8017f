#pragma once

#include <functional>
#include <string>
#include <vector>

namespace kestrel::test {

/// Gives `read` seeded mutations of the samples: `rounds` of them, or as many as fit in KESTREL_FUZZ_SECONDS. It may
/// return or throw InputError. Anything else that it throws, and a failed check in it, fails the test. Each input is
/// first written to fuzz-TEST.input in the current folder, where it stays after a failure or a crash.
void fuzz(const std::vector<std::string>& samples, int rounds, const std::function<void(const std::string&)>& read);

} // namespace kestrel::test
