#pragma once

namespace test {

/// The exit status of a process in which Oclgrind found a race or a bad access.
inline constexpr int oclgrind_finding_status = 86;

} // namespace test
